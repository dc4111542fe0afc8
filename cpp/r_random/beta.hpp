// R's beta distribution, by Cheng's (1978) rejection from a log-logistic: algorithm BB if both
// shapes exceed 1, and otherwise BC. An attempt takes two uniforms.
#pragma once

#include "r_random/stream.hpp"

namespace randcore::r_random {

class Beta {
 public:
  Beta(double a, double b);

  static bool random(double a, double b) { return (a > 0) == (b > 0); }

  double operator()(Stream& stream) const;

 private:
  // Each returns w, where the draw is w / (shape + w) or its complement.
  double both_above_one(Stream& stream) const;
  double one_small(Stream& stream) const;

  double small_;
  double large_;
  bool first_is_small_;
  double spread_;  // of the logistic
  double offset_;  // Cheng's gamma in BB, and his two cut-offs in BC
  double low_cut_ = 0;
  double high_cut_ = 0;
};

}  // namespace randcore::r_random
