// Coordinates without bounds, in which a maximum on a bound is an ordinary, smooth one.
//
// A parameter with one bound lies sinh(u)^2 units from it, which is like a logarithm far from the
// bound. One with two bounds is sin(u)^2 of the way between them, as in MINUIT. Coordinates count
// from a given point, near which no digits are lost however far away the bounds are.
#pragma once

#include "optimize/objective.hpp"

namespace randcore::optimize {

// A parameter whose two bounds are equal is held there, and has no coordinate.
struct Box {
  Vector low;
  Vector high;
};

class Unbounded final : public Objective {
 public:
  Unbounded(Objective& objective, const Box& box, const Vector& centre);

  Vector values(const Vectors& points) override { return objective_.values(parameters(points)); }
  [[nodiscard]] bool has_gradient() const override { return objective_.has_gradient(); }
  Vectors gradients(const Vectors& points) override;

  [[nodiscard]] std::size_t size() const { return coordinates_.size(); }
  [[nodiscard]] Vector parameters(const Vector& point) const;

  // A direction at `point`, turned from coordinates into parameters, or back.
  [[nodiscard]] Vector to_parameters(const Vector& point, const Vector& direction) const;
  [[nodiscard]] Vector to_coordinates(const Vector& point, const Vector& direction) const;

  // For each coordinate, a change that alters its parameter by about its own size.
  [[nodiscard]] Vector natural_sizes(const Vector& point) const;

 private:
  enum class Kind { kFree, kOneBound, kTwoBounds };

  struct Coordinate {
    std::size_t position;
    Kind kind;
    double bound;   // the nearer one
    double unit;    // signed, to point away from it
    double origin;  // u at the centre
  };

  [[nodiscard]] Vectors parameters(const Vectors& points) const;
  static double derivative(const Coordinate& coordinate, double change);

  Objective& objective_;
  const Box& box_;
  Vector centre_;
  std::vector<Coordinate> coordinates_;
};

}  // namespace randcore::optimize
