// Numbers of any size: a fraction near 1, and a power of two that is held in a double of its own.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

// fraction * 2^exponent. The fraction is always positive, and 0 has the exponent -inf.
template <class Values>
struct Extended {
  Values fraction, exponent;
};

inline Extended<double> extended(double x) {
  if (x == 0) return {1, kLogZero};
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return {fraction, static_cast<double>(exponent)};
}

// Added to a whole number, this leaves a double's biased exponent in the lowest bits.
constexpr double kToExponent = 0x1p52 + 1023;

// 2^exponent, or 0 if that is too small for a double.
inline double power_of_two(double exponent) {
  if (!(exponent > -1000)) return 0;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(exponent + kToExponent) << 52);
}

// The same for terms of a sum near 1, where NaN and all that is negligible become 2^-200.
XSIMD_INLINE Doubles share_of_two(Doubles exponent) {
  const Doubles biased = xsimd::select(exponent > -200.0, exponent, Doubles(-200.0)) + kToExponent;
  return simd::from_bits(simd::to_bits(biased) << 52);
}

XSIMD_INLINE Extended<Doubles> normalised(Doubles sum, Doubles exponent) {
  const auto bits = simd::to_bits(sum);
  const Doubles biased = simd::from_bits((bits >> 52) | simd::to_bits(Doubles(0x1p52)));
  return {simd::from_bits(((bits << 12) >> 12) | simd::to_bits(Doubles(1.0))),
          exponent + (biased - kToExponent)};
}

XSIMD_INLINE Extended<Doubles> exponential(Doubles x) {
  const Doubles exponent = xsimd::nearbyint(x * std::numbers::log2e);
  const Doubles rest = xsimd::fnma(exponent, Doubles(simd::kLn2Low),
                                   xsimd::fnma(exponent, Doubles(simd::kLn2High), x));
  return {simd::exp(xsimd::select(xsimd::abs(rest) < 1.0, rest, Doubles(0.0))), exponent};
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
