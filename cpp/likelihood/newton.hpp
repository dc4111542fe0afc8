// The safeguarded Newton method that every family without a closed form shares.
//
// A parameter that cannot be negative moves in ln(parameter + offset). With an offset of 0 it stays
// positive; with more it can land on 0, and stays there while the gradient points outwards. Where
// the surface is not concave the step is damped as in Levenberg and Marquardt's method, and a step
// that lowers the likelihood is shortened. A step costs O(parameters^3).
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace randcore::likelihood {

constexpr std::size_t kMaxParameters = 4;
constexpr double kLongestStep = 2;  // in the logarithm of a parameter
constexpr double kNegligible = 1e-10;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

using Vector = std::array<double, kMaxParameters>;
using Matrix = std::array<Vector, kMaxParameters>;
using Flags = std::array<bool, kMaxParameters>;

// The length of a log-likelihood, its gradient and the upper triangle of its Hessian, end to end.
constexpr std::size_t derivative_count(std::size_t parameters) {
  return (parameters + 1) * (parameters + 2) / 2;
}

using Derivatives = std::array<double, derivative_count(kMaxParameters)>;

// The derivatives at a point, with respect to the coordinates that the search moves in.
struct Local {
  Vector gradient{};
  Matrix information{};  // minus the Hessian in the parameters, stretched
  Matrix curvature{};    // minus the Hessian in the coordinates
  Flags held{};          // fixed, or pressed against its boundary
};

struct Problem {
  std::size_t size = 0;
  Vector start{};
  Vector offsets{};  // NaN for a parameter of either sign
  Flags fixed{};
  double observations = 0;  // sets the scale of the tolerances

  [[nodiscard]] bool logarithmic(std::size_t i) const { return !std::isnan(offsets[i]); }

  [[nodiscard]] bool on_boundary(const Vector& values, std::size_t i) const {
    return values[i] <= kNegligible * offsets[i];
  }

  // The derivative of a parameter with respect to its coordinate.
  [[nodiscard]] double stretch(const Vector& values, std::size_t i) const {
    return logarithmic(i) ? values[i] + offsets[i] : 1;
  }

  [[nodiscard]] Local local(const Vector& values, std::span<const double> derivatives) const;
  [[nodiscard]] Vector moved(Vector values, const Vector& step) const;
};

struct Estimate {
  Vector values{};
  Vector errors{};  // from the observed information: 0 if fixed, NaN on the boundary
  Matrix correlations{};
  double log_likelihood = kNaN;
  bool converged = false;
};

// One search. The caller evaluates trial() and calls advance() until done(), which lets it
// evaluate many searches at once. A search from a start with a NaN in it is done from the outset.
class Newton {
 public:
  explicit Newton(const Problem& problem);

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const Vector& trial() const { return trial_; }
  [[nodiscard]] const Estimate& estimate() const { return best_; }

  // Takes derivative_count(size) numbers: the derivatives at trial().
  void advance(std::span<const double> derivatives);

 private:
  void choose_step(std::span<const double> derivatives);
  void limit_step();
  void finish(const Matrix& information, Flags held);

  Problem problem_;
  Estimate best_;
  Vector trial_{};
  Vector step_{};
  double last_decrement_ = std::numeric_limits<double>::infinity();
  int evaluations_ = 0;
  bool done_ = false;
};

}  // namespace randcore::likelihood
