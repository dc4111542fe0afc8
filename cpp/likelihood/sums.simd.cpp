#include "likelihood/sums.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "likelihood/families.hpp"

namespace randcore::likelihood {
namespace {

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

template <simd::Target T>
Numbers<3> Sums<T>::gamma_remainder(double z) {
  const double t = 1 / z;
  const Curve error = by_reciprocal(stirling_error(t), t);
  return {error.value.get(0) + kHalfLogTwoPi - std::log(z) / 2, error.first.get(0) - t / 2,
          error.second.get(0) + t * t / 2};
}

template <simd::Target T>
Family Sums<T>::family(std::string_view name) {
  for (const Family& family : kFamilies) {
    if (family.name == name) return family;
  }
  throw std::invalid_argument("no such family");
}

template struct Sums<simd::kTarget>;

}  // namespace randcore::likelihood
