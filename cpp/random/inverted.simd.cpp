#include "random/inverted.hpp"

#include "random/continuous.hpp"
#include "random/rows.hpp"

namespace randcore::random {
namespace {

using Standard = Continuous<simd::kTarget>;
using Batch = ColumnOf<kBatch>;

// Fills `out` with formula(x, parameters...), where draw(batch, count) gives the x.
template <class Draw, class Formula, class... Parameters>
XSIMD_INLINE void transform(std::span<double> out, const Draw& draw, const Formula& formula,
                            Parameters&... parameters) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    [[maybe_unused]] std::array<Batch, sizeof...(I)> columns;
    Batch x;
    in_parts(out, kBatch, [&](std::span<double> part) {
      [[maybe_unused]] const bool first = part.data() == out.data();
      ((first || !parameters.constant() ? columns[I].read(parameters, part.size()) : void()), ...);
      draw(x, part.size());
      compute(x, part.size(),
              [&](std::size_t i) { return formula(x.load(i), columns[I].load(i)...); });
      std::copy_n(x.values, part.size(), part.data());
    });
  }(std::index_sequence_for<Parameters...>{});
}

auto uniforms(Engine& engine) {
  return [&engine](Batch& x, std::size_t count) { x.uniforms(engine, count); };
}

auto exponentials(Engine& engine) {
  return [&engine](Batch& x, std::size_t count) {
    Parameter one(1.0);
    x.fill(count, [&](std::span<double> out) { Standard::exponential(engine, one, out); });
  };
}

// U - 1/2, moved by half a step so that it is symmetric and never at either end.
XSIMD_INLINE Doubles centred(Doubles uniform) { return (uniform - 0.5) + 0x1p-54; }

// ln E. The uniform 0 gives an E of 0, which counts as half the next smallest.
XSIMD_INLINE Doubles log_of(Doubles wait) { return simd::log(xsimd::max(wait, Doubles(0x1p-54))); }

// e^x - 1 for x >= 0, from its series where the subtraction would cancel.
XSIMD_INLINE Doubles expm1(Doubles x) {
  const Doubles series = simd::polynomial(x, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
                                          1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1.0);
  return xsimd::select(x < 0.125, x * series, simd::exp(x) - 1.0);
}

}  // namespace

template <simd::Target T>
void Inverted<T>::laplace(Engine& engine, Parameter& loc, Parameter& scale, Out out) {
  const auto quantile = [](Doubles uniform, Doubles centre, Doubles spread) {
    const Doubles u = centred(uniform);
    return centre + spread * xsimd::copysign(simd::log(1.0 - 2.0 * xsimd::abs(u)), u);
  };
  transform(out, uniforms(engine), quantile, loc, scale);
}

template <simd::Target T>
void Inverted<T>::logistic(Engine& engine, Parameter& loc, Parameter& scale, Out out) {
  const auto odds = [&](Batch& x, std::size_t count) {
    x.uniforms(engine, count);
    compute(x, count,
            [&](std::size_t i) { return (0.5 + centred(x.load(i))) / (0.5 - centred(x.load(i))); });
  };
  const auto quantile = [](Doubles x, Doubles centre, Doubles spread) {
    return centre + spread * simd::log(x);
  };
  transform(out, odds, quantile, loc, scale);
}

template <simd::Target T>
void Inverted<T>::gumbel(Engine& engine, Parameter& loc, Parameter& scale, Out out) {
  const auto quantile = [](Doubles wait, Doubles centre, Doubles spread) {
    return centre - spread * log_of(wait);
  };
  transform(out, exponentials(engine), quantile, loc, scale);
}

template <simd::Target T>
void Inverted<T>::cauchy(Engine& engine, Out out) {
  transform(out, uniforms(engine), [](Doubles uniform) {
    const Doubles u = centred(uniform);
    const auto [cosine, sine] = simd::cos_sin(0.5 * xsimd::abs(u));
    return xsimd::copysign(sine / cosine, u);
  });
}

