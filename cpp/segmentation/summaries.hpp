// Single passes over a series: what each segment holds, and how far each value is from its
// neighbours. Segment i is [bounds[i], bounds[i + 1]).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/dispatch.hpp"

namespace randcore::segmentation {

// Fills a row of `letters` counts for each segment. Higher codes are missing.
void count_letters(std::span<const std::uint8_t> codes, std::span<const std::int64_t> bounds,
                   std::size_t letters, std::span<double> counts);

template <simd::Target>
struct Summaries {
  // Fills a row of four for each segment, skipping NaN: the number of values, their mean, the sum
  // of squared residuals, and the sum of the products of neighbouring residuals.
  static void moments(std::span<const double> values, std::span<const std::int64_t> bounds,
                      std::span<double> rows);

  // Sets distances[i] to how far values[i] is from the median of the five values nearest to i.
  // There are at least five, and none is NaN.
  static void median_distances(std::span<const double> values, std::span<double> distances);
};

}  // namespace randcore::segmentation
