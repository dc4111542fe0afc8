// Vector logarithm, exponential, sine and cosine, each within 2 ulp on its domain.
//
// They use only IEEE operations in a fixed order, one lane at a time, so every target with fused
// multiply-add gives the same bits. The polynomials interpolate at Chebyshev nodes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

#include "simd/batch.hpp"

namespace randcore::simd {
inline namespace RANDCORE_TARGET {

using Doubles = Batch<double>;
using Bits = Batch<std::uint64_t>;

constexpr double kLn2High = 0x1.62e42fefa2p-1;  // short enough for a multiple to be exact
constexpr double kLn2Low = 0x1.9ef35793c7673p-41;

XSIMD_INLINE Bits to_bits(Doubles x) { return xsimd::bitwise_cast<std::uint64_t>(x); }
XSIMD_INLINE Doubles from_bits(Bits x) { return xsimd::bitwise_cast<double>(x); }

// Horner's rule, from the highest power down.
template <class... Rest>
XSIMD_INLINE Doubles polynomial(Doubles x, double highest, Rest... rest) {
  Doubles sum(highest);
  ((sum = xsimd::fma(sum, x, Doubles(rest))), ...);
  return sum;
}

// ln x, for x positive, finite and not subnormal.
XSIMD_INLINE Doubles log(Doubles x) {
  constexpr auto kOne = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto kRootHalf = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr std::uint64_t kMantissa = (std::uint64_t{1} << 52) - 1;

  // x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const Bits shifted = to_bits(x) + (kOne - kRootHalf);
  const Doubles k = from_bits((shifted >> 52) | to_bits(Doubles(0x1p52))) - (0x1p52 + 1023);
  const Doubles mantissa = from_bits((shifted & kMantissa) + kRootHalf);
  const Doubles f = mantissa - 1.0;

  // ln(1 + f) = 2 atanh(s) = f + s (z P(z) - f), for s = f / (2 + f) and z = s^2.
  const Doubles s = f / (mantissa + 1.0);
  const Doubles z = s * s;
  const Doubles p =
      polynomial(z, 0.14616449685043406, 0.15331721600556042, 0.18182889125261723,
                 0.2222221113479508, 0.28571428625975487, 0.39999999999899505, 0.666666666666667);
  const Doubles small = xsimd::fma(s, xsimd::fms(z, p, f), k * kLn2Low);
  return xsimd::fma(k, Doubles(kLn2High), f) + small;
}

// ln(1 + x), for x above -1: the logarithm, plus what rounding took from its argument.
XSIMD_INLINE Doubles log1p(Doubles x) {
  const Doubles sum = 1.0 + x;
  return log(sum) + (x - (sum - 1.0)) / sum;
}

// e^x, for any x but NaN.
XSIMD_INLINE Doubles exp(Doubles x) {
  // x = k ln 2 + r. Adding kRound rounds k, and leaves k + 2046 in the lowest bits.
  constexpr double kRound = 0x1p52 + 2046;
  x = xsimd::min(xsimd::max(x, Doubles(-746.0)), Doubles(710.0));
  const Doubles rounded = xsimd::fma(x, Doubles(std::numbers::log2e), Doubles(kRound));
  const Doubles k = rounded - kRound;
  const Doubles r = xsimd::fnma(k, Doubles(kLn2Low), xsimd::fnma(k, Doubles(kLn2High), x));
  const Doubles p = polynomial(
      r, 2.5100375836234382e-08, 2.7620075880047864e-07, 2.7557268480301215e-06,
      2.4801521322368556e-05, 0.00019841269863040553, 0.0013888888917196719, 0.008333333333330065,
      0.041666666666624164, 0.16666666666666669, 0.5000000000000001, 1.0, 1.0);
  // 2^k comes in two factors, so that subnormal results and overflow come out right.
  const Bits half = to_bits(rounded) >> 1;
  return p * from_bits(half << 52) * from_bits((to_bits(rounded) - half) << 52);
}

// The cosine and sine of 2 pi turns, for turns from 0 to 1.
XSIMD_INLINE std::pair<Doubles, Doubles> cos_sin(Doubles turns) {
  // 4 turns = quadrant + r exactly, with |r| <= 1/2. Adding 2^52 rounds, into the lowest bits.
  const Doubles rounded = xsimd::fma(turns, Doubles(4.0), Doubles(0x1p52));
  const Doubles r = xsimd::fma(turns, Doubles(4.0), 0x1p52 - rounded);
  const Doubles z = r * r;
  const Doubles sine = r * polynomial(z, 5.633933781537854e-08, -3.59864335298231e-06,
                                      0.0001604411507421909, -0.004681754132340976,
                                      0.07969262624604301, -0.6459640975062443, 1.5707963267948966);
  const Doubles cosine = polynomial(
      z, -6.329396344967424e-09, 4.710678405505227e-07, -2.5202039028029178e-05,
      0.0009192602745468447, -0.020863480763340773, 0.2536695079010478, -1.2337005501361697, 1.0);

  // An odd quadrant turns (cos, sin) into (-sin, cos); quadrants 2 and 3 negate both.
  const Bits quadrant = to_bits(rounded);
  const auto odd = xsimd::batch_bool_cast<double>((quadrant & 1) == Bits(1));
  const Doubles sign = from_bits(quadrant << 62) & Doubles(-0.0);
  return {xsimd::select(odd, -sine, cosine) ^ sign, xsimd::select(odd, cosine, sine) ^ sign};
}

// Splits adjacent pairs into their first and their second members, in some order of lanes. Doing
// it again restores the pairs.
XSIMD_INLINE std::pair<Doubles, Doubles> transpose_pairs(Doubles a, Doubles b) {
#if defined(RANDCORE_TARGET_AVX512)
  return {_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b)};
#elif defined(RANDCORE_TARGET_AVX2)
  return {_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b)};
#else
  static_assert(Doubles::size == 2);
  return {xsimd::zip_lo(a, b), xsimd::zip_hi(a, b)};
#endif
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::simd
