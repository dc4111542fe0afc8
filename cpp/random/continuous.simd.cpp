#include "random/continuous.hpp"

#include <algorithm>
#include <cmath>

#include "simd/math.hpp"

namespace randcore::random {
namespace {

using simd::Doubles;
constexpr std::size_t kLanes = Doubles::size;

// Fills `out`, Step values at a time, through transform(uniforms, values). A last, partial step is
// padded, so that a value never depends on where in a call it falls.
template <std::size_t Step, class Transform>
void in_steps(Engine& engine, std::span<double> out, const Transform& transform) {
  static_assert(kBatch % Step == 0);
  from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<double> part) {
    const std::size_t whole = part.size() / Step * Step;
    for (std::size_t i = 0; i < whole; i += Step) transform(&uniforms[i], &part[i]);
    if (whole == part.size()) return;
    alignas(64) double padded[Step] = {};
    std::ranges::copy(uniforms.subspan(whole), padded);
    transform(padded, padded);
    std::copy_n(padded, part.size() - whole, &part[whole]);
  });
}

// -ln U, with U = 0 read as 1.
XSIMD_INLINE Doubles minus_log(Doubles uniform) {
  return 0.0 - simd::log(xsimd::select(uniform == 0.0, Doubles(1.0), uniform));
}

// An even number of normals.
void box_muller(Engine& engine, double location, double scale, std::span<double> out) {
  in_steps<2 * kLanes>(engine, out, [location, scale](const double* uniforms, double* values) {
    const auto [first, second] = simd::transpose_pairs(Doubles::load_aligned(uniforms),
                                                       Doubles::load_aligned(uniforms + kLanes));
    const Doubles radius = xsimd::sqrt(2.0 * minus_log(first));
    const auto [cosine, sine] = simd::cos_sin(second);
    const auto [low, high] = simd::transpose_pairs(radius * cosine, radius * sine);
    (location + scale * low).store_unaligned(values);
    (location + scale * high).store_unaligned(values + kLanes);
  });
}

}  // namespace

template <simd::Target T>
void Continuous<T>::unit_floats(Engine& engine, std::span<float> out) {
  alignas(64) std::uint32_t words[kBatch];
  in_parts(out, kBatch, [&](std::span<float> part) {
    engine.words({words, part.size()});
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] = static_cast<float>(static_cast<std::int32_t>(words[i] >> 8)) * 0x1p-24F;
    }
  });
}

template <simd::Target T>
void Continuous<T>::uniform(Engine& engine, double low, double high, std::span<double> out) {
  const double width = high - low;
  const double largest = std::nextafter(high, low);
  in_steps<kLanes>(engine, out, [low, width, largest](const double* uniforms, double* values) {
    xsimd::min(low + width * Doubles::load_aligned(uniforms), Doubles(largest))
        .store_unaligned(values);
  });
}

template <simd::Target T>
void Continuous<T>::uniform_each(Engine& engine, std::span<const double> low,
                                 std::span<const double> high, std::span<double> out) {
  engine.uniforms(out);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const double value = low[i] + (high[i] - low[i]) * out[i];
    out[i] = value < high[i] ? value : std::nextafter(high[i], low[i]);
  }
}

template <simd::Target T>
void Continuous<T>::normal(Engine& engine, double location, double scale, std::span<double> out) {
  if (engine.spare_normal && !out.empty()) {
    out.front() = location + scale * *engine.spare_normal;
    engine.spare_normal.reset();
    out = out.subspan(1);
  }
  box_muller(engine, location, scale, out.first(out.size() / 2 * 2));
  if (out.size() % 2 == 1) {
    double pair[2];
    box_muller(engine, 0, 1, pair);
    out.back() = location + scale * pair[0];
    engine.spare_normal = pair[1];
  }
}

template <simd::Target T>
void Continuous<T>::exponential(Engine& engine, double scale, std::span<double> out) {
  in_steps<kLanes>(engine, out, [scale](const double* uniforms, double* values) {
    (scale * minus_log(Doubles::load_aligned(uniforms))).store_unaligned(values);
  });
}

template struct Continuous<simd::kTarget>;

}  // namespace randcore::random
