// How the variance of a window's mean falls with its length: Allan's variance, the mean square of
// the difference between adjacent windows, at lengths of 1, 2, 4, ... values. Each length has a
// sample of a few hundred pairs of windows, so only the first pass over the track depends on its
// size.
#pragma once

#include <span>
#include <vector>

#include "segmentation/windows.hpp"

namespace randcore::segmentation {

class AllanVariance {
 public:
  explicit AllanVariance(Windows windows);

  const Windows& windows() const { return windows_; }

  // Measures the noise in the windows that hold none of the increasing `changes`.
  void measure(const Times& changes);

  // The variance of a mean over that in independent noise, at the longest well-measured length.
  double inflation() const;

  // The log-likelihood ratio for a step at `middle`, given the noise and its uncertainty.
  double evidence(double start, double middle, double end) const;

  // The log-likelihood of the residuals about `changes`, up to a constant.
  double log_likelihood(const Times& changes) const;

  // Windows meet at moves, as changes do. In sparse data that alone raises short windows' variance.
  double grain(double length) const { return 1 + grain_ / length; }

 private:
  struct Scale {
    double length = 1;
    Times middles;                // Of the sampled pairs of windows.
    std::vector<double> squares;  // Their standardised differences, squared.
    double total = 0;             // Of `squares`.
    double disjoint = 0;          // How many pairs without overlap they stand for.

    // These are set by measure().
    double count = 0;  // The independent pairs that were measured.
    double inflation = 1;
    double cumulative = 0;  // The sum of inflation / (2 length) over the shorter lengths.
  };

  void sample(Scale& scale) const;

  Windows windows_;
  std::vector<Scale> scales_;
  double grain_ = 0;
};

}  // namespace randcore::segmentation
