// The density that the chains sample: the user's function of free coordinates, with the Jacobian.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <utility>
#include <vector>

#include "model/function.hpp"
#include "model/transform.hpp"

namespace randcore::sampling {

// The log density has failed, at a point on the user's scale that a chain might have visited.
struct BadValue : std::exception {
  explicit BadValue(std::vector<double> where) : point(std::move(where)) {}

  std::vector<double> point;
};

class Target {
 public:
  // The function is never called outside the closed box from `low` to `high`, if there is one.
  // If `strict`, no failure is excused.
  Target(model::Function& log_density, model::Transform transform, std::vector<double> low,
         std::vector<double> high, bool strict);

  [[nodiscard]] std::size_t dimension() const { return transform_.free_dimension(); }

  // Gives -inf out of bounds and where a coordinate is not finite, and NaN where the function fails
  // or gives +inf. Returns whether it did so anywhere. `gradients` may be empty.
  bool evaluate(std::span<const double> points, std::span<double> values,
                std::span<double> gradients = {});

  // Throws BadValue unless the density becomes negligible on the way from a chain's `point` to one
  // where it has `failed`. Then the chain would not have gone there anyway.
  void excuse(std::span<const double> point, double log_density, std::span<const double> failed);

  // `rows` starts with `count` rows of free coordinates, and is filled with the user's.
  void constrain(std::span<double> rows, std::size_t count) const;

 private:
  // Fills admitted_ with the points that are within bounds, on the user's scale, and counts them.
  std::size_t admit(std::span<const double> points, std::span<double> log_jacobians);
  [[nodiscard]] bool in_box(const double* point) const;

  model::Function& log_density_;
  model::Transform transform_;
  std::vector<double> low_;
  std::vector<double> high_;
  bool strict_;
  std::uint64_t failures_ = 0;
  std::vector<double> admitted_;
  std::vector<double> intact_;  // a copy of those, which the function may overwrite
  std::vector<double> results_;
  std::vector<double> slopes_;
};

}  // namespace randcore::sampling
