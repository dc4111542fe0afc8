#include "resampling/weights.hpp"

#include <algorithm>
#include <cstring>

#include "random/integers.hpp"
#include "simd/bytes.hpp"

namespace randcore::resampling {

using simd::Bytes;
using simd::look_up;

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

// Lemire's method for a range of size^4, whose two digits come from a multiplication each.
template <simd::Target T>
void Weights<T>::pairs(random::Engine& engine, std::uint32_t size, std::span<std::uint32_t> out) {
  const std::uint32_t base = size * size;
  const std::uint32_t range = base * base;
  const std::uint32_t threshold = (0 - range) % range;
  // The high half of word * base, without the 64-bit products that vector units are slow at.
  const auto digit = [base](std::uint32_t word) {
    return ((word >> 16) * base + ((word & 0xFFFF) * base >> 16)) >> 16;
  };
  random::in_parts(out, random::kBatch / 2, [=, &engine](std::span<std::uint32_t> words) {
    engine.words(words);
    std::uint32_t least = threshold;
    for (const std::uint32_t word : words) least = std::min(least, word * range);
    if (least < threshold) {
      random::StuckEngineGuard guard;
      for (std::uint32_t& word : words) {
        for (; word * range < threshold; guard.failed()) word = engine.word();
      }
    }
    for (std::uint32_t& word : words) word = digit(word) | digit(word * base) << 16;
  });
}

template <simd::Target T>
void Weights<T>::poisson(random::Engine& engine, const PoissonCells& cells,
                         std::span<std::uint8_t> counts) {
  const Bytes thresholds = simd::load_table(cells.thresholds.data());
  const Bytes aliases = simd::load_table(cells.aliases.data());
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
