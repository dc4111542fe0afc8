// Looks up a vector of bytes in a table of 16, with one instruction on AVX2, AVX-512 and NEON.
// xsimd's own shuffle may cross the 16-byte lanes of a wide vector, which takes several.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "simd/batch.hpp"

namespace randcore::simd {
inline namespace RANDCORE_TARGET {

using Bytes = Batch<std::uint8_t>;

// load_table() repeats 16 bytes in every lane, and look_up() takes indices below 16.
#if defined(RANDCORE_TARGET_AVX512)
inline Bytes load_table(const std::uint8_t* table) {
  const __m128i lane = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table));
  return _mm512_maskz_broadcast_i32x4(0xffff, lane);
}
inline Bytes look_up(Bytes table, Bytes indices) { return _mm512_shuffle_epi8(table, indices); }
#elif defined(RANDCORE_TARGET_AVX2)
inline Bytes load_table(const std::uint8_t* table) {
  return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(table)));
}
inline Bytes look_up(Bytes table, Bytes indices) { return _mm256_shuffle_epi8(table, indices); }
#else
// A baseline that a packager's flags have made wider than 16 bytes only ever reads the first lane.
inline Bytes load_table(const std::uint8_t* table) {
  std::array<std::uint8_t, Bytes::size> lanes{};
  std::copy_n(table, 16, lanes.begin());
  return Bytes::load_unaligned(lanes.data());
}
inline Bytes look_up(Bytes table, Bytes indices) { return xsimd::swizzle(table, indices); }
#endif

}  // namespace RANDCORE_TARGET
}  // namespace randcore::simd
