// The bootstrap and the jackknife of statistics that follow from sums of the values, of their
// squares and of their products.
#pragma once

#include <span>

#include "random/engine.hpp"
#include "resampling/resampled_sums.hpp"

namespace randcore::resampling {

// For two samples, the mean and the variance are the first's less the second's, and t is Welch's.
enum class Estimate { kMean, kVariance, kT, kCorrelation };

// One or two independent groups. A group's columns are a sample's values and, except for kMean,
// their squares. Pairs have the same for their second members, and then for kCorrelation the
// products. The samples were centred, and a row's shift puts its mean back.
// A constant resample has NaN for its t or correlation.
struct Moments {
  Estimate estimate;
  std::span<const Columns> groups;
  std::span<const double> shifts;

  // Fills each row of `statistics` with those of the same resamples.
  void bootstrap(random::Engine& engine, std::span<double> statistics) const;

  // A row gets the data's own statistic, then that without each value of each group in turn.
  void jackknife(std::span<double> statistics) const;
};

}  // namespace randcore::resampling
