// Single passes over a series, which say what each segment holds. Segment i is
// [bounds[i], bounds[i + 1]). Empty `weights` are all 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::segmentation {

// Fills a row for each segment: the weight of each of `letters` codes, and then how many there
// were. Higher codes are missing.
void count_letters(std::span<const std::uint8_t> codes, std::span<const double> weights,
                   std::span<const std::int64_t> bounds, std::size_t letters,
                   std::span<double> rows);

// The places where neighbours differ by more than `least`, over the root of their lesser weight.
std::vector<std::int64_t> find_jumps(std::span<const double> values,
                                     std::span<const double> weights, double least);

// The weighted sum of ln(count!), skipping NaN.
double log_factorials(std::span<const double> counts, std::span<const double> weights);

template <simd::Target>
struct Summaries {
  // Fills a row of four for each segment, skipping NaN: the total weight, the mean, the sum of
  // squared residuals, and the number of values. The mean of no values is 0.
  static void moments(std::span<const double> values, std::span<const double> weights,
                      std::span<const std::int64_t> bounds, std::span<double> rows);
};

}  // namespace randcore::segmentation
