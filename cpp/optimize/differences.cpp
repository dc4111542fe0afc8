#include "optimize/differences.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "jobs/checkpoint.hpp"

namespace randcore::optimize {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The search along one axis, in multiples of the step that unit curvature would call for.
struct StepSearch {
  static constexpr int kMostTries = 40;

  double length = 1;
  double too_short = 0;
  double too_long = kInfinity;
  double slope = 0;  // the first difference at `length`
  double bend = 0;   // minus the second difference
  bool walled = false;
  int tries = 0;

  // Takes the changes one step ahead and one behind, and tells whether the search is over.
  bool settles(double ahead, double behind, double level, double slack) {
    walled = std::isinf(ahead) || std::isinf(behind);
    // Where the function ends on one side, the change on the other stands in for the bend.
    slope = !walled ? (ahead - behind) / 2 : std::isinf(behind) ? ahead : -behind;
    bend = walled ? std::abs(slope) : -(ahead + behind);
    const double ratio = std::abs(bend) / level;
    if (ratio > 1 / slack && ratio < slack) return true;
    (ratio < 1 ? too_short : too_long) = length;
    if (too_long < 2 * too_short || ++tries == kMostTries) return true;
    const double guess = length * std::clamp(1 / std::sqrt(ratio), 1e-3, 30.0);
    length = too_short > 0 && too_long < kInfinity ? std::sqrt(too_short * too_long) : guess;
    return false;
  }

  [[nodiscard]] Shape shape() const {
    if (walled) return Shape::kWalled;
    if (tries == kMostTries || bend == 0) return Shape::kFlat;
    return bend > 0 ? Shape::kConcave : Shape::kConvex;
  }
};

// The points one step ahead and one behind on each axis.
Vectors stencil(const Frame& frame, double step) {
  Vectors points;
  for (const Vector& axis : frame.axes) {
    points.push_back(moved(frame.point, step, axis));
    points.push_back(moved(frame.point, -step, axis));
  }
  return points;
}

Vectors curvature_from_gradients(Objective& objective, const Frame& frame, double step) {
  const std::size_t size = frame.axes.size();
  const Vectors gradients = objective.gradients(stencil(frame, step));
  Vectors matrix(size, Vector(size));
  for (std::size_t i = 0; i < size; ++i) {
    jobs::checkpoint();
    const Vector change = moved(gradients[2 * i + 1], -1, gradients[2 * i]);
    for (std::size_t j = 0; j < size; ++j) {
      const double half = dot(change, frame.axes[j]) / (4 * step);
      matrix[i][j] += half;
      matrix[j][i] += half;
    }
  }
  return matrix;
}

Vectors curvature_from_values(Objective& objective, Frame& frame, double step) {
  constexpr std::size_t kBatch = 4096;
  const std::size_t size = frame.axes.size();
  const auto bend = [&](const Vector& values, std::size_t pair) {
    return ((frame.value - values[2 * pair]) + (frame.value - values[2 * pair + 1])) / step / step;
  };
  const Vectors sides = stencil(frame, step);
  const Vector at_sides = objective.values(sides);
  Vectors matrix(size, Vector(size));
  Vectors corners;
  for (std::size_t i = 0, first = 1; i < size; ++i) {
    frame.slopes[i] = (at_sides[2 * i] - at_sides[2 * i + 1]) / (2 * step);
    matrix[i][i] = bend(at_sides, i);
    for (std::size_t j = 0; j < i; ++j) {
      corners.push_back(moved(sides[2 * i], step, frame.axes[j]));
      corners.push_back(moved(sides[2 * i + 1], -step, frame.axes[j]));
    }
    if (corners.empty() || (corners.size() < kBatch && i + 1 < size)) continue;
    const Vector values = objective.values(corners);
    for (std::size_t pair = 0; first <= i; ++first) {
      for (std::size_t j = 0; j < first; ++j) {
        const double both = bend(values, pair++) - matrix[first][first] - matrix[j][j];
        matrix[first][j] = matrix[j][first] = both / 2;
      }
    }
    corners.clear();
  }
  return matrix;
}

}  // namespace

Vector Frame::along(const Vector& weights) const {
  Vector direction(point.size());
  for (std::size_t i = 0; i < axes.size(); ++i) add_to(direction, weights[i], axes[i]);
  return direction;
}

