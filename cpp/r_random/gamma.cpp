#include "r_random/gamma.hpp"

#include <numbers>

namespace randcore::r_random {
namespace {

// The papers' approximations, from the highest power down: to Stirling's correction as a function
// of 1 / shape, and to (ln(1 + v) - v + v^2 / 2) / v^2 for v within 1/4 of 0. The term in
// shape^-6 has the sign that R's draws show.
constexpr Coefficients kCorrection{2.424e-4,   2.4511e-4,  -7.388e-5,  0.00144121,
                                   0.00801191, 0.02083148, 0.04166669, 0};
constexpr Coefficients kLogarithm{0.1233795, -0.1367177, 0.1423657, -0.1662921,
                                  0.2000062, -0.250003,  0.3333333, 0};

// A double exponential that covers the gamma density's excess over the normal's.
struct Hat {
  double centre;
  double width;
  double height;
};

Hat hat_for(double shape, double root) {
  const double square = shape - 0.5;
  if (shape <= 3.686)
    return {0.463 + root + 0.178 * square, 1.235, 0.195 / root - 0.079 + 0.16 * root};
  if (shape <= 13.022) return {1.654 + 0.0076 * square, 1.68 / root + 0.275, 0.062 / root + 0.024};
  return {1.77, 0.75, 0.1515 / root};
}

}  // namespace

Attempt Gamma::attempt_below_one(double u, double threshold) const {
  const double area = 1 + (1 / std::numbers::e) * shape_;
  const double p = area * u;
  if (p < 1) {
    const double x = std::exp(std::log(p) / shape_);
    return {scale_ * x, threshold >= x};
  }
  const double x = -std::log((area - p) / shape_);
  return {scale_ * x, threshold >= (1 - shape_) * std::log(x)};
}

double Gamma::below_one(Stream& stream) const {
  return draw_by_rejection([&] { return std::array{stream.uniform(), stream.exponential()}; },
                           [this](double u, double e) { return attempt_below_one(u, e); });
}

bool Gamma::fill(Stream& stream, std::span<double> out) const {
  if (shape_ == 0 || shape_ >= 1) return false;
  fill_by_rejection(
      stream, out, [&] { return std::array{stream.uniform(), stream.exponential()}; },
      [this](double u, double e) { return attempt_below_one(u, e); });
  return true;
}

// The logarithm of the ratio of the transformed gamma density to the normal one.
double Gamma::log_quotient(double t) const {
  const double at_zero = horner(kCorrection, 1 / shape_);
  const double v = t / (2 * root_);
  if (std::abs(v) <= 0.25) return at_zero + 0.5 * t * t * horner(kLogarithm, v);
  return at_zero - root_ * t + 0.25 * t * t + 2 * (shape_ - 0.5) * std::log(1 + v);
}

double Gamma::past_squeeze(Stream& stream, double t, double u) const {
  double x = root_ + 0.5 * t;
  if (x > 0 && std::log(1 - u) <= log_quotient(t)) return scale_ * (x * x);
  const Hat hat = hat_for(shape_, root_);
  while (true) {
    const double e = stream.exponential();
    u = 2 * stream.uniform() - 1;
    t = hat.centre + std::copysign(hat.width * e, u);
    if (t < -0.71874483771719) continue;
    const double q = log_quotient(t);
    if (q > 0 && hat.height * std::abs(u) <= std::expm1(q) * std::exp(e - 0.5 * t * t)) break;
  }
  x = root_ + 0.5 * t;
  return scale_ * x * x;
}

}  // namespace randcore::r_random
