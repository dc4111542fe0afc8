// The one loop over a sample's values, which adds up any terms a vector at a time.
#pragma once

#include <algorithm>

#include "jobs/checkpoint.hpp"
#include "likelihood/special.hpp"
#include "likelihood/sums.hpp"

namespace randcore::likelihood {
inline namespace RANDCORE_TARGET {

constexpr std::size_t kLanes = Doubles::size;
constexpr std::size_t kBlock = 1 << 14;  // summed apart, which keeps rounding errors small

template <std::size_t Size>
using Terms = std::array<Doubles, Size>;

// The vector at `start`, filled up with `padding` past the end.
inline Doubles padded(std::span<const double> values, std::size_t start, double padding) {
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

}  // namespace RANDCORE_TARGET
}  // namespace randcore::likelihood
