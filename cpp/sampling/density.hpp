// The user's function, as the samplers see it: many points in, one value a point out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "model/function.hpp"

namespace randcore::sampling {

using model::Function;

// A log density has returned NaN or +inf.
struct BadValue : std::exception {
  BadValue(std::span<const double> where, double what)
      : point(where.begin(), where.end()), value(what) {}

  std::vector<double> point;
  double value;
};

// A log density on a box, which is never called outside it.
//
// With `unfold`, the box is stretched over all of space and the Jacobian is added: a coordinate u
// stands for low + e^u, high - e^u, or low + (high - low) / (1 + e^-u).
class Target {
 public:
  Target(Function& log_density, std::span<const double> low, std::span<const double> high,
         bool unfold);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }

  // Gives -inf outside the box and where a coordinate is not finite. NaN and +inf throw BadValue,
  // or count as -inf when `forgiving`.
  void evaluate(std::span<const double> points, std::span<double> values, bool forgiving = false);

  // Turns rows of unfolded coordinates into the user's, in place, and back.
  void fold(std::span<double> points) const;
  void unfold(std::span<double> points) const;

 private:
  struct Bound {
    std::size_t coordinate;
    double low;
    double high;

    // Replaces u by x, and returns ln |dx/du| up to a constant.
    double fold(double& value) const;
    [[nodiscard]] double unfold(double value) const;
  };

  // Folds one point, and returns its log Jacobian, or -inf if it is outside the box.
  [[nodiscard]] double admit(std::span<double> point) const;

  Function& log_density_;
  std::size_t dimension_;
  bool unfolded_;
  std::vector<Bound> bounds_;
  std::vector<double> admitted_;
  std::vector<double> results_;
};

}  // namespace randcore::sampling
