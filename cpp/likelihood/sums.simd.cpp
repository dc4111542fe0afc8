#include "likelihood/sums.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/checkpoint.hpp"
#include "likelihood/special.hpp"

namespace randcore::likelihood {
namespace {

constexpr std::size_t kLanes = Doubles::size;
constexpr std::size_t kBlock = 1 << 14;  // summed apart, which keeps rounding errors small

template <std::size_t Size>
using Terms = std::array<Doubles, Size>;

// The vector at `start`, filled up with `padding` past the end.
Doubles padded(std::span<const double> values, std::size_t start, double padding) {
  static constexpr double kPlaces[] = {0, 1, 2, 3, 4, 5, 6, 7};
  alignas(64) double lanes[kLanes];
  for (std::size_t i = 0; i < kLanes; ++i)
    lanes[i] = values[std::min(start + i, values.size() - 1)];
  const auto inside = Doubles::load_unaligned(kPlaces) < static_cast<double>(values.size() - start);
  return xsimd::select(inside, Doubles::load_aligned(lanes), Doubles(padding));
}

// The weighted sums of terms(values, exposures). The last vector is filled up with copies of the
// last value, at no weight.
template <std::size_t Size, class Function>
XSIMD_INLINE Numbers<Size> add_up(const Row& row, const Function& terms) {
  static constexpr double kOnes[] = {1, 1, 1, 1, 1, 1, 1, 1};
  const std::size_t size = row.values.size();
  Numbers<Size> totals{};
  for (std::size_t start = 0; start < size; start += kBlock) {
    if (start > 0) jobs::checkpoint();
    Terms<Size> sums;
    sums.fill(Doubles(0.0));
    Terms<Size> resting = sums;
    for (std::size_t i = start; i < std::min(start + kBlock, size); i += kLanes) {
      Doubles x;
      Doubles weight(1.0);
      Doubles exposure(1.0);
      if (i + kLanes <= size) [[likely]] {
        x = Doubles::load_unaligned(&row.values[i]);
        if (!row.weights.empty()) weight = Doubles::load_unaligned(&row.weights[i]);
        if (!row.exposures.empty()) exposure = Doubles::load_unaligned(&row.exposures[i]);
      } else {
        x = padded(row.values, i, row.values.back());
        weight = row.weights.empty() ? padded({kOnes, size - i}, 0, 0) : padded(row.weights, i, 0);
        if (!row.exposures.empty()) exposure = padded(row.exposures, i, row.exposures.back());
      }
      const Terms<Size> parts = terms(x, exposure);
      for (std::size_t k = 0; k < Size; ++k) {
        sums[k] = xsimd::fma(weight, parts[k], sums[k]);
        // Cheap terms would wait for the last addition, so two sets of sums take turns.
        if constexpr (Size <= 3) std::swap(sums[k], resting[k]);
      }
    }
    for (std::size_t k = 0; k < Size; ++k) totals[k] += xsimd::reduce_add(sums[k] + resting[k]);
  }
  return totals;
}

// log_gap for an unweighted row, with one logarithm for every eight values; or 0 where a product
// might have underflowed.
double log_gap_by_products(std::span<const double> values, double mean, double origin) {
  constexpr std::size_t kGroup = 8 * kLanes;
  const double inverse = 1 / (mean - origin);
  Doubles sum(0.0);
  Doubles least(1.0);
  for (std::size_t start = 0; start < values.size(); start += kGroup) {
    Doubles product(1.0);
    for (std::size_t i = start; i < std::min(start + kGroup, values.size()); i += kLanes) {
      const Doubles x = i + kLanes <= values.size() ? Doubles::load_unaligned(&values[i])
                                                    : padded(values, i, mean);
      const Doubles ratio = (x - origin) * inverse;
      least = xsimd::min(least, ratio);
      product *= ratio;
    }
    sum -= simd::log(product);
  }
  return xsimd::all(least > 1e-30) ? xsimd::reduce_add(sum) : 0;
}

// The logarithm of the normalising constant of Student's t, as a function of 1 / df.
Numbers<3> student_constant(double inverse_df) {
  const double inverse = 1 / (1 + inverse_df);
  const Curve quotient = log_quotients(inverse_df, 1 + inverse_df, inverse).log;
  const Curve above = stirling_error(2 * inverse_df * inverse);
  const Curve below = stirling_error(2 * inverse_df);
  const double slope = 2 * inverse * inverse;
  const Doubles value = 0.5 * (quotient.value - 1.0) - kHalfLogTwoPi + above.value - below.value;
  const Doubles first = 0.5 * quotient.first + slope * above.first - 2.0 * below.first;
  const Doubles second = 0.5 * quotient.second - 4.0 * below.second +
                         slope * (slope * above.second - 2 * inverse * above.first);
  return {value.get(0), first.get(0), second.get(0)};
}

}  // namespace

template <simd::Target T>
Numbers<5> Sums<T>::survey(const Row& row) {
  Doubles low(row.values[0]);
  Doubles high = low;
  const auto [count, total, fractions] = add_up<3>(row, [&](Doubles x, Doubles) {
    low = xsimd::min(low, x);
    high = xsimd::max(high, x);
    return Terms<3>{1.0, x, xsimd::abs(x - xsimd::nearbyint(x))};
  });
  return {count, total, fractions, xsimd::reduce_min(low), xsimd::reduce_max(high)};
}

template <simd::Target T>
Numbers<3> Sums<T>::pack_counts(std::span<const std::int64_t> counts, std::uint16_t* packed) {
  std::uint64_t total = 0;
  std::uint64_t all_bits = 0;
  std::uint16_t low = UINT16_MAX;
  std::uint16_t high = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto count = static_cast<std::uint64_t>(counts[i]);
    packed[i] = static_cast<std::uint16_t>(count);
    total += count;
    all_bits |= count;
    low = std::min(low, packed[i]);
    high = std::max(high, packed[i]);
  }
  return {all_bits > UINT16_MAX ? -1 : static_cast<double>(total), static_cast<double>(low),
          static_cast<double>(high)};
}

