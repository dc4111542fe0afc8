#include "optimize/maximize.hpp"

#include <algorithm>
#include <cmath>

namespace randcore::optimize {
namespace {

constexpr int kMostRounds = 6;

Frame first_frame(Unbounded& function, const Vectors& guess, double unit) {
  const Vector origin(function.size());
  const Vector sizes = function.natural_sizes(origin);
  Frame frame{origin, 0, Vectors(function.size(), origin), {}};
  frame.value = function.value(frame.point);
  const double width = 1 / std::sqrt(std::max(unit, std::abs(frame.value)));
  for (std::size_t i = 0; i < function.size(); ++i) {
    frame.axes[i][i] = sizes[i] * width;
    if (!guess.empty()) frame.axes[i] = function.to_coordinates(frame.point, guess[i]);
  }
  return frame;
}

// Runs the careful check, and describes the directions that fail it.
Vectors doubtful_directions(Unbounded& function, Frame& frame, Climb& climb, double unit) {
  Frame upright = frame;
  upright.axes = first_frame(function, {}, unit).axes;
  const Scaling scaling = scale_axes(function, upright, climb.level(), 3);
  Vectors failed;
  for (std::size_t i = 0; i < function.size(); ++i) {
    const Shape shape = scaling.shapes[i];
    if (shape == Shape::kFlat || shape == Shape::kWalled) failed.push_back(upright.axes[i]);
  }
  if (failed.empty()) {
    for (const std::size_t i : climb.careful_check()) failed.push_back(frame.axes[i]);
  }
  for (Vector& direction : failed) {
    for (std::size_t i = 0; i < function.size(); ++i) direction[i] /= upright.axes[i][i];
  }
  return failed;
}

}  // namespace

Optimum maximize(Objective& objective, const Box& box, const Vector& start,
                 const Options& options) {
  Precision precision = options.precision;
  Optimum best{.point = start, .value = 0, .axes = {}, .doubtful = {}};
  for (int round = 0; round < kMostRounds; ++round) {
    Unbounded function(objective, box, best.point);
    Frame frame = first_frame(function, round == 0 ? options.axes : Vectors{}, precision.unit);
    if (round > 0 && std::isinf(frame.value)) break;
    const double before = round == 0 ? frame.value : best.value;
    Climb climb(function, frame, precision);
    best.doubtful.clear();
    if (function.size() == 0 || std::isinf(frame.value)) {
      best.outcome = std::isinf(frame.value) ? Outcome::kStalled : Outcome::kMaximum;
      best.value = frame.value;
      break;
    }
    for (int pass = 0; pass < (round == 0 ? 1 : 2); ++pass) {  // Noise falls with the slope.
      const double wide = std::max(precision.unit / 100, 1e-5 * std::abs(frame.value));
      const double least = 1e-16 * precision.unit;
      if (round > 0) precision.noise = std::max(measure_noise(function, frame, wide), least);
      best.outcome = climb.quasi_newton(options.known);
      if (frame.value - before < precision.unit) break;
    }
    if (options.check && best.outcome != Outcome::kKnown) {
      if (round > 0) best.doubtful = doubtful_directions(function, frame, climb, precision.unit);
      const bool passed = round > 0 ? best.doubtful.empty()
                                    : best.outcome == Outcome::kLevel &&
                                          (climb.quick_check() || climb.quick_check());
      best.outcome = passed ? Outcome::kMaximum : Outcome::kStalled;
    }
    best.point = function.parameters(frame.point);
    best.value = frame.value;
    best.noise = precision.noise;
    best.axes.clear();
    for (const Vector& axis : frame.axes) {
      best.axes.push_back(function.to_parameters(frame.point, axis));
    }
    const bool gained = frame.value - before > 1e3 * climb.negligible();
    if (best.outcome != Outcome::kStalled || (round > 0 && !gained)) break;
    if (!std::isnan(options.known)) break;
  }
  return best;
}

NewtonStep newton_step(Objective& objective, Frame frame, double level, double least_curvature) {
  const std::vector<Shape> shapes = scale_axes(objective, frame, level, 3).shapes;
  const Vector slopes = frame.slopes;
  Vectors matrix = curvature(objective, frame, level, false);
  // Across a wall, the step-size search is all there is to go by.
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (!std::isfinite(frame.slopes[i])) frame.slopes[i] = slopes[i];
    for (std::size_t j = 0; j < matrix.size(); ++j) {
      if (!std::isfinite(matrix[i][j])) matrix[i][j] = i == j ? 1 : 0;
    }
  }
  const Vector pivots = whiten(frame, matrix, least_curvature);
  Frame next = frame;
  line_search(objective, next, next.along(next.slopes), dot(next.slopes, next.slopes));
  return {frame, pivots, shapes, next.point, next.value};
}

}  // namespace randcore::optimize
