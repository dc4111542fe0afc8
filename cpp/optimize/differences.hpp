// Numerical derivatives, taken along axes that are fitted to the function.
//
// The axes are kept conjugate and of unit curvature, so that near a maximum the function is
// -|z|^2 / 2 at point + z @ axes, and axes' axes is the covariance. Neither the parameters' scales
// nor their correlations then matter. A step along an axis is chosen by its `level`: the second
// difference that it should give, which must stand well above the function's rounding noise.
#pragma once

#include "optimize/objective.hpp"

namespace randcore::optimize {

struct Frame {
  Vector point;
  double value = 0;
  Vectors axes;
  Vector slopes;  // the derivative along each axis

  // The sum of the axes, each times its weight.
  [[nodiscard]] Vector along(const Vector& weights) const;
};

enum class Shape { kConcave, kConvex, kFlat, kWalled };

struct Scaling {
  Vector factors;  // by which each axis was stretched
  std::vector<Shape> shapes;
};

// The step-size search. Finds for each axis a step whose second difference is within a factor of
// `slack` of `level`, scales the axis to unit curvature, and sets its slope. An axis along which
// nothing changes, or that is walled in by undefined values, keeps its length. Takes 2 values an
// axis if the axes were about right.
Scaling scale_axes(Objective& objective, Frame& frame, double level, double slack);

// Sets the slopes, from the gradient or else from one value an axis. The axes must be about right.
void update_slopes(Objective& objective, Frame& frame, double level);

// Sets the slopes and returns minus the Hessian, by central differences: k (k + 1) values, or 2 k
// gradients. Richardson's extrapolation doubles that, and removes the error of a curved ridge.
Vectors curvature(Objective& objective, Frame& frame, double level, bool extrapolate);

// Makes the axes conjugate and of unit curvature, by Cholesky's method with pivoting. Returns the
// curvature that each had once conjugate, which counts as its absolute value and at least `least`.
Vector whiten(Frame& frame, Vectors curvatures, double least);

// Estimates the standard deviation of the rounding error in a value from sixth differences (More
// and Wild 2011), over the steps along each axis at which the function falls by `level`.
double measure_noise(Objective& objective, Frame frame, double level);

}  // namespace randcore::optimize
