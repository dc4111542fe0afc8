// The logarithm of the gamma function, one value at a time; math/stirling.hpp has it for vectors.
// std::lgamma is slower, and writes to a global, so threads cannot share it.
#pragma once

#include <array>
#include <span>

namespace randcore::math {

constexpr double kHalfLogTwoPi = 0.91893853320467274178;

// The terms of Stirling's series for ln Gamma(z), from that in z^-13 to that in 1 / z.
inline constexpr std::array kStirling = {1.0 / 156,  -691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                                         1.0 / 1260, -1.0 / 360,      1.0 / 12};

// ln Gamma(x) for x > 0, with an error below 1e-14 or a few ulp.
double log_gamma(double x);

// The sum of ln k! over whole numbers k. NaN, which marks a missing count, adds nothing.
double sum_log_factorials(std::span<const double> counts);

}  // namespace randcore::math
