// The costly steps of the convergence diagnostics of Vehtari et al. (2021).
#pragma once

#include <span>

namespace randcore::sampling {

// Replaces an even number n < 2^32 of finite values by the normal scores of their ranks, in `bulk`,
// and does the same for their distances from the median, in `folded`. Equal values share their mean
// rank, and lower_scores[k] is the score of rank 1 + k/2, for k below n. One radix sort serves
// both, in O(n), and leaves the values in order in `sorted`.
void normal_scores(std::span<const double> values, std::span<const double> lower_scores,
                   std::span<double> sorted, std::span<double> bulk, std::span<double> folded);

// For each value, the score of the last of the rising `knots` that is not above it, or else of the
// first. Takes O(log knots) time a value.
void read_off(std::span<const double> knots, std::span<const double> scores,
              std::span<const double> values, std::span<double> out);

// `series` has one row for each of `means`, which are filled in. sums[lag] becomes the sum over
// rows and times t of (x[t] - mean) (x[t + lag] - mean), in O(values * lags) time.
void lagged_products(std::span<const double> series, std::span<double> means,
                     std::span<double> sums);

}  // namespace randcore::sampling
