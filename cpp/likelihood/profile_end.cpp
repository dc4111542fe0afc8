#include "likelihood/profile_end.hpp"

#include <algorithm>

#include "likelihood/solver.hpp"

namespace randcore::likelihood {

ProfileEnd::ProfileEnd(const Problem& problem, std::size_t position, double root)
    : problem_(problem),
      position_(position),
      root_(root),
      trial_(problem.start),
      done_(std::ranges::any_of(trial_, [](double value) { return std::isnan(value); })) {}

void ProfileEnd::advance(std::span<const double> derivatives) {
  constexpr int kMostEvaluations = 25;
  const std::size_t size = problem_.size;
  if (evaluations_++ == 0) target_ = derivatives[0] - root_ * root_ / 2;
  auto [gradient, information, curvature, held] = problem_.local(trial_, derivatives);
  held[position_] = true;

  // The other parameters are best at `settle - t * follow` when this one has moved by t.
  const Solver solver(curvature, size, held);
  const bool concave = solver.positive_definite();
  const Vector settle =
      concave ? solver.solve(gradient) : damped_step(curvature, gradient, size, held);
  const Vector follow = concave ? solver.solve(curvature[position_]) : Vector{};
  double gain = 0;
  double slope = gradient[position_];
  double bend = curvature[position_][position_];
  for (std::size_t i = 0; i < size; ++i) {
    gain += gradient[i] * settle[i] / 2;
    slope -= gradient[i] * follow[i];
    bend -= curvature[position_][i] * follow[i];
  }

  // Outwards by t, the profile is above its target by excess - fall t - bend t^2 / 2.
  const double outwards = std::copysign(1.0, root_);
  const double excess = derivatives[0] + gain - target_;
  const double fall = -outwards * slope;
  const double below = fall + std::sqrt(std::max(fall * fall + 2 * bend * excess, 0.0));
  double change = outwards * (below > 0 ? 2 * excess / below : std::copysign(kLongestStep, excess));
  if (problem_.logarithmic(position_)) {
    const double offset = problem_.offsets[position_];
    const double room = offset > 0 ? std::log1p(trial_[position_] / offset) : kLongestStep;
    change = std::clamp(change, -std::min(room, kLongestStep), kLongestStep);
  }
  Vector step{};
  for (std::size_t i = 0; i < size; ++i) {
    step[i] = i == position_ ? change : settle[i] - change * follow[i];
    if (problem_.logarithmic(i)) step[i] = std::clamp(step[i], -kLongestStep, kLongestStep);
  }
  const bool at_end = root_ < 0 && excess > 0 && problem_.on_boundary(trial_, position_);
  const bool close = concave && gain < 1e-6 && std::abs(excess) < 1e-3;
  trial_ = problem_.moved(trial_, step);
  if (at_end || close) end_ = trial_[position_];
  done_ = at_end || close || !std::isfinite(excess) || evaluations_ == kMostEvaluations;
}

}  // namespace randcore::likelihood
