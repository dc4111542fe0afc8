#include "likelihood/newton.hpp"

#include <algorithm>
#include <cmath>

namespace randcore::likelihood {
namespace {

constexpr int kMaxEvaluations = 150;
constexpr double kLongestStep = 2;  // in the logarithm of a parameter

// The Newton decrement, for each observation, is about the squared relative error. One more step
// follows convergence, and squares that error again.
constexpr double kConverged = 1e-13;
constexpr double kStalled = 1e-7;  // enough once rounding has stopped all progress
constexpr double kRounding = 1e-12;
constexpr double kNegligible = 1e-10;

// Solves linear systems in the rows and columns that are not held, by an L D L' factorisation.
class Solver {
 public:
  // `damping` times the size of each diagonal entry is added to it.
  Solver(const Matrix& matrix, std::size_t size, const Flags& held, double damping = 0)
      : size_(size), held_(held) {
    for (std::size_t i = 0; i < size_; ++i) {
      if (held_[i]) continue;
      double pivot = matrix[i][i] + damping * std::abs(matrix[i][i]);
      for (std::size_t j = 0; j < i; ++j) {
        if (held_[j]) continue;
        double entry = matrix[i][j];
        for (std::size_t k = 0; k < j; ++k) entry -= lower_[i][k] * lower_[j][k] * pivots_[k];
        lower_[i][j] = entry / pivots_[j];
        pivot -= lower_[i][j] * entry;
      }
      pivots_[i] = pivot;
      positive_ = positive_ && pivot > 0;
    }
  }

  [[nodiscard]] bool positive_definite() const { return positive_; }

  [[nodiscard]] Vector solve(Vector x) const {
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < i; ++j) x[i] -= lower_[i][j] * x[j];
    }
    for (std::size_t i = size_; i-- > 0;) {
      x[i] = held_[i] ? 0 : x[i] / pivots_[i];
      for (std::size_t j = i + 1; j < size_; ++j) x[i] -= lower_[j][i] * x[j];
    }
    return x;
  }

 private:
  std::size_t size_;
  Flags held_;
  Matrix lower_{};
  Vector pivots_{};
  bool positive_ = true;
};

// The Newton step, with about the least damping that makes it point uphill.
Vector damped_step(const Matrix& curvature, const Vector& gradient, std::size_t size,
                   const Flags& held) {
  for (const double damping : {1e-3, 1e-2, 1e-1, 0.5, 2.0, 8.0, 1e2, 1e4, 1e8, 1e16}) {
    if (Solver(curvature, size, held, damping).positive_definite()) {
      return Solver(curvature, size, held, 2 * damping).solve(gradient);
    }
  }
  return gradient;
}

}  // namespace

Newton::Newton(const Problem& problem) : problem_(problem), trial_(problem.start) {
  best_.values.fill(kNaN);
  best_.errors.fill(kNaN);
  done_ = std::ranges::any_of(trial_, [](double value) { return std::isnan(value); });
}

bool Newton::logarithmic(std::size_t i) const { return !std::isnan(problem_.offsets[i]); }

bool Newton::on_boundary(std::size_t i) const {
  return best_.values[i] <= kNegligible * problem_.offsets[i];
}

// The derivative of a parameter with respect to the coordinate that it moves in.
double Newton::stretch(std::size_t i) const {
  return logarithmic(i) ? best_.values[i] + problem_.offsets[i] : 1;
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
    set_trial();
  }
  done_ = done_ || evaluations_ == kMaxEvaluations;
}

void Newton::choose_step(std::span<const double> derivatives) {
  const std::size_t size = problem_.size;
  Vector gradient{};
  Matrix information{};
  Flags held = problem_.fixed;
  std::size_t next = 1 + size;
  for (std::size_t i = 0; i < size; ++i) {
    gradient[i] = derivatives[1 + i] * stretch(i);
    for (std::size_t j = i; j < size; ++j) {
      information[i][j] = information[j][i] = -derivatives[next++] * stretch(i) * stretch(j);
    }
    held[i] = held[i] || (on_boundary(i) && gradient[i] <= kNegligible * problem_.observations);
  }
  Matrix curvature = information;
  for (std::size_t i = 0; i < size; ++i) curvature[i][i] -= logarithmic(i) ? gradient[i] : 0;

  const Solver solver(curvature, size, held);
  const bool concave = solver.positive_definite();
  step_ = concave ? solver.solve(gradient) : damped_step(curvature, gradient, size, held);
  double decrement = 0;
  double longest = 0;
  for (std::size_t i = 0; i < size; ++i) {
    decrement += step_[i] * gradient[i] / problem_.observations;
    if (logarithmic(i)) longest = std::max(longest, std::abs(step_[i]));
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
    if (!on_boundary(i) || step_[i] >= 0) continue;
    held[i] = true;
    step_ = damped_step(curvature, gradient, size, held);
  }
  limit_step();
  set_trial();
}

// Shortens the step to the longest allowed, or so that it ends on the first boundary in its way.
void Newton::limit_step() {
  double fraction = 1;
  for (std::size_t i = 0; i < problem_.size; ++i) {
    if (!logarithmic(i) || step_[i] == 0) continue;
    double room = kLongestStep;
    if (step_[i] < 0 && problem_.offsets[i] > 0) {
      room = std::min(room, std::log1p(best_.values[i] / problem_.offsets[i]));
    }
    fraction = std::min(fraction, room / std::abs(step_[i]));
  }
  for (double& part : step_) part *= fraction;
}

void Newton::set_trial() {
  for (std::size_t i = 0; i < problem_.size; ++i) {
    trial_[i] = best_.values[i];
    if (problem_.fixed[i]) continue;
    trial_[i] += logarithmic(i) ? stretch(i) * std::expm1(step_[i]) : step_[i];
    if (trial_[i] <= kNegligible * problem_.offsets[i]) trial_[i] = 0;
  }
}

void Newton::finish(const Matrix& information, Flags held) {
  const std::size_t size = problem_.size;
  set_trial();
  for (std::size_t i = 0; i < size; ++i) held[i] = held[i] || (logarithmic(i) && trial_[i] == 0);
  const Solver solver(information, size, held);
  Matrix covariance{};
  Vector errors{};
  for (std::size_t i = 0; i < size; ++i) {
    covariance[i][i] = 1;
    covariance[i] = solver.solve(covariance[i]);
    errors[i] = std::sqrt(covariance[i][i]);
    best_.errors[i] = held[i] && !problem_.fixed[i] ? kNaN : errors[i] * stretch(i);
    for (std::size_t j = 0; j < i; ++j) {
      best_.correlations[j][i] = held[i] || held[j] ? 0 : covariance[i][j] / errors[i] / errors[j];
    }
  }
  best_.values = trial_;
  best_.converged = solver.positive_definite();
  done_ = true;
}

}  // namespace randcore::likelihood
