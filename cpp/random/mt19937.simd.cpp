#include "random/mt19937.hpp"

#include <cstring>

#include "simd/batch.hpp"

namespace randcore::random {
namespace {

using Words = simd::Batch<std::uint32_t>;
constexpr std::size_t kWords = Mt19937::kWords;
constexpr std::size_t kMiddle = 397;

XSIMD_INLINE Words tempered(Words y) {
  y ^= y >> 11;
  y ^= (y << 7) & 0x9d2c5680U;
  y ^= (y << 15) & 0xefc60000U;
  return y ^ (y >> 18);
}

// One step of the recurrence for the words from `i`, with their middle terms from `middle`.
XSIMD_INLINE Words step(std::uint32_t* key, std::uint32_t* block, std::size_t i,
                        std::size_t middle) {
  const Words next = Words::load_unaligned(key + i + 1);
  const Words joined = next ^ ((next ^ Words::load_aligned(key + i)) & 0x80000000U);
  const auto odd = xsimd::bitwise_cast<std::int32_t>(next << 31) >> 31;
  const Words result = Words::load_unaligned(key + middle) ^ (joined >> 1) ^
                       (xsimd::bitwise_cast<std::uint32_t>(odd) & 0x9908b0dfU);
  result.store_aligned(key + i);
  tempered(result).store_aligned(block + i);
  return result;
}

}  // namespace

template <simd::Target T>
void Twister<T>::temper(const std::uint32_t* key, std::uint32_t* block) {
  for (std::size_t i = 0; i < kWords; i += Words::size) {
    tempered(Words::load_aligned(key + i)).store_aligned(block + i);
  }
}

template <simd::Target T>
void Twister<T>::twist_and_temper(std::uint32_t* key, std::uint32_t* block) {
  // The first new vector is repeated after the key, for the loads that wrap around its end.
  step(key, block, 0, kMiddle).store_aligned(key + kWords);
  std::size_t i = Words::size;
  for (; i + kMiddle < kWords; i += Words::size) step(key, block, i, i + kMiddle);
  for (; i < kWords; i += Words::size) step(key, block, i, i + kMiddle - kWords);
}

template <simd::Target T>
void Twister<T>::pairs_to_uniforms(const std::uint32_t* words, std::span<double> out) {
  static_assert(std::endian::native == std::endian::little);
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::uint64_t pair = 0;
    std::memcpy(&pair, words + 2 * i, sizeof pair);
    out[i] = uniform_from_pair(pair);
  }
}

template <simd::Target T>
void Twister<T>::words_to_uniforms(const std::uint32_t* words, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = uniform_from_word(words[i]);
}

template struct Twister<simd::kTarget>;

}  // namespace randcore::random