template <simd::Target T>
Numbers<2> Sums<T>::deviations(const Row& row, double centre) {
  return add_up<2>(row, [centre](Doubles x, Doubles) {
    const Doubles d = x - centre;
    return Terms<2>{d, d * d};
  });
}

template <simd::Target T>
Numbers<2> Sums<T>::log_deviations(const Row& row, double centre) {
  return add_up<2>(row, [centre, log_ratio = LogRatio(centre)](Doubles x, Doubles) {
    const Doubles d = log_ratio(x, x - centre);
    return Terms<2>{d, d * d};
  });
}

template <simd::Target T>
Numbers<1> Sums<T>::log_gap(const Row& row, double mean, double origin) {
  if (row.weights.empty()) {
    // Products lose 1e-16 for each value, which only matters if the values are nearly equal.
    const double gap = log_gap_by_products(row.values, mean, origin);
    if (gap > 1e-4 * static_cast<double>(row.values.size())) return {gap};
  }
  const double sign = mean > origin ? 1 : -1;
  const double centre = sign * (mean - origin);
  return add_up<1>(row, [=, log_ratio = LogRatio(centre)](Doubles x, Doubles) {
    // The differences add up to 0, and leave no term negative.
    const Doubles difference = sign * (x - mean);
    return Terms<1>{difference * (1 / centre) - log_ratio(sign * (x - origin), difference)};
  });
}

template <simd::Target T>
Numbers<4> Sums<T>::excess_variance(const Row& row, double mean) {
  return add_up<4>(row, [mean](Doubles x, Doubles exposure) {
    const Doubles m = mean * exposure;
    const Doubles excess = (x - m) * (x - m) - x;
    const Doubles level = 1.0 / ((1.0 + m) * (1.0 + m));
    return Terms<4>{excess, m * m, excess * level, m * m * level};
  });
}

template <simd::Target T>
Numbers<1> Sums<T>::saturated_poisson(const Row& row) {
  return add_up<1>(row, [](Doubles x, Doubles) {
    const Doubles count = xsimd::select(x > 0.0, x, Doubles(8.0));
    const Doubles term = 0.5 * simd::log(count) + kHalfLogTwoPi + stirling_error(1.0 / count).value;
    return Terms<1>{xsimd::select(x > 0.0, -term, Doubles(0.0))};
  });
}

