// Vector functions that keep their digits where a family nears its limit: the negative binomial
// at no dispersion, Student's t at infinite degrees of freedom, the gamma at a large shape.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "math/stirling.hpp"
#include "simd/math.hpp"

namespace randcore::likelihood {
inline namespace RANDCORE_TARGET {

using math::by_reciprocal;
using math::Curve;
using math::kHalfLogTwoPi;
using math::stirling_error;
using simd::Doubles;

// ln ratio, given also excess = ratio - 1 without its rounding error.
XSIMD_INLINE Doubles log_near_one(Doubles ratio, Doubles excess) {
  const Doubles lost = (excess - (ratio - 1.0)) * (2.0 - ratio);
  return simd::log(ratio) + xsimd::select(xsimd::abs(excess) < 0.25, lost, Doubles(0.0));
}

// ln(x / centre) for any positive x, however near to the centre or to 0.
class LogRatio {
 public:
  explicit LogRatio(double centre) : inverse_(1 / centre), far_offset_(std::log(centre * kLift)) {}

  // `difference` is x - centre.
  XSIMD_INLINE Doubles operator()(Doubles x, Doubles difference) const {
    const Doubles ratio = x * inverse_;
    const auto far = ratio < 1e-300 || x < 1e-300;
    return log_near_one(xsimd::select(far, x * kLift, ratio), difference * inverse_) -
           xsimd::select(far, Doubles(far_offset_), Doubles(0.0));
  }

 private:
  static constexpr double kLift = 0x1p54;  // makes a subnormal number normal
  double inverse_;
  double far_offset_;
};

// Two quotients that are smooth through u = 0, given u, 1 + u and 1 / (1 + u).
struct LogQuotients {
  Curve log;          // ln(1 + u) / u
  Doubles gap;        // (u - ln(1 + u)) / u^2
  Doubles gap_slope;  // its derivative
};

XSIMD_INLINE LogQuotients log_quotients(Doubles u, Doubles sum, Doubles inverse) {
  const auto small = xsimd::abs(u) < 0.01;
  const Doubles square = inverse * inverse;
  const Doubles near_second = simd::polynomial(-u, 90.0 / 11, 72.0 / 10, 56.0 / 9, 42.0 / 8,
                                               30.0 / 7, 20.0 / 6, 12.0 / 5, 6.0 / 4, 2.0 / 3);
  const Doubles near_first = -0.5 * xsimd::fma(u, near_second, square);

  const Doubles over_u = 1.0 / u;
  const Doubles value = log_near_one(sum, u) * over_u;
  const Doubles first = (inverse - value) * over_u;
  const Doubles gap = (1.0 - value) * over_u;
  return {{xsimd::select(small, inverse - u * near_first, value),
           xsimd::select(small, near_first, first),
           xsimd::select(small, near_second, -(square + 2.0 * first) * over_u)},
          xsimd::select(small, near_first + inverse, gap),
          xsimd::select(small, near_second - square, (inverse - 2.0 * gap) * over_u)};
}

// The negative binomial's log-probability of x at mean m, less that of a Poisson law at mean x.
// With a the dispersion, d = (x - m) / (1 + a m) and S = stirling_error, Stirling's formula gives
//   x ln(1 - d / x) + ln(1 + a d) / a - ln(1 + a x) / 2 + S(a / (1 + a x)) - S(a),
// in which nothing large cancels, whatever the count, and a may be 0.
// After the value come its derivatives in ln m and in a, then the second derivatives in m and m, m
// and a, and a and a, the first two times -m^2 and -m. `at_zero` is S(a).
XSIMD_INLINE std::array<Doubles, 6> negative_binomial_terms(Doubles x, Doubles m, double dispersion,
                                                            const Curve& at_zero) {
  const Doubles expected = 1.0 + dispersion * m;
  const Doubles observed = 1.0 + dispersion * x;
  const Doubles over_expected = 1.0 / expected;
  const Doubles over_observed = 1.0 / observed;
  const Doubles over_x = 1.0 / xsimd::max(x, Doubles(1.0));
  const Doubles d = (x - m) * over_expected;
  const Doubles ratio = observed * over_expected;
  const Doubles damped_m = m * over_expected;
  const Doubles damped_x = x * over_observed;
  const Doubles slope = over_observed * over_observed;
  const LogQuotients q = log_quotients(dispersion * d, ratio, expected * over_observed);
  const Curve s = stirling_error(dispersion * over_observed);
  return {x * log_near_one(ratio * m * over_x, -d * over_x) + d * q.log.value -
              0.5 * simd::log(observed) + (s.value - at_zero.value),
          d,
          d * d * q.gap - 0.5 * damped_x + (s.first * slope - at_zero.first),
          damped_m * ratio + d,
          damped_m * d,
          d * d * (d * over_expected * q.gap_slope - 2.0 * damped_m * q.gap) +
              0.5 * damped_x * damped_x +
              (slope * (s.second * slope - 2.0 * damped_x * s.first) - at_zero.second)};
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::likelihood
