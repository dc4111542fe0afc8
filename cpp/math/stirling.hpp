// The logarithm of the gamma function for vectors, by Stirling's series.
#pragma once

#include <tuple>

#include "math/log_gamma.hpp"
#include "simd/math.hpp"

namespace randcore::math {
inline namespace RANDCORE_TARGET {

using simd::Doubles;

struct Curve {
  Doubles value;
  Doubles first;  // derivatives
  Doubles second;
};

// The series of stirling_error, good to 1e-15 for t up to 1/8.
XSIMD_INLINE Curve stirling_series(Doubles t) {
  const Doubles s = t * t;
  return {std::apply([&](auto... terms) { return t * simd::polynomial(s, terms...); }, kStirling),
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

// ln Gamma(x) for x from 1e-300 to 1e50, to 1e-13 or a few ulp, with no branch.
XSIMD_INLINE Doubles log_gammas(Doubles x) {
  // Gamma(x) = Gamma(x + 6) / (x (x + 1) ... (x + 5)).
  const Doubles ends = x * (x + 5.0);
  const Doubles far = x + 6.0;
  return (far - 0.5) * simd::log(far) - far + kHalfLogTwoPi + stirling_series(1.0 / far).value -
         simd::log(ends * (ends + 4.0) * (ends + 6.0));
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::math
