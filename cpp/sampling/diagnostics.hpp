// The two costly steps of the convergence diagnostics of Vehtari et al. (2021).
#pragma once

#include <span>

namespace randcore::sampling {

// Replaces n < 2^32 finite values by the normal scores of their ranks, in `bulk`, and does the same
// for their distances from the median, in `folded`. Equal values share their mean rank, and
// lower_scores[k] is the score of rank 1 + k/2, for k below n. One radix sort serves both, in O(n).
void normal_scores(std::span<const double> values, std::span<const double> lower_scores,
                   std::span<double> bulk, std::span<double> folded);

// `series` has one row for each of `means`, which are filled in. sums[lag] becomes the sum over
// rows and times t of (x[t] - mean) (x[t + lag] - mean), in O(values * lags) time.
void lagged_products(std::span<const double> series, std::span<double> means,
                     std::span<double> sums);

}  // namespace randcore::sampling
