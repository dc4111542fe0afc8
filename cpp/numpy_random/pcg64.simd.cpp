#include "numpy_random/pcg64.hpp"

#include <cstring>
#include <type_traits>

#include "simd/math.hpp"

namespace randcore::numpy_random {
namespace {

#if defined(RANDCORE_TARGET_AVX512) || defined(RANDCORE_TARGET_AVX2)

using simd::Bits;

// With AVX2, a quarter of the outputs come from the scalar multiplier, which would otherwise idle.
// With the baseline's two lanes, all do.
constexpr std::size_t kStep = 16;
constexpr std::size_t kInVectors = Bits::size == 4 ? 12 : 16;

// The product of the low 32 bits of each lane, and a rotation to the right.
#if defined(RANDCORE_TARGET_AVX512)
XSIMD_INLINE Bits times(Bits a, Bits b) { return _mm512_mul_epu32(a, b); }
XSIMD_INLINE Bits rotated(Bits x, Bits places) { return _mm512_rorv_epi64(x, places); }
#else
XSIMD_INLINE Bits times(Bits a, Bits b) { return _mm256_mul_epu32(a, b); }
XSIMD_INLINE Bits rotated(Bits x, Bits places) {
  return Bits(_mm256_srlv_epi64(x, places)) | Bits(_mm256_sllv_epi64(x, Bits(64) - places));
}
#endif

// The outputs k + 1, k + 2, ... steps after a state, by long multiplication in 32-bit digits.
XSIMD_INLINE Bits outputs(const Jumps& jumps, std::size_t k, Wide state) {
  constexpr std::uint64_t kLow = 0xffffffff;
  const auto load = [k](const std::uint64_t* table) { return Bits::load_aligned(table + k); };
  const Bits a0 = load(jumps.a_low);
  const Bits a1 = load(jumps.a_second);
  const Bits a2 = load(jumps.a_high);
  const Bits s0(state.low);
  const Bits s1(state.low >> 32);
  const Bits first = times(a0, s0) + load(jumps.c_first);
  const Bits middle = times(a1, s0) + load(jumps.c_second) + (first >> 32);
  const Bits second = times(a0, s1) + (middle & kLow);

  // The four products in the top digit need no carries, so they are taken two to a lane.
  const auto digits = [](Bits x) { return xsimd::bitwise_cast<std::uint32_t>(x); };
  const Bits top =
      xsimd::bitwise_cast<std::uint64_t>(digits(a0) * digits(Bits(std::rotr(state.high, 32))) +
                                         digits(a2) * digits(Bits(std::rotr(state.low, 32))));
  const Bits high = (times(a1, s1) + load(jumps.c_high)) +
                    (times(a0, Bits(state.high)) + times(a2, s0)) + ((top + (top << 32)) & ~kLow) +
                    ((middle >> 32) + (second >> 32));
  return rotated(high ^ ((second << 32) | (first & kLow)), high >> 58);
}

XSIMD_INLINE simd::Doubles to_uniforms(Bits x) {
#if defined(RANDCORE_TARGET_AVX512)
  return simd::Doubles(_mm512_cvtepu64_pd(x >> 11)) * 0x1p-53;
#else
  // AVX2 cannot convert 64-bit integers, so each half is laid into the mantissa of a power of two.
  const auto high = simd::from_bits((x >> 32) | std::bit_cast<std::uint64_t>(0x1p20));
  const auto low = simd::from_bits((x & 0xfffff800) | std::bit_cast<std::uint64_t>(0x1p-12));
  return (high - (0x1p20 + 0x1p-12)) + low;
#endif
}

#endif

XSIMD_INLINE double to_uniforms(std::uint64_t x) {
  return static_cast<double>(static_cast<std::int64_t>(x >> 11)) * 0x1p-53;
}

// How many values of type T an output gives.
template <class T>
constexpr std::size_t kEach = std::is_same_v<T, std::uint32_t> ? 2 : 1;

// Stores one output or a vector of them, from output k on.
template <class T, class Outputs>
XSIMD_INLINE void store(T* to, std::size_t k, Outputs bits) {
  static_assert(std::endian::native == std::endian::little);
  if constexpr (std::is_same_v<T, double>) {
    const auto uniforms = to_uniforms(bits);
    std::memcpy(to + k, &uniforms, sizeof bits);
  } else {
    std::memcpy(to + k * kEach<T>, &bits, sizeof bits);
  }
}

template <class T>
RANDCORE_FLATTEN Wide fill_groups(const Jumps& jumps, Wide state, std::span<T> out) {
  T* to = out.data();
  for (std::size_t left = out.size() / kEach<T>; left > 0;) {
    const std::size_t count = std::min(left, Jumps::kGroup);
    std::size_t k = 0;
#if defined(RANDCORE_TARGET_AVX512) || defined(RANDCORE_TARGET_AVX2)
    for (; k + kStep <= count; k += kStep) {
      for (std::size_t i = 0; i < kInVectors; i += Bits::size) {
        store(to, k + i, outputs(jumps, k + i, state));
      }
      for (std::size_t i = kInVectors; i < kStep; ++i) {
        store(to, k + i, output_of(jumps.apply(k + i, state)));
      }
    }
#endif
    for (; k < count; ++k) store(to, k, output_of(jumps.apply(k, state)));
    state = jumps.apply(count - 1, state);
    to += count * kEach<T>;
    left -= count;
  }
  return state;
}

}  // namespace

template <simd::Target T>
Wide PcgGroups<T>::fill(const Jumps& jumps, Wide state, std::span<std::uint64_t> out) {
  return fill_groups(jumps, state, out);
}

template <simd::Target T>
Wide PcgGroups<T>::fill(const Jumps& jumps, Wide state, std::span<double> out) {
  return fill_groups(jumps, state, out);
}

template <simd::Target T>
Wide PcgGroups<T>::fill(const Jumps& jumps, Wide state, std::span<std::uint32_t> out) {
  return fill_groups(jumps, state, out);
}

template struct PcgGroups<simd::kTarget>;

}  // namespace randcore::numpy_random