// With a the dispersion, d = (x - m) / (1 + a m) and S = stirling_error, Stirling's formula gives
//   x ln(1 - d / x) + ln(1 + a d) / a - ln(1 + a x) / 2 + S(a / (1 + a x)) - S(a),
// in which nothing large cancels, whatever the count, and a may be 0.
template <simd::Target T>
Numbers<6> Sums<T>::negative_binomial(const Row& row, double mean, double dispersion) {
  const Curve at_zero = stirling_error(dispersion);
  const Numbers<6> sums = add_up<6>(row, [&](Doubles x, Doubles exposure) {
    const Doubles m = mean * exposure;
    const Doubles expected = 1.0 + dispersion * m;
    const Doubles observed = 1.0 + dispersion * x;
    const Doubles over_expected = 1.0 / expected;
    const Doubles over_observed = 1.0 / observed;
    const Doubles over_x = 1.0 / xsimd::max(x, Doubles(1.0));
    const Doubles d = (x - m) * over_expected;
    const Doubles ratio = observed * over_expected;
    const Doubles damped_m = m * over_expected;
    const Doubles damped_x = x * over_observed;
    const Doubles slope = over_observed * over_observed;
    const LogQuotients q = log_quotients(dispersion * d, ratio, expected * over_observed);
    const Curve s = stirling_error(dispersion * over_observed);
    return Terms<6>{x * log_near_one(ratio * m * over_x, -d * over_x) + d * q.log.value -
                        0.5 * simd::log(observed) + (s.value - at_zero.value),
                    d,
                    d * d * q.gap - 0.5 * damped_x + (s.first * slope - at_zero.first),
                    damped_m * ratio + d,
                    damped_m * d,
                    d * d * (d * over_expected * q.gap_slope - 2.0 * damped_m * q.gap) +
                        0.5 * damped_x * damped_x +
                        (slope * (s.second * slope - 2.0 * damped_x * s.first) - at_zero.second)};
  });
  return {sums[0], sums[1] / mean, sums[2], -sums[3] / mean / mean, -sums[4] / mean, sums[5]};
}

template <simd::Target T>
Numbers<6> Sums<T>::weibull(const Row& row, double shape, double scale) {
  // The sums of 1, v = ln(x / scale), e = (x / scale)^shape, v e and v^2 e.
  const auto [n, v, e, ve, vve] =
      add_up<5>(row, [=, log_ratio = LogRatio(scale)](Doubles x, Doubles) {
        const Doubles log = log_ratio(x, x - scale);
        const Doubles power = xsimd::exp(shape * log);
        return Terms<5>{1.0, log, power, log * power, log * log * power};
      });
  return {n * std::log(shape / scale) + (shape - 1) * v - e,
          n / shape + v - ve,
          shape * (e - n) / scale,
          -n / shape / shape - vve,
          (e - n + shape * ve) / scale,
          -shape * ((shape + 1) * e - n) / scale / scale};
}

// With z = (x - mu) / sigma and t = 1 / df, a value adds -(1 + t) f / 2, for f = ln(1 + t z^2) / t.
template <simd::Target T>
Numbers<10> Sums<T>::student_t(const Row& row, double inverse_df, double mu, double sigma) {
  const double unit = 1 / sigma;
  // In the names, w = 1 / (1 + t z^2), and f1 and f2 are the derivatives of f in t.
  const auto [n, f, f1, f2, zw, zzw, ww, zww, zzww, zzzww, zzzzww] =
      add_up<11>(row, [=](Doubles x, Doubles) {
        const Doubles z = (x - mu) * unit;
        const Doubles square = z * z;
        const Doubles u = inverse_df * square;
        const Doubles w = 1.0 / (1.0 + u);
        const Curve q = log_quotients(u, 1.0 + u, w).log;
        const Doubles once = z * w;
        const Doubles twice = square * w;
        return Terms<11>{1.0,
                         square * q.value,
                         square * q.first * square,
                         square * q.second * square * square,
                         once,
                         twice,
                         w * w,
                         once * w,
                         twice * w,
                         twice * once,
                         twice * twice};
      });
  const auto [constant, constant_first, constant_second] = student_constant(inverse_df);
  const double power = 1 + inverse_df;
  return {n * (constant - std::log(sigma)) - power * f / 2,
          n * constant_first - (f + power * f1) / 2,
          power * zw * unit,
          (power * zzw - n) * unit,
          n * constant_second - f1 - power * f2 / 2,
          (zww - zzzww) * unit,
          (zzww - zzzzww) * unit,
          -power * (ww - inverse_df * zzww) * unit * unit,
          -2 * power * zww * unit * unit,
          (n - power * (zzw + 2 * zzww)) * unit * unit};
}

template <simd::Target T>
Numbers<3> Sums<T>::gamma_remainder(double z) {
  const double t = 1 / z;
  const Curve error = by_reciprocal(stirling_error(t), t);
  return {error.value.get(0) + kHalfLogTwoPi - std::log(z) / 2, error.first.get(0) - t / 2,
          error.second.get(0) + t * t / 2};
}

template struct Sums<simd::kTarget>;

}  // namespace randcore::likelihood
