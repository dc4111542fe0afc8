// Vector functions that keep their digits where a family nears its limit: the negative binomial
// at no dispersion, Student's t at infinite degrees of freedom, the gamma at a large shape.
#pragma once

#include <cmath>
#include <numbers>

#include "simd/math.hpp"

namespace randcore::likelihood {
inline namespace RANDCORE_TARGET {

using simd::Doubles;

constexpr double kHalfLogTwoPi = 0.91893853320467274;

struct Curve {
  Doubles value;
  Doubles first;  // derivatives
  Doubles second;
};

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

// The series of stirling_error, good to 1e-15 for t up to 1/8.
XSIMD_INLINE Curve stirling_series(Doubles t) {
  const Doubles s = t * t;
  return {t * simd::polynomial(s, 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260,
                               -1.0 / 360, 1.0 / 12),
          simd::polynomial(s, 1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252,
                           -1.0 / 120, 1.0 / 12),
          t * simd::polynomial(s, 1.0, -691.0 / 3276, 2.0 / 33, -1.0 / 40, 1.0 / 63, -1.0 / 60)};
}

// Turns derivatives with respect to 1 / x into derivatives with respect to x.
XSIMD_INLINE Curve by_reciprocal(const Curve& curve, Doubles reciprocal) {
  const Doubles square = reciprocal * reciprocal;
  return {curve.value, -square * curve.first,
          square * reciprocal * xsimd::fma(reciprocal, curve.second, 2.0 * curve.first)};
}

// ln Gamma(z) - (z - 1/2) ln z + z - ln(2 pi) / 2, as a function of t = 1 / z from 0 up.
XSIMD_INLINE Curve stirling_error(Doubles t) {
  const Curve direct = stirling_series(t);
  const auto small = t > 0.125;
  if (xsimd::none(small)) return direct;

  // Gamma(z) = Gamma(z + 8) / p, for p = z (z + 1) ... (z + 7), which is a quartic in z (z + 7).
  const Doubles z = 1.0 / t;
  const Doubles far = z + 8.0;
  const Doubles over_far = 1.0 / far;
  const Doubles q = z * (z + 7.0);
  const Doubles q_slope = 2.0 * z + 7.0;
  const Doubles over_p = 1.0 / (q * simd::polynomial(q, 1.0, 28.0, 252.0, 720.0));
  const Doubles by_q = simd::polynomial(q, 4.0, 84.0, 504.0, 720.0) * over_p;
  const Doubles p_first = by_q * q_slope;
  const Doubles p_second =
      simd::polynomial(q, 12.0, 168.0, 504.0) * over_p * q_slope * q_slope + 2.0 * by_q;

  const Curve there = by_reciprocal(stirling_series(over_far), over_far);
  const Doubles growth = simd::log(far * t);
  const Doubles fourth = (far * far) * (far * far);
  const Curve shifted = by_reciprocal(
      {there.value + (z - 0.5) * growth + (simd::log(fourth * fourth * over_p) - 8.0),
       there.first + growth + 0.5 * (t - over_far) - p_first,
       there.second + (over_far - t) * (1.0 + 0.5 * (over_far + t)) + p_first * p_first - p_second},
      z);
  return {xsimd::select(small, shifted.value, direct.value),
          xsimd::select(small, shifted.first, direct.first),
          xsimd::select(small, shifted.second, direct.second)};
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::likelihood
