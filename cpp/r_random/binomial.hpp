// R's binomial distribution, after Kachitvichyanukul and Schmeiser (1988): inversion below a mean
// of 30, and otherwise BTPE, which rejects from a triangle, two parallelograms and two exponential
// tails. Both draw the rarer outcome. There are fewer than 2^31 - 1 trials.
#pragma once

#include "r_random/inversion.hpp"
#include "r_random/stream.hpp"

namespace randcore::r_random {

class Binomial {
 public:
  Binomial(double trials, double chance);

  static bool random(double trials, double chance) {
    return trials > 0 && chance > 0 && chance < 1;
  }

  void repeat();
  double operator()(Stream& stream);

 private:
  // The mass of k over that of k - 1.
  struct Ratio {
    double odds;
    double scaled_odds;  // times (trials + 1)
    double operator()(double k) const { return scaled_odds / k - odds; }
  };

  // The hat: where its triangle ends, the rates of its tails, and the running areas of its parts.
  struct Hat {
    double left, right, height, left_rate, right_rate, triangle, middle, with_left, total;
  };

  double by_inversion(Stream& stream);
  double by_rejection(Stream& stream);
  bool accepts(double k, double v);

  double n_;
  double p_;
  bool flipped_;
  bool inverted_;
  double mode_;
  Ratio ratio_;
  Hat hat_;
  NearMode masses_;
  Inversion inversion_;
};

}  // namespace randcore::r_random