Scaling scale_axes(Objective& objective, Frame& frame, double level, double slack) {
  const std::size_t size = frame.axes.size();
  const double step = std::sqrt(level);
  std::vector<StepSearch> searches(size);
  std::vector<std::size_t> open(size);
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    Vectors points;
    for (const std::size_t i : open) {
      points.push_back(moved(frame.point, step * searches[i].length, frame.axes[i]));
      points.push_back(moved(frame.point, -step * searches[i].length, frame.axes[i]));
    }
    const Vector values = objective.values(points);
    std::vector<std::size_t> still_open;
    for (std::size_t n = 0; n < open.size(); ++n) {
      const double ahead = values[2 * n] - frame.value;
      const double behind = values[2 * n + 1] - frame.value;
      if (!searches[open[n]].settles(ahead, behind, level, slack)) still_open.push_back(open[n]);
    }
    open = still_open;
  }
  Scaling scaling;
  frame.slopes.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    const StepSearch& search = searches[i];
    const bool measured = std::isfinite(search.bend) && (search.bend != 0 || search.slope != 0);
    const double root = std::sqrt(std::max(std::abs(search.bend), level / slack));
    scaling.factors.push_back(measured ? step * search.length / root : 1);
    scaling.shapes.push_back(search.shape());
    scale(frame.axes[i], scaling.factors[i]);
    frame.slopes[i] = measured ? search.slope / root : 0;
  }
  return scaling;
}

void update_slopes(Objective& objective, Frame& frame, double level) {
  const std::size_t size = frame.axes.size();
  frame.slopes.resize(size);
  if (objective.has_gradient()) {
    const Vector gradient = objective.gradients({frame.point})[0];
    for (std::size_t i = 0; i < size; ++i) frame.slopes[i] = dot(gradient, frame.axes[i]);
    return;
  }
  const double step = std::sqrt(level);
  Vectors points;
  for (const Vector& axis : frame.axes) points.push_back(moved(frame.point, step, axis));
  const Vector values = objective.values(points);
  for (std::size_t i = 0; i < size; ++i) {
    frame.slopes[i] = (values[i] - frame.value) / step + step / 2;  // Unit curvature took step / 2.
  }
}

Vectors curvature(Objective& objective, Frame& frame, double level, bool extrapolate) {
  frame.slopes.resize(frame.axes.size());
  if (objective.has_gradient()) update_slopes(objective, frame, level);
  const auto at = [&](double step) {
    return objective.has_gradient() ? curvature_from_gradients(objective, frame, step)
                                    : curvature_from_values(objective, frame, step);
  };
  Vectors wide = at(std::sqrt(level) * (extrapolate ? 2 : 1));
  if (!extrapolate) return wide;
  const Vector wide_slopes = frame.slopes;
  Vectors close = at(std::sqrt(level));
  const auto improve = [](Vector& near, const Vector& far) {
    add_to(near, 1.0 / 3, moved(near, -1, far));
  };
  improve(frame.slopes, wide_slopes);
  for (std::size_t i = 0; i < close.size(); ++i) improve(close[i], wide[i]);
  return close;
}

Vector whiten(Frame& frame, Vectors curvatures, double least) {
  Vector pivots(frame.axes.size());
  std::vector<std::size_t> rest(pivots.size());
  std::iota(rest.begin(), rest.end(), 0);
  while (!rest.empty()) {
    jobs::checkpoint();
    const auto largest =
        std::ranges::max_element(rest, {}, [&](std::size_t i) { return curvatures[i][i]; });
    const std::size_t p = *largest;
    rest.erase(largest);
    const Vector& row = curvatures[p];
    pivots[p] = row[p];
    // Only on a saddle can an entry exceed the pivot, and would then blow the other axes up.
    double size = std::max(std::abs(row[p]), least);
    for (const std::size_t i : rest) size = std::max(size, std::abs(row[i]));
    for (const std::size_t i : rest) {
      const double share = -row[i] / std::copysign(size, row[p]);
      add_to(frame.axes[i], share, frame.axes[p]);
      frame.slopes[i] += share * frame.slopes[p];
      add_to(curvatures[i], share, row);
    }
    scale(frame.axes[p], 1 / std::sqrt(size));
    frame.slopes[p] /= std::sqrt(size);
  }
  return pivots;
}

double measure_noise(Objective& objective, Frame frame, double level) {
  constexpr std::size_t kPoints = 12;
  constexpr std::size_t kOrder = 6;
  constexpr double kGain = 924;  // the variance of a sixth difference: 12 choose 6
  scale_axes(objective, frame, level, 3);
  double noise = 0;
  for (const Vector& axis : frame.axes) {
    // A kink looks like noise, but is seldom on both sides.
    double quieter = kInfinity;
    for (const double step : {std::sqrt(level), -std::sqrt(level)}) {
      Vectors points;
      for (std::size_t n = 0; n < kPoints; ++n) {
        points.push_back(moved(frame.point, step * (1 + static_cast<double>(n) / kPoints), axis));
      }
      Vector values = objective.values(points);
      for (std::size_t order = 0; order < kOrder; ++order) {
        std::adjacent_difference(values.begin(), values.end(), values.begin());
        values.erase(values.begin());
      }
      quieter = std::min(quieter, std::sqrt(dot(values, values) / kGain / (kPoints - kOrder)));
    }
    if (quieter < kInfinity) noise = std::max(noise, quieter);
  }
  return noise;
}

}  // namespace randcore::optimize