template <simd::Target T>
void Inverted<T>::rayleigh(Engine& engine, Parameter& scale, Out out) {
  const auto quantile = [](Doubles wait, Doubles spread) {
    return spread * xsimd::sqrt(2.0 * wait);
  };
  transform(out, exponentials(engine), quantile, scale);
}

template <simd::Target T>
void Inverted<T>::weibull(Engine& engine, Parameter& shape, Out out) {
  const auto logs = [&](Batch& x, std::size_t count) {
    exponentials(engine)(x, count);
    compute(x, count, [&](std::size_t i) { return log_of(x.load(i)); });
  };
  const auto quantile = [](Doubles log, Doubles a) {
    return xsimd::select(a > 0.0, simd::exp(log / a), Doubles(0.0));
  };
  transform(out, logs, quantile, shape);
}

template <simd::Target T>
void Inverted<T>::pareto(Engine& engine, Parameter& shape, Out out) {
  transform(
      out, exponentials(engine), [](Doubles wait, Doubles a) { return expm1(wait / a); }, shape);
}

template <simd::Target T>
void Inverted<T>::triangular(Engine& engine, Parameter& left, Parameter& mode, Parameter& right,
                             Out out) {
  const auto quantile = [](Doubles u, Doubles low, Doubles peak, Doubles high) {
    const Doubles width = high - low;
    const Doubles rise = (peak - low) / width;
    const auto rising = u < rise;
    const Doubles run =
        width * xsimd::sqrt(xsimd::select(rising, u * rise, (1.0 - u) * (1.0 - rise)));
    return xsimd::clip(xsimd::select(rising, low + run, high - run), low, high);
  };
  transform(out, uniforms(engine), quantile, left, mode, right);
}

template <simd::Target T>
void Inverted<T>::geometric(Engine& engine, Parameter& p, std::span<std::int64_t> out) {
  Batch rates;
  Batch trials;
  in_parts(out, kBatch, [&](std::span<std::int64_t> part) {
    if (part.data() == out.data() || !p.constant()) {
      rates.read(p, part.size());
      compute(rates, part.size(), [&](std::size_t i) {
        const Doubles chance = rates.load(i);
        return xsimd::select(chance < 1.0, -simd::log1p(-chance), Doubles(1e300));
      });
    }
    exponentials(engine)(trials, part.size());
    compute(trials, part.size(), [&](std::size_t i) {
      return xsimd::max(xsimd::ceil(trials.load(i) / rates.load(i)), Doubles(1.0));
    });
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] = trials.values[i] < 0x1p63 ? static_cast<std::int64_t>(trials.values[i]) : INT64_MAX;
    }
  });
}

template <simd::Target T>
void Inverted<T>::wald(Engine& engine, Parameter& mean, Parameter& scale, Out out) {
  Batch normals;
  Batch coins;
  Batch means;
  Batch scales;
  in_parts(out, kBatch, [&](std::span<double> part) {
    normals.fill(part.size(), [&](Out values) { Standard::standard_normal(engine, values); });
    coins.uniforms(engine, part.size());
    means.read(mean, part.size());
    scales.read(scale, part.size());
    compute(normals, part.size(), [&](std::size_t i) {
      // The roots are mean / ratio and mean * ratio, a form in which nothing cancels.
      const Doubles z = normals.load(i);
      const Doubles half = 0.5 * z * z * (means.load(i) / scales.load(i));
      const Doubles ratio = 1.0 + half + xsimd::sqrt(half * (half + 2.0));
      const auto smaller = coins.load(i) * (1.0 + ratio) < ratio;
      return means.load(i) * xsimd::select(smaller, 1.0 / ratio, ratio);
    });
    std::copy_n(normals.values, part.size(), part.data());
  });
}

template struct Inverted<simd::kTarget>;

}  // namespace randcore::random
