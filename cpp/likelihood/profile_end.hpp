// One end of a profile-likelihood interval, by Newton's method on the equations that define it
// (Venzon and Moolgavkar 1988): the log-likelihood has fallen by root^2 / 2, and is level in every
// other parameter. It takes about five evaluations, where a search for each profile takes twenty.
// It follows the estimate's own peak and has no safeguards, so its answer needs checking.
#pragma once

#include "likelihood/newton.hpp"

namespace randcore::likelihood {

// Is driven as Newton is. The problem starts at the maximum, and `root` is negative for the lower
// end.
class ProfileEnd {
 public:
  ProfileEnd(const Problem& problem, std::size_t position, double root);

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const Vector& trial() const { return trial_; }
  [[nodiscard]] double estimate() const { return end_; }  // NaN if it was not found

  void advance(std::span<const double> derivatives);

 private:
  Problem problem_;
  std::size_t position_;
  double root_;
  Vector trial_;
  double target_ = kNaN;
  double end_ = kNaN;
  int evaluations_ = 0;
  bool done_;
};

}  // namespace randcore::likelihood
