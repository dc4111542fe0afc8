#include "random/continuous.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "random/rows.hpp"

namespace randcore::random {
namespace {

template <std::size_t N>
using Vectors = simd::Interleaved<Doubles, N>;

template <std::size_t N, class Transform>
XSIMD_INLINE void step(const double* from, double* to, const Transform& transform) {
  Vectors<N> values;
  for (std::size_t v = 0; v < N; ++v) values.parts[v] = Doubles::load_unaligned(from + v * kLanes);
  values = transform(values);
  for (std::size_t v = 0; v < N; ++v) values.parts[v].store_unaligned(to + v * kLanes);
}

// Transforms several vectors of values at a time, and what is left `Least` at a time. A last,
// partial step is padded, so that a value never depends on where in a call it falls.
template <std::size_t Least = 1, class Transform>
RANDCORE_FLATTEN void in_steps(const double* from, std::span<double> to, Transform transform) {
  std::size_t i = 0;
  // With 32 registers there is room for four vectors of pairs.
  constexpr std::size_t kMost = kLanes == 8 ? 4 * Least : 4;
  for (; i + kMost * kLanes <= to.size(); i += kMost * kLanes) {
    step<kMost>(from + i, &to[i], transform);
  }
  for (; i < to.size(); i += Least * kLanes) {
    double padded[Least * kLanes] = {};
    const std::size_t count = std::min(Least * kLanes, to.size() - i);
    std::copy_n(from + i, count, padded);
    step<Least>(padded, padded, transform);
    std::copy_n(padded, count, &to[i]);
  }
}

// Fills `out` with function(U).
template <class Function>
void map_uniforms(Engine& engine, std::span<double> out, const Function& function) {
  from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<double> part) {
    in_steps(uniforms.data(), part, function);
  });
}

// Turns consecutive pairs of uniforms into pairs of normals.
template <std::size_t N>
XSIMD_INLINE Vectors<N> to_normals(Vectors<N> values) {
  Vectors<N / 2> first, second;
  for (std::size_t v = 0; v < N / 2; ++v) {
    std::tie(first.parts[v], second.parts[v]) =
        simd::transpose_pairs(values.parts[2 * v], values.parts[2 * v + 1]);
  }
  const auto radius = simd::each([](Doubles x) { return xsimd::sqrt(x); }, 2.0 * minus_log(first));
  const auto [cosine, sine] = simd::cos_sin(second);
  for (std::size_t v = 0; v < N / 2; ++v) {
    std::tie(values.parts[2 * v], values.parts[2 * v + 1]) =
        simd::transpose_pairs(radius.parts[v] * cosine.parts[v], radius.parts[v] * sine.parts[v]);
  }
  return values;
}

// An even number of normals.
void box_muller(Engine& engine, double mean, double scale, std::span<double> out) {
  from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<double> part) {
    in_steps<2>(uniforms.data(), part,
                [mean, scale](const auto& values) { return mean + scale * to_normals(values); });
  });
}

void normals(Engine& engine, double mean, double scale, std::span<double> out) {
  if (engine.spare_normal && !out.empty()) {
    out.front() = mean + scale * *engine.spare_normal;
    engine.spare_normal.reset();
    out = out.subspan(1);
  }
  box_muller(engine, mean, scale, out.first(out.size() / 2 * 2));
  if (out.size() % 2 == 1) {
    double pair[2];
    box_muller(engine, 0, 1, pair);
    out.back() = mean + scale * pair[0];
    engine.spare_normal = pair[1];
  }
}

// Fills `out` through draw(part), then replaces each value with combine(value, first, second).
template <class Draw, class Combine>
void with_each(Parameter& first, Parameter& second, std::span<double> out, const Draw& draw,
               const Combine& combine) {
  double firsts[kBatch];
  double seconds[kBatch];
  in_parts(out, kBatch, [&](std::span<double> part) {
    first.read({firsts, part.size()});
    second.read({seconds, part.size()});
    draw(part);
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = combine(part[i], firsts[i], seconds[i]);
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
void Continuous<T>::uniform(Engine& engine, Parameter& low, Parameter& high,
                            std::span<double> out) {
  if (low.constant() && high.constant()) {
    const double start = low.value();
    const double width = high.value() - start;
    const double largest = std::nextafter(high.value(), start);
    return map_uniforms(engine, out, [start, width, largest](const auto& uniforms) {
      const auto capped = [largest](Doubles x) { return xsimd::min(x, Doubles(largest)); };
      return simd::each(capped, start + width * uniforms);
    });
  }
  with_each(
      low, high, out, [&](std::span<double> part) { engine.uniforms(part); },
      [](double uniform, double start, double end) {
        const double value = start + (end - start) * uniform;
        return value < end ? value : std::nextafter(end, start);
      });
}

template <simd::Target T>
void Continuous<T>::standard_normal(Engine& engine, std::span<double> out) {
  normals(engine, 0, 1, out);
}

template <simd::Target T>
void Continuous<T>::normal(Engine& engine, Parameter& mean, Parameter& scale,
                           std::span<double> out) {
  if (mean.constant() && scale.constant()) return normals(engine, mean.value(), scale.value(), out);
  with_each(
      mean, scale, out, [&](std::span<double> part) { standard_normal(engine, part); },
      [](double z, double location, double spread) { return location + spread * z; });
}

template <simd::Target T>
void Continuous<T>::lognormal(Engine& engine, Parameter& mean, Parameter& scale,
                              std::span<double> out) {
  in_parts(out, kBatch, [&](std::span<double> part) {
    normal(engine, mean, scale, part);
    in_steps(part.data(), part,
             [](const auto& x) { return simd::each([](Doubles y) { return simd::exp(y); }, x); });
  });
}

template <simd::Target T>
void Continuous<T>::exponential(Engine& engine, Parameter& scale, std::span<double> out) {
  const auto draw = [&](double mean, std::span<double> part) {
    map_uniforms(engine, part, [mean](const auto& uniforms) { return mean * minus_log(uniforms); });
  };
  if (scale.constant()) return draw(scale.value(), out);
  double scales[kBatch];
  in_parts(out, kBatch, [&](std::span<double> part) {
    scale.read({scales, part.size()});
    draw(1, part);
    for (std::size_t i = 0; i < part.size(); ++i) part[i] *= scales[i];
  });
}

template struct Continuous<simd::kTarget>;

}  // namespace randcore::random
