#include "r_random/poisson.hpp"

#include <numbers>

namespace randcore::r_random {
namespace {

constexpr double kNormalPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
// The paper's approximation to (ln(1 + v) - v) / v^2 for v within 1/4 of 0.
constexpr Coefficients kLogarithm{0.125006,  -0.1384794, 0.1421878, -0.1661269,
                                  0.2000118, -0.2500068, 0.3333333, -0.5};

// A probability, as factor * exp(exponent).
struct Mass {
  double factor;
  double exponent;
};

Mass poisson_mass(double k, double mean) {
  if (k < 10) {
    double factor = 1;
    for (int i = 1; i <= k; ++i) factor *= mean / i;
    return {factor, -mean};
  }
  const double leading = 1 / (12 * k);
  const double stirling = leading - 4.8 * leading * leading * leading;
  const double v = (mean - k) / k;
  const double deviance =
      std::abs(v) <= 0.25 ? k * v * v * horner(kLogarithm, v) : k * std::log(1 + v) - (mean - k);
  return {kNormalPeak / std::sqrt(k), deviance - stirling};
}

// The chance that the normal rounds down to k, by an expansion in Hermite polynomials.
Mass normal_mass(double k, double mean, double root) {
  const double b1 = 1 / (24 * mean);
  const double b2 = 0.3 * b1 * b1;
  const double b3 = b1 * b2 / 7;
  const double z = (0.5 - (mean - k)) / root;
  const double x = z * z;
  const double series =
      ((b3 * x + (b2 - 15 * b3)) * x + (b1 - 6 * b2 + 45 * b3)) * x + (1 - b1 + 3 * b2 - 15 * b3);
  return {kNormalPeak / root * series, -0.5 * x};
}

// The floor of any x >= 0.
double whole_part(double x) { return x < 0x1p52 ? truncated(x) : x; }

}  // namespace

double Poisson::from_normal(Stream& stream) const {
  const double normal = mean_ + root_ * stream.normal();
  if (normal >= 0) {
    const double k = whole_part(normal);
    if (!(k < whole_part(mean_ - 1.1484))) return k;  // An infinite mean ends here too.
    const double u = stream.uniform();
    const double gap = mean_ - k;
    if (6 * mean_ * mean_ * u >= gap * gap * gap) return k;
    const Mass p = poisson_mass(k, mean_);
    const Mass f = normal_mass(k, mean_, root_);
    if (f.factor * (1 - u) <= p.factor * std::exp(p.exponent - f.exponent)) return k;
  } else if (std::isnan(normal)) {
    return mean_;
  }
  while (true) {
    const double e = stream.exponential();
    const double u = 2 * stream.uniform() - 1;
    const double t = 1.8 + std::copysign(e, u);
    if (t <= -0.6744) continue;
    const double k = whole_part(mean_ + root_ * t);
    const Mass p = poisson_mass(k, mean_);
    const Mass f = normal_mass(k, mean_, root_);
    const double excess = p.factor * std::exp(p.exponent + e) - f.factor * std::exp(f.exponent + e);
    if (0.1069 / mean_ * std::abs(u) <= excess) return k;
  }
}

}  // namespace randcore::r_random
