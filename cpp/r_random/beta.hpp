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
  bool fill(Stream& stream, std::span<double> out) const;

 private:
  // Two uniforms, the logistic that the first gives, and the logarithm of the threshold.
  std::array<double, 4> inputs(Stream& stream) const;
  [[nodiscard]] Attempt attempt(double u, double second, double v, double log_z) const;

  double small_;
  double large_;
  bool first_is_small_;
  double spread_;  // of the logistic
  double offset_;  // Cheng's gamma in BB, and his two cut-offs in BC
  double low_cut_ = 0;
  double high_cut_ = 0;
};

}  // namespace randcore::r_random
