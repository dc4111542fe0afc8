#include "r_random/normal.hpp"

#include "simd/batch.hpp"

namespace randcore::r_random {

using random::kBatch;

template <simd::Target T>
void Normals<T>::fill(random::Engine& engine, std::span<double> out) {
  alignas(64) double uniforms[2 * kBatch];
  alignas(64) double levels[kBatch];
  std::size_t in_tails[kBatch];
  random::in_parts(out, kBatch, [&](std::span<double> part) {
    engine.uniforms({uniforms, 2 * part.size()});
    // Every level gets the central formula, on the vector path; 15% are then done again.
    for (std::size_t i = 0; i < part.size(); ++i) {
      levels[i] = level_from(uniforms[2 * i], uniforms[2 * i + 1]);
      part[i] = central_quantile(levels[i]);
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
      in_tails[count] = i;
      count += in_tail(levels[i]) ? 1 : 0;
    }
    for (const std::size_t i : std::span(in_tails, count)) part[i] = tail_quantile(levels[i]);
  });
}

template <simd::Target T>
void Normals<T>::at_every_pair(std::span<const double> uniforms, double* out) {
  for (std::size_t i = 0; i + 1 < uniforms.size(); ++i) {
    out[i] = central_quantile(level_from(uniforms[i], uniforms[i + 1]));
  }
}

template struct Normals<simd::kTarget>;

}  // namespace randcore::r_random
