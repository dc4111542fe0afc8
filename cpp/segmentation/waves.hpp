// A model of the Allan variance, for lengths at which too few windows fit to measure it:
// independent noise plus waves. At length L the variance, over that of the independent noise, is
//
//   1 + (L / onset)^2 / (1 + (L / memory)^2).
//
// That is close to an autoregression's or a moving average's, and with an endless memory it is a
// random walk's. A trend has 1 + (L / onset)^3.
#pragma once

#include <span>
#include <vector>

namespace randcore::segmentation {

// The mean square of `count` independent standardised differences between windows.
struct MeanSquare {
  double value = 0;
  double count = 0;
};

struct Waves {
  std::vector<double> variances;
  double log_likelihood = 0;  // Less the price of the waves, if there are any.
};

// Fits the model to lengths 1, 2, 4, ... by Whittle's likelihood, over a grid. There are waves only
// if they add `price` to the log-likelihood.
Waves fit_waves(std::span<const MeanSquare> scales, double price);

}  // namespace randcore::segmentation
