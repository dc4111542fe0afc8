// R's hypergeometric distribution, after Kachitvichyanukul and Schmeiser (1985): inversion if the
// mode is within 10 of the least value, and otherwise H2PE, which rejects from a rectangle with
// exponential tails. Both count the rarer colour in the smaller part of the urn.
#pragma once

#include "r_random/inversion.hpp"
#include "r_random/stream.hpp"

namespace randcore::r_random {

class Hypergeometric {
 public:
  Hypergeometric(double white, double black, double drawn);

  static bool random(double white, double black, double drawn) {
    return white > 0 && black > 0 && drawn > 0 && drawn < white + black;
  }

  void repeat();
  double operator()(Stream& stream);

 private:
  // The mass of x over that of x - 1. With at most half of the urn drawn, x starts at 0.
  struct Ratio {
    double rare, common, taken;
    double operator()(double x) const {
      return (rare - x + 1) * (taken - x + 1) / (x * (common - taken + x));
    }
  };

  // The hat: where its rectangle ends, the rates of its tails, and the running areas of its parts.
  struct Hat {
    double left, right, left_rate, right_rate, rectangle, with_left, total;
  };

  [[nodiscard]] double log_arrangements(double x) const;
  double by_rejection(Stream& stream);
  bool accepts(double x, double v);

  Ratio urn_;
  double most_;
  double mode_;
  double offset_;  // The number of white balls drawn is offset + sign * x.
  double sign_;
  double at_mode_ = 0;
  Hat hat_;
  NearMode masses_;
  Inversion inversion_;
};

}  // namespace randcore::r_random
