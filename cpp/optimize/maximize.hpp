// Climbs to a local maximum of a user's function within bounds, and checks that it is one. If the
// check fails, the function's rounding noise is measured, and the climb goes on with steps to suit.
#pragma once

#include <limits>

#include "optimize/climb.hpp"

namespace randcore::optimize {

struct Options {
  Precision precision;
  Vectors axes;                                             // a guess at them, if there is one
  bool check = true;                                        // whether to finish by Newton's method
  double known = std::numeric_limits<double>::quiet_NaN();  // a maximum not to climb again
};

struct Optimum {
  Vector point;
  double value = 0;
  Outcome outcome = Outcome::kStalled;
  Vectors axes;
  Vectors doubtful;  // directions without a smooth peak, in units of each parameter's own width
  double noise = 0;
};

Optimum maximize(Objective& objective, const Box& box, const Vector& start, const Options& options);

// One step of Newton's method, with differences at the given level.
struct NewtonStep {
  Frame here;     // with whitened axes
  Vector pivots;  // as `whiten` gives them
  std::vector<Shape> shapes;
  Vector point;  // no lower than `here`
  double value = 0;
};

NewtonStep newton_step(Objective& objective, Frame frame, double level, double least_curvature);

}  // namespace randcore::optimize
