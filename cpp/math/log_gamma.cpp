#include "math/log_gamma.hpp"

#include <array>
#include <cmath>
#include <cstddef>

namespace randcore::math {

double log_gamma(double x) {
  // Gamma(x) = Gamma(x + 1) / x carries x to where the series is good to 1e-15.
  double product = 1;
  while (x < 8) product *= x++;
  const double inverse = 1 / x;
  double series = 0;
  for (const double term : kStirling) series = series * (inverse * inverse) + term;
  const double shifted = (x - 0.5) * std::log(x) - x + kHalfLogTwoPi + series * inverse;
  return product == 1 ? shifted : shifted - std::log(product);
}

double sum_log_factorials(std::span<const double> counts) {
  constexpr std::size_t kTabulated = 1024;
  static const auto table = [] {
    std::array<double, kTabulated> logs{};
    for (std::size_t k = 2; k < kTabulated; ++k) logs[k] = log_gamma(static_cast<double>(k + 1));
    return logs;
  }();
  double sum = 0;
  for (const double k : counts) {
    if (k >= 0 && k < kTabulated) {
      sum += table[static_cast<unsigned>(k)];
    } else if (k > 0) {
      sum += log_gamma(k + 1);
    }
  }
  return sum;
}

}  // namespace randcore::math
