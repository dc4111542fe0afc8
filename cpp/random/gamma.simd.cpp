#include "random/gamma.hpp"

#include "random/continuous.hpp"
#include "random/rows.hpp"

namespace randcore::random {
namespace {

using Standard = Continuous<simd::kTarget>;

void attempt_gamma(Engine& engine, const Rows<1>& rows, Column& values) {
  Column normals;
  Column uniforms;
  normals.fill(rows.count, [&](std::span<double> out) { Standard::standard_normal(engine, out); });
  uniforms.uniforms(engine, rows.count);
  compute(values, rows.count, [&](std::size_t i) {
    const Doubles d = rows.columns[0].load(i);
    const Doubles t = normals.load(i) / (3.0 * xsimd::sqrt(d));
    const Doubles root = xsimd::max(1.0 + t, Doubles(0x1p-100));
    // The log of the chance to accept is 3 d (ln(1 + t) - t + t^2/2 - t^3/3). A huge shape makes t
    // tiny, and then only the rest of the series is free of cancellation.
    const Doubles direct = xsimd::fma(t, simd::polynomial(t, -1.0 / 3, 0.5, -1.0), simd::log(root));
    const Doubles series = (t * t) * (t * t) * simd::polynomial(t, 1.0 / 7, -1.0 / 6, 0.2, -0.25);
    const Doubles log_chance = 3.0 * (d * xsimd::select(xsimd::abs(t) < 0x1p-8, series, direct));
    const auto accepted = (t > -1.0) & (minus_log(uniforms.load(i)) + log_chance >= 0.0);
    return xsimd::select(accepted, d * (root * root * root), Doubles(kRejected));
  });
}

// Standard gammas, each as a value and a discount: the draw is value * exp(-discount / shape).
struct Gammas {
  Gammas(Engine& engine, Parameter& shape, std::size_t count) {
    shapes.read(shape, count);
    Rows<1> rows(count);
    Doubles::batch_bool_type small(false);
    compute(rows.columns[0], count, [&](std::size_t i) {
      const auto below_one = shapes.load(i) < 1.0;
      small = small | below_one;
      return shapes.load(i) + xsimd::select(below_one, Doubles(2.0 / 3), Doubles(-1.0 / 3));
    });
    values.fill(count, [&](std::span<double> /*out*/) {
      rows.draw(values, [&](auto& waiting, auto& out) { attempt_gamma(engine, waiting, out); });
    });
    discounted = xsimd::any(small);
    if (!discounted) return;
    discounts.uniforms(engine, count);
    compute(discounts, count, [&](std::size_t i) {
      return xsimd::select(shapes.load(i) < 1.0, minus_log(discounts.load(i)), Doubles(0.0));
    });
  }

  [[nodiscard]] Doubles discount(std::size_t i) const {
    return discounted ? discounts.load(i) : Doubles(0.0);
  }

  Column shapes;
  Column values;
  Column discounts;
  bool discounted;
};

}  // namespace

template <simd::Target T>
void Gamma<T>::gamma(Engine& engine, Parameter& shape, Parameter& scale, std::span<double> out) {
  if (shape.constant() && shape.value() == 1) return Standard::exponential(engine, scale, out);
  in_parts(out, kRows, [&](std::span<double> part) {
    const Gammas x(engine, shape, part.size());
    Column result;
    result.read(scale, part.size());
    compute(result, part.size(), [&](std::size_t i) {
      Doubles value = x.values.load(i);
      if (x.discounted) {
        const Doubles shapes = x.shapes.load(i);
        value =
            xsimd::select(shapes > 0.0, value * simd::exp(-x.discount(i) / shapes), Doubles(0.0));
      }
      return value * result.load(i);
    });
    std::copy_n(result.values, part.size(), part.data());
  });
}

template <simd::Target T>
void Gamma<T>::beta(Engine& engine, Parameter& a, Parameter& b, std::span<double> out) {
  in_parts(out, kRows, [&](std::span<double> part) {
    const Gammas x(engine, a, part.size());
    const Gammas y(engine, b, part.size());
    Column result;
    compute(result, part.size(), [&](std::size_t i) {
      Doubles first = x.values.load(i);
      Doubles second = y.values.load(i);
      if (x.discounted || y.discounted) {
        const Doubles least = xsimd::min(x.shapes.load(i), y.shapes.load(i));
        const Doubles gap = (x.discount(i) * (least / x.shapes.load(i)) -
                             y.discount(i) * (least / y.shapes.load(i))) /
                            least;
        const Doubles factor = simd::exp(-xsimd::abs(gap));
        first = xsimd::select(gap > 0.0, first * factor, first);
        second = xsimd::select(gap > 0.0, second, second * factor);
      }
      return first / (first + second);
    });
    std::copy_n(result.values, part.size(), part.data());
  });
}

template struct Gamma<simd::kTarget>;

}  // namespace randcore::random
