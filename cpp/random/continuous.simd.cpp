#include "random/continuous.hpp"

#include <algorithm>
#include <cmath>

#include "random/rows.hpp"

namespace randcore::random {
namespace {

// Runs transform(from, to) on Step values at a time. A last, partial step is padded, so that a
// value never depends on where in a call it falls.
template <std::size_t Step, class Transform>
void in_steps(const double* from, std::span<double> to, const Transform& transform) {
  const std::size_t whole = to.size() / Step * Step;
  for (std::size_t i = 0; i < whole; i += Step) transform(from + i, &to[i]);
  if (whole == to.size()) return;
  double padded[Step] = {};
  std::copy(from + whole, from + to.size(), padded);
  transform(padded, padded);
  std::copy_n(padded, to.size() - whole, &to[whole]);
}

template <class Function>
void apply(const double* from, std::span<double> to, const Function& function) {
  in_steps<kLanes>(from, to, [function](const double* x, double* y) {
    function(Doubles::load_unaligned(x)).store_unaligned(y);
  });
}

// Fills `out` with function(U).
template <class Function>
void map_uniforms(Engine& engine, std::span<double> out, const Function& function) {
  from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<double> part) {
    apply(uniforms.data(), part, function);
  });
}

// An even number of normals.
void box_muller(Engine& engine, double mean, double scale, std::span<double> out) {
  from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<double> part) {
    in_steps<2 * kLanes>(uniforms.data(), part, [mean, scale](const double* from, double* to) {
      const auto [first, second] = simd::transpose_pairs(Doubles::load_unaligned(from),
                                                         Doubles::load_unaligned(from + kLanes));
      const Doubles radius = xsimd::sqrt(2.0 * minus_log(first));
      const auto [cosine, sine] = simd::cos_sin(second);
      const auto [low, high] = simd::transpose_pairs(radius * cosine, radius * sine);
      (mean + scale * low).store_unaligned(to);
      (mean + scale * high).store_unaligned(to + kLanes);
    });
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
    return map_uniforms(engine, out, [start, width, largest](Doubles uniform) {
      return xsimd::min(start + width * uniform, Doubles(largest));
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
    apply(part.data(), part, [](Doubles x) { return simd::exp(x); });
  });
}

template <simd::Target T>
void Continuous<T>::exponential(Engine& engine, Parameter& scale, std::span<double> out) {
  const auto draw = [&](double mean, std::span<double> part) {
    map_uniforms(engine, part, [mean](Doubles uniform) { return mean * minus_log(uniform); });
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
