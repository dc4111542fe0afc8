// From weights to probabilities, in O(n) and without overflow.
// Weights are finite and not negative, and at least one is positive.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::random {

// The least and greatest of any numbers, and their sum. If one is NaN, all three are.
struct Extent {
  double least;
  double greatest;
  double sum;
};
Extent extent(std::span<const double> values);

// A sum that also keeps what rounding took from it (Knuth's two-sum).
struct CompensatedSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double added = sum - high;
    low += (high - (sum - added)) + (term - added);
    high = sum;
  }
};

// Each weight's share of their sum.
std::vector<double> probabilities(std::span<const double> weights);

// The running shares: sums with twice a double's precision, divided and only then rounded. So ten
// weights of 0.1 give exactly 1/10, 2/10, ..., 1.
std::vector<double> cumulative_probabilities(std::span<const double> weights);

template <simd::Target>
struct Weights {
  static Extent extent(std::span<const double> values);
  static void accumulate(std::span<const double> weights, double scale, std::span<double> shares);

  // Counts the bounds that lie below each level, or are 0. It takes O(bounds) time a level.
  static void count_below(std::span<const double> bounds, std::span<const double> levels,
                          std::span<std::int64_t> counts);
};

}  // namespace randcore::random
