// R's Poisson distribution, by Ahrens and Dieter's (1982) algorithm PD: inversion below a mean of
// 10, and otherwise a rounded normal, corrected by rejection from a double exponential.
#pragma once

#include <cmath>

#include "r_random/inversion.hpp"
#include "r_random/stream.hpp"

namespace randcore::r_random {

class Poisson {
 public:
  explicit Poisson(double mean) : mean_(mean), root_(std::sqrt(mean)) {
    if (mean < 10) inversion_.start(std::exp(-mean), 35);
  }

  static bool random(double mean) { return mean > 0; }

  void repeat() {
    if (mean_ < 10) inversion_.guide(Ratio{mean_});
  }

  double operator()(Stream& stream) {
    if (mean_ >= 10) return from_normal(stream);
    if (mean_ == 0) return 0;
    int k = -1;
    while (k < 0) k = inversion_.find(stream.uniform(), Ratio{mean_});
    return k;
  }

 private:
  struct Ratio {
    double mean;
    double operator()(int k) const { return mean / k; }
  };

  double from_normal(Stream& stream) const;

  double mean_;
  double root_;
  Inversion inversion_;
};

}  // namespace randcore::r_random
