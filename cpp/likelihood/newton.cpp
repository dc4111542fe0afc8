#include "likelihood/newton.hpp"

#include <algorithm>
#include <cmath>

#include "likelihood/solver.hpp"

namespace randcore::likelihood {
namespace {

constexpr int kMaxEvaluations = 150;

// The Newton decrement, for each observation, is about the squared relative error. One more step
// follows convergence, and squares that error again.
constexpr double kConverged = 1e-13;
constexpr double kStalled = 1e-7;  // enough once rounding has stopped all progress
constexpr double kRounding = 1e-12;

}  // namespace

Local Problem::local(const Vector& values, std::span<const double> derivatives) const {
  Local at{.held = fixed};
  std::size_t next = 1 + size;
  for (std::size_t i = 0; i < size; ++i) {
    const double along = stretch(values, i);
    at.gradient[i] = derivatives[1 + i] * along;
    for (std::size_t j = i; j < size; ++j) {
      at.information[i][j] = at.information[j][i] =
          -derivatives[next++] * along * stretch(values, j);
    }
    at.held[i] =
        at.held[i] || (on_boundary(values, i) && at.gradient[i] <= kNegligible * observations);
  }
  at.curvature = at.information;
  for (std::size_t i = 0; i < size; ++i) at.curvature[i][i] -= logarithmic(i) ? at.gradient[i] : 0;
  return at;
}

Vector Problem::moved(Vector values, const Vector& step) const {
  for (std::size_t i = 0; i < size; ++i) {
    if (fixed[i]) continue;
    values[i] += logarithmic(i) ? stretch(values, i) * std::expm1(step[i]) : step[i];
    if (values[i] <= kNegligible * offsets[i]) values[i] = 0;
  }
  return values;
}

Newton::Newton(const Problem& problem) : problem_(problem), trial_(problem.start) {
  best_.values.fill(kNaN);
  best_.errors.fill(kNaN);
  done_ = std::ranges::any_of(trial_, [](double value) { return std::isnan(value); });
}

void Newton::advance(std::span<const double> derivatives) {
  const bool first = evaluations_++ == 0;
  const double slack = kRounding * (std::abs(best_.log_likelihood) + problem_.observations);
  const bool finite = std::ranges::all_of(derivatives, [](double x) { return std::isfinite(x); });
  if (finite && (first || derivatives[0] >= best_.log_likelihood - slack)) {
    best_.values = trial_;
    best_.log_likelihood = derivatives[0];
    choose_step(derivatives);
  } else if (first) {
    done_ = true;
  } else {
    for (double& part : step_) part /= 4;
    trial_ = problem_.moved(best_.values, step_);
  }
  done_ = done_ || evaluations_ == kMaxEvaluations;
}

void Newton::choose_step(std::span<const double> derivatives) {
  const std::size_t size = problem_.size;
  auto [gradient, information, curvature, held] = problem_.local(best_.values, derivatives);
  const Solver solver(curvature, size, held);
  const bool concave = solver.positive_definite();
  step_ = concave ? solver.solve(gradient) : damped_step(curvature, gradient, size, held);
  double decrement = 0;
  double longest = 0;
  for (std::size_t i = 0; i < size; ++i) {
    decrement += step_[i] * gradient[i] / problem_.observations;
    if (problem_.logarithmic(i)) longest = std::max(longest, std::abs(step_[i]));
  }
  const bool stalled = decrement < kStalled && decrement > last_decrement_ / 2;
  last_decrement_ = decrement;
  // A small gain from a long step is an asymptote, not a maximum.
  if (concave && longest < 1e-3 && (decrement < kConverged || stalled)) {
    best_.log_likelihood += stalled ? 0 : decrement * problem_.observations / 2;
    finish(information, held);
    return;
  }
  for (std::size_t i = 0; i < size; ++i) {
    if (!problem_.on_boundary(best_.values, i) || step_[i] >= 0) continue;
    held[i] = true;
    step_ = damped_step(curvature, gradient, size, held);
  }
  limit_step();
  trial_ = problem_.moved(best_.values, step_);
}

// Shortens the step to the longest allowed, or so that it ends on the first boundary in its way.
void Newton::limit_step() {
  double fraction = 1;
  for (std::size_t i = 0; i < problem_.size; ++i) {
    if (!problem_.logarithmic(i) || step_[i] == 0) continue;
    double room = kLongestStep;
    if (step_[i] < 0 && problem_.offsets[i] > 0) {
      room = std::min(room, std::log1p(best_.values[i] / problem_.offsets[i]));
    }
    fraction = std::min(fraction, room / std::abs(step_[i]));
  }
  for (double& part : step_) part *= fraction;
}

void Newton::finish(const Matrix& information, Flags held) {
  const std::size_t size = problem_.size;
  trial_ = problem_.moved(best_.values, step_);
  for (std::size_t i = 0; i < size; ++i)
    held[i] = held[i] || (problem_.logarithmic(i) && trial_[i] == 0);
  const Solver solver(information, size, held);
  Matrix covariance{};
  Vector errors{};
  for (std::size_t i = 0; i < size; ++i) {
    covariance[i][i] = 1;
    covariance[i] = solver.solve(covariance[i]);
    errors[i] = std::sqrt(covariance[i][i]);
    best_.errors[i] =
        held[i] && !problem_.fixed[i] ? kNaN : errors[i] * problem_.stretch(best_.values, i);
    for (std::size_t j = 0; j < i; ++j) {
      best_.correlations[j][i] = held[i] || held[j] ? 0 : covariance[i][j] / errors[i] / errors[j];
    }
  }
  best_.values = trial_;
  best_.converged = solver.positive_definite();
  done_ = true;
}

}  // namespace randcore::likelihood
