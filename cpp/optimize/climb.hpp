// The steps of a climb, in coordinates without bounds.
//
// The BFGS method climbs, in a factored form whose axes are rescaled to their measured curvature
// whenever they predict a step badly: k to 2 k values a step, or one gradient. Newton's method
// finishes. The end is a maximum if Newton's step vanishes, and the curvature is negative and the
// same at two spacings; along a ridge, a plateau or an asymptote it is not.
#pragma once

#include "optimize/bounds.hpp"
#include "optimize/differences.hpp"

namespace randcore::optimize {

// What is known about the function's values.
struct Precision {
  double unit = 1;   // a change that matters: 1 for a log-likelihood
  double noise = 0;  // the rounding error, or 0 if it has not been measured
};

enum class Outcome { kMaximum, kLevel, kKnown, kStalled };

// Moves along `direction`, where the slope is `slope`, and returns how far: 0 if nothing is higher.
// A step must keep a tenth of what the slope promises, so that it never jumps to a far plateau.
double line_search(Objective& objective, Frame& frame, const Vector& direction, double slope,
                   double length = 1);

class Climb {
 public:
  Climb(Unbounded& objective, Frame& frame, const Precision& precision)
      : objective_(objective), frame_(frame), precision_(precision) {}

  // The second difference to take Hessians over, and a gain too small to pursue.
  [[nodiscard]] double level() const;
  [[nodiscard]] double negligible() const;

  // Climbs until the gradient vanishes, or until the top is foreseen to have the `known` value.
  // Gives up if it is too slow to get there.
  Outcome quasi_newton(double known);

  // One Newton step, and a second look at the curvature of each axis. This suffices on most peaks.
  bool quick_check();

  // Takes Newton steps at two spacings by turns, until each confirms the other's curvature.
  // Returns the axes for which that never happens.
  std::vector<std::size_t> careful_check();

 private:
  [[nodiscard]] double noise() const;
  [[nodiscard]] double climbing_level() const;
  [[nodiscard]] double first_length(const Vector& direction) const;
  Scaling rescale();
  bool step_is_small();

  Unbounded& objective_;
  Frame& frame_;
  const Precision& precision_;
};

}  // namespace randcore::optimize
