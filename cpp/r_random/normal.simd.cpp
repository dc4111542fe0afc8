#include "r_random/normal.hpp"

#include "simd/batch.hpp"

namespace randcore::r_random {

namespace {

using random::kBatch;

// Every level gets the central formula, on the vector path; 15% are then done again.
template <std::size_t Stride>
void quantiles(const double* uniforms, std::span<double> out) {
  alignas(64) double levels[kBatch];
  alignas(64) double tails[kBatch];
  std::uint32_t places[kBatch];
  for (std::size_t i = 0; i < out.size(); ++i) {
    levels[i] = level_from(uniforms[Stride * i], uniforms[Stride * i + 1]);
    out[i] = central_quantile(levels[i]);
  }
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < out.size(); ++i) {
    places[count] = i;
    count += in_tail(levels[i]) ? 1 : 0;
  }
  for (std::size_t i = 0; i < count; ++i) tails[i] = log_tail(levels[i] = levels[places[i]]);
  for (std::size_t i = 0; i < count; ++i) tails[i] = tail_quantile(levels[i], tails[i]);
  for (std::size_t i = 0; i < count; ++i) out[places[i]] = tails[i];
}

}  // namespace

template <simd::Target T>
void Normals<T>::fill(random::Engine& engine, std::span<double> out) {
  alignas(64) double uniforms[2 * kBatch];
  random::in_parts(out, kBatch, [&](std::span<double> part) {
    engine.uniforms({uniforms, 2 * part.size()});
    quantiles<2>(uniforms, part);
  });
}

template <simd::Target T>
void Normals<T>::at_every_pair(std::span<const double> uniforms, double* out) {
  quantiles<1>(uniforms.data(), {out, uniforms.size() - 1});
}

template struct Normals<simd::kTarget>;

}  // namespace randcore::r_random
