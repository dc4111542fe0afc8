#include "resampling/weights.hpp"

#include <bit>
#include <cstring>

#include "simd/batch.hpp"

namespace randcore::resampling {
namespace {

using Bytes = simd::Batch<std::uint8_t>;

// A table of 16 bytes, for look_up.
XSIMD_INLINE Bytes repeated(const std::array<std::uint8_t, 16>& table) {
  alignas(64) std::uint8_t bytes[Bytes::size];
  for (std::size_t i = 0; i < Bytes::size; ++i) bytes[i] = table[i % table.size()];
  return Bytes::load_aligned(bytes);
}

XSIMD_INLINE Bytes look_up(Bytes table, Bytes places) {
#if defined(RANDCORE_TARGET_AVX512)
  return _mm512_shuffle_epi8(table, places);
#elif defined(RANDCORE_TARGET_AVX2)
  return _mm256_shuffle_epi8(table, places);
#elif XSIMD_WITH_NEON64
  return vqtbl1q_u8(table, places);
#else
  const auto entries = std::bit_cast<std::array<std::uint8_t, Bytes::size>>(table);
  auto found = std::bit_cast<std::array<std::uint8_t, Bytes::size>>(places);
  for (std::uint8_t& place : found) place = entries[place];
  return Bytes::load_unaligned(found.data());
#endif
}

}  // namespace

template <simd::Target T>
void Weights<T>::tosses(random::Engine& engine, std::uint8_t threshold, bool invert,
                        std::span<std::uint8_t> tile) {
  alignas(64) std::uint32_t words[random::kBatch];
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words);
  random::in_parts(tile, sizeof words, [&](std::span<std::uint8_t> part) {
    engine.words({words, part.size() / sizeof words[0]});
    const std::uint8_t limit = threshold;  // Copies, which the stores cannot alias.
    const std::uint8_t flip = invert ? 1 : 0;
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = (bytes[i] < limit ? 1 : 0) ^ flip;
  });
}

template <simd::Target T>
void Weights<T>::poisson(random::Engine& engine, const PoissonCells& cells,
                         std::span<std::uint8_t> counts) {
  const Bytes thresholds = repeated(cells.thresholds);
  const Bytes aliases = repeated(cells.aliases);
  const auto draw = [&](Bytes bits, const std::uint8_t* levels) {
    const Bytes cell = bits & Bytes(15);
    return xsimd::select(Bytes::load_aligned(levels) < look_up(thresholds, cell), cell,
                         look_up(aliases, cell));
  };

  // On every target, three runs of 64 random bytes give 128 counts: the first run has their cells.
  alignas(64) std::uint32_t words[kPoissonBatch / 128 * 48];
  engine.words({words, (counts.size() + 127) / 128 * 48});
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words);
  const auto draw_128 = [&](std::uint8_t* out) {
    for (std::size_t i = 0; i < 64; i += Bytes::size) {
      const Bytes bits = Bytes::load_aligned(bytes + i);
      const auto high = xsimd::bitwise_cast<std::uint32_t>(bits) >> 4;
      draw(bits, bytes + 64 + i).store_unaligned(out + i);
      draw(xsimd::bitwise_cast<std::uint8_t>(high), bytes + 128 + i).store_unaligned(out + 64 + i);
    }
    bytes += 192;
  };
  for (; counts.size() >= 128; counts = counts.subspan(128)) draw_128(counts.data());
  if (counts.empty()) return;
  std::uint8_t last[128];
  draw_128(last);
  std::memcpy(counts.data(), last, counts.size());
}

template struct Weights<simd::kTarget>;

}  // namespace randcore::resampling
