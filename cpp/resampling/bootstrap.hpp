// Bootstrap sums, from which means, variances and correlations follow.
// It takes O(n) time a resample and column, and 32 n bytes.
#pragma once

#include <cstddef>
#include <span>

#include "random/engine.hpp"

namespace randcore::resampling {

// `columns` holds columns of `size` values, which are resampled together. `sums` gets the sums of
// the first column's resamples, then those of the second, and so on.
void bootstrap_sums(random::Engine& engine, std::span<const double> columns, std::size_t size,
                    std::span<double> sums);

}  // namespace randcore::resampling
