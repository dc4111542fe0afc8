// Bootstrap confidence intervals: the percentiles of the resampled statistics, or Efron's (1987)
// BCa interval, which moves them to allow for bias and skew. Values that are not finite are left
// out.
#pragma once

#include <optional>
#include <span>

namespace randcore::resampling {

// BCa's acceleration, a sixth of the skewness of the values' influence, from the statistic without
// each value of each sample. It is 0 if no one value has any influence, as with a median of counts.
double acceleration(std::span<const std::span<const double>> jackknives);

struct Summary {
  double low;
  double high;
  double standard_error;
  double bias;
  double undefined;  // how many were left out
};

// It takes O(n) time, and sorts nothing. Values within `tolerance` of `observed` count as half
// below it. With an `acceleration` the interval is BCa, and NaN if all the values lie on one side.
//
// Where the statistic is flat, at a limit or with most values tied, the ties hide their order and
// the jackknife its skew. BCa then takes the least bias that they allow, and no acceleration.
Summary summarise(std::span<const double> values, double observed, double tolerance, double level,
                  std::optional<double> acceleration);

}  // namespace randcore::resampling
