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
#include "simd/interleaved.hpp"

namespace randcore::simd {
inline namespace RANDCORE_TARGET {

using Doubles = Batch<double>;
using Bits = Batch<std::uint64_t>;

constexpr double kLn2High = 0x1.62e42fefa2p-1;  // short enough for a multiple to be exact
constexpr double kLn2Low = 0x1.9ef35793c7673p-41;

// `Values` is Doubles, or several of them Interleaved.
template <class Values>
XSIMD_INLINE auto to_bits(const Values& x) {
  return each([](Doubles part) { return xsimd::bitwise_cast<std::uint64_t>(part); }, x);
}
template <class Integers>
XSIMD_INLINE auto from_bits(const Integers& x) {
  return each([](Bits part) { return xsimd::bitwise_cast<double>(part); }, x);
}

// a b + c, rounded once.
template <class A, class B, class C>
XSIMD_INLINE auto fused(const A& a, const B& b, const C& c) {
  return each([](Doubles x, Doubles y, Doubles z) { return xsimd::fma(x, y, z); }, a, b, c);
}

// Horner's rule, from the highest power down.
template <class Values, class... Rest>
XSIMD_INLINE Values polynomial(const Values& x, double highest, double next, Rest... rest) {
  Values sum = fused(highest, x, next);
  ((sum = fused(sum, x, rest)), ...);
  return sum;
}

// ln x, for x positive, finite and not subnormal.
template <class Values>
XSIMD_INLINE Values log(const Values& x) {
  constexpr auto kOne = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto kRootHalf = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr std::uint64_t kMantissa = (std::uint64_t{1} << 52) - 1;

  // x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const auto shifted = to_bits(x) + (kOne - kRootHalf);
  const Values k = from_bits((shifted >> 52) | to_bits(Doubles(0x1p52))) - (0x1p52 + 1023);
  const Values mantissa = from_bits((shifted & kMantissa) + kRootHalf);
  const Values f = mantissa - 1.0;

  // ln(1 + f) = 2 atanh(s) = f + s (z P(z) - f), for s = f / (2 + f) and z = s^2.
  const Values s = f / (mantissa + 1.0);
  const Values z = s * s;
  const Values p =
      polynomial(z, 0.14616449685043406, 0.15331721600556042, 0.18182889125261723,
                 0.2222221113479508, 0.28571428625975487, 0.39999999999899505, 0.666666666666667);
  const auto fms = [](Doubles a, Doubles b, Doubles c) { return xsimd::fms(a, b, c); };
  const Values small = fused(s, each(fms, z, p, f), k * kLn2Low);
  return fused(k, kLn2High, f) + small;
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
template <class Values>
XSIMD_INLINE std::pair<Values, Values> cos_sin(const Values& turns) {
  // 4 turns = quadrant + r exactly, with |r| <= 1/2. Adding 2^52 rounds, into the lowest bits.
  const Values rounded = fused(turns, 4.0, 0x1p52);
  const Values r = fused(turns, 4.0, 0x1p52 - rounded);
  const Values z = r * r;
  const Values sine = r * polynomial(z, 5.633933781537854e-08, -3.59864335298231e-06,
                                     0.0001604411507421909, -0.004681754132340976,
                                     0.07969262624604301, -0.6459640975062443, 1.5707963267948966);
  const Values cosine = polynomial(
      z, -6.329396344967424e-09, 4.710678405505227e-07, -2.5202039028029178e-05,
      0.0009192602745468447, -0.020863480763340773, 0.2536695079010478, -1.2337005501361697, 1.0);

  // An odd quadrant turns (cos, sin) into (-sin, cos); quadrants 2 and 3 negate both.
  const auto quadrant = to_bits(rounded);
  const auto if_odd = [](Bits number, Doubles then, Doubles otherwise) {
    return xsimd::select(xsimd::batch_bool_cast<double>((number & 1) == Bits(1)), then, otherwise);
  };
  const Doubles minus(-0.0);
  const Values sign = from_bits(quadrant << 62) & minus;
  return {each(if_odd, quadrant, sine ^ minus, cosine) ^ sign,
          each(if_odd, quadrant, cosine, sine) ^ sign};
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
