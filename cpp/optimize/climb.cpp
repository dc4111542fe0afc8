#include "optimize/climb.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace randcore::optimize {
namespace {

constexpr int kMostNewtonSteps = 10;
constexpr double kLeastCurvature = 1e-6;

// The BFGS update of the axes, for a step over which the slopes fell by `fall`.
void update_axes(Frame& frame, const Vector& step, const Vector& fall) {
  const double bend = dot(step, fall);
  const double square = dot(step, step);
  if (!(bend > 1e-8 * square)) return;
  const Vector direction = frame.along(step);
  const double slope = dot(step, frame.slopes);
  for (std::size_t i = 0; i < step.size(); ++i) {
    const double share = step[i] / std::sqrt(square) / std::sqrt(bend) - fall[i] / bend;
    add_to(frame.axes[i], share, direction);
    frame.slopes[i] += share * slope;
  }
}

bool finite(const Vector& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

double line_search(Objective& objective, Frame& frame, const Vector& direction, double slope,
                   double length) {
  double best = 0;
  double best_value = frame.value;
  double too_far = std::numeric_limits<double>::infinity();
  for (int tries = 0; tries < 30; ++tries) {
    const double value = objective.value(moved(frame.point, length, direction));
    const double kept = (value - frame.value) / (length * slope);
    const bool accepted = kept > 0.1 && value > best_value;
    if (accepted) {
      best = length;
      best_value = value;
    } else if (best > 0 || length * slope < 1e-14 * std::abs(frame.value)) {
      break;
    } else {
      too_far = length;
    }
    // A parabola with this slope and value has its top at `factor` times the length.
    const double factor = std::clamp(kept < 1 ? 0.5 / (1 - kept) : 4, 0.1, 4.0);
    if (accepted && (std::abs(factor - 1) < 0.2 || length * factor >= too_far)) break;
    length *= factor;
  }
  if (best > 0) add_to(frame.point, best, direction);
  frame.value = best_value;
  return best;
}

double Climb::noise() const {
  return std::max(precision_.noise, 2e-16 * std::max(std::abs(frame_.value), precision_.unit));
}

// Balances the rounding error of a second difference against its truncation error. Noise that
// has been measured needs less of a margin, and short steps suit a curved ridge.
double Climb::level() const {
  const double balanced = 10 * std::sqrt(noise()) * std::sqrt(precision_.unit);
  const double most = precision_.noise > 0 ? 1e4 * noise() : balanced;
  return std::max(std::min({balanced, most, precision_.unit / 10}), 200 * noise());
}

// The climb needs only a digit or two of the curvature.
double Climb::climbing_level() const {
  return std::max(1e-10 * std::max(std::abs(frame_.value), precision_.unit), 200 * noise());
}

double Climb::negligible() const { return 1e-9 * precision_.unit + 10 * noise(); }

Scaling Climb::rescale() {
  const double slack = std::clamp(climbing_level() / (50 * noise()), 3.0, 1e3);
  return scale_axes(objective_, frame_, climbing_level(), slack);
}

Outcome Climb::quasi_newton(double known) {
  rescale();
  const std::size_t size = frame_.axes.size();
  const std::size_t stage = 10 + 2 * size;
  double stage_start = frame_.value;
  std::size_t since_rescaling = 0;
  for (std::size_t steps = 0; steps < 10'000 + 100 * size; ++steps) {
    const double slope = dot(frame_.slopes, frame_.slopes);
    if (slope < 2e-10 * precision_.unit + 20 * noise()) return Outcome::kLevel;
    if (slope + 20 * std::abs(frame_.value + slope / 2 - known) < precision_.unit / 10) {
      return Outcome::kKnown;
    }
    if (steps % stage == stage - 1) {
      if (known - frame_.value > 10 * (frame_.value - stage_start)) return Outcome::kStalled;
      stage_start = frame_.value;
    }
    Vector before = frame_.slopes;
    const Vector direction = frame_.along(before);
    const double length =
        line_search(objective_, frame_, direction, slope, first_length(direction));
    if (length == 0) {
      if (slope < 1e4 * negligible()) return Outcome::kLevel;
      if (since_rescaling == 0) return Outcome::kStalled;
      rescale();
      since_rescaling = 0;
      continue;
    }
    Vector step = before;
    scale(step, length);
    // While the axes predict the steps well, they need no measuring.
    const bool trusted =
        (length > 0.4 && length < 2.5) || (objective_.has_gradient() && since_rescaling < size);
    if (trusted) update_slopes(objective_, frame_, std::max(climbing_level() / 100, 200 * noise()));
    ++since_rescaling;
    if (!trusted || !finite(frame_.slopes)) {
      const Vector factors = rescale().factors;
      since_rescaling = 0;
      for (std::size_t i = 0; i < size; ++i) {
        step[i] /= factors[i];
        before[i] *= factors[i];
      }
    }
    update_axes(frame_, step, moved(before, -1, frame_.slopes));
  }
  return Outcome::kStalled;
}

bool Climb::quick_check() {
  const Vectors matrix = curvature(objective_, frame_, level(), false);
  if (!std::ranges::all_of(matrix, finite)) return false;
  if (std::ranges::min(whiten(frame_, matrix, kLeastCurvature)) < kLeastCurvature) return false;
  if (!step_is_small()) return false;
  Frame again = frame_;
  const Scaling scaling = scale_axes(objective_, again, 4 * level(), 3);
  const double tolerance = 1e-4 + 10 * noise() / level();
  const auto agrees = [&](double factor) { return std::abs(factor - 1) < tolerance; };
  if (std::ranges::count(scaling.shapes, Shape::kConcave) < std::ssize(scaling.shapes) ||
      !std::ranges::all_of(scaling.factors, agrees)) {
    return false;
  }
  frame_ = std::move(again);
  return true;
}

std::vector<std::size_t> Climb::careful_check() {
  rescale();
  const std::size_t size = frame_.axes.size();
  std::vector<std::size_t> doubtful;
  for (int steps = 0; steps < kMostNewtonSteps; ++steps) {
    const double spacing = level() * (steps % 2 == 0 ? 1 : 3);
    const Vectors matrix = curvature(objective_, frame_, spacing, true);
    const double tolerance = 0.01 + 30 * noise() / level();
    std::vector<std::size_t> undefined;
    doubtful.clear();
    for (std::size_t i = 0; i < size; ++i) {
      Vector excess = matrix[i];
      excess[i] -= 1;
      if (!std::isfinite(excess[i])) undefined.push_back(i);
      if (!std::ranges::all_of(excess, [&](double x) { return std::abs(x) < tolerance; })) {
        doubtful.push_back(i);
      }
    }
    if (!std::ranges::all_of(matrix, finite)) return undefined.empty() ? doubtful : undefined;
    const Vector pivots = whiten(frame_, matrix, kLeastCurvature);
    for (std::size_t i = 0; i < size; ++i) {  // A saddle is left even where it has no slope.
      const double push = pivots[i] < -0.1 ? std::sqrt(level()) : 0;
      frame_.slopes[i] += std::copysign(push, frame_.slopes[i]);
    }
    if (step_is_small() && doubtful.empty() && steps > 0) return {};
  }
  if (doubtful.empty()) {
    const auto steepest =
        std::ranges::max_element(frame_.slopes, {}, [](double x) { return x * x; });
    doubtful.push_back(static_cast<std::size_t>(steepest - frame_.slopes.begin()));
  }
  return doubtful;
}

// A long step is approached from short ones, so that it stops at the first peak on its way.
double Climb::first_length(const Vector& direction) const {
  const Vector sizes = objective_.natural_sizes(frame_.point);
  double length = 1;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    length = std::min(length, sizes[i] / std::abs(direction[i]));
  }
  return length;
}

// Takes Newton's step. A small one is trusted, as its gain may be lost in the noise.
bool Climb::step_is_small() {
  const double slope = dot(frame_.slopes, frame_.slopes);
  const Vector direction = frame_.along(frame_.slopes);
  if (!(slope < 1e-6 * precision_.unit + 20 * noise())) {
    line_search(objective_, frame_, direction, slope);
    return false;
  }
  const Vector trial = moved(frame_.point, 1, direction);
  const double value = objective_.value(trial);
  if (value < frame_.value - negligible()) return false;
  frame_.point = trial;
  frame_.value = value;
  return true;
}

}  // namespace randcore::optimize
