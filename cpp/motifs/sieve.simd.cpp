#include "motifs/sieve.hpp"

#include <algorithm>
#include <bit>

#include "simd/bytes.hpp"

namespace randcore::motifs {
namespace {

using simd::Bytes;

// Vectors of windows that share each table while it is in a register.
constexpr std::size_t kUnroll = 8;
constexpr std::size_t kStep = kUnroll * Bytes::size;
static_assert(kTileSize % kStep == 0);

void fill_pairs(std::span<const std::uint8_t> codes, std::uint8_t* plane) {
  const std::size_t last = codes.size() - 1;
  for (std::size_t i = 0; i < last; ++i) {
    plane[i] = static_cast<std::uint8_t>((codes[i] & 3U) | (codes[i + 1] & 3U) << 2U);
  }
  plane[last] = codes[last] & 3U;
}

void fill_letters(std::span<const std::uint8_t> codes, std::uint8_t first, std::uint8_t* plane) {
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const auto value = static_cast<std::uint8_t>(codes[i] - first);
    plane[i] = value < kLettersInPlane ? value : kLettersInPlane;
  }
}

}  // namespace

template <simd::Target target>
void Sieve<target>::fill_planes(std::span<const std::uint8_t> codes, std::size_t windows,
                                std::size_t letters, std::span<std::uint8_t> planes) {
  const auto last_letter = static_cast<std::uint8_t>(letters - 1);
  for (std::size_t i = 0; i < windows; ++i) planes[i] = codes[i] > last_letter ? kRejected : 0;
  std::fill(&planes[windows], &planes[kTileSize], kRejected);
  if (letters <= kMaxPairedLetters) return fill_pairs(codes, &planes[kPlaneSize]);
  for (std::size_t plane = 1; plane < plane_count(letters); ++plane) {
    const auto first = static_cast<std::uint8_t>((plane - 1) * kLettersInPlane);
    fill_letters(codes, first, &planes[plane * kPlaneSize]);
  }
}

template <simd::Target target>
std::size_t Sieve<target>::sift(std::span<const Lookup> lookups,
                                std::span<const std::uint8_t> planes, std::size_t windows,
                                std::span<std::uint32_t> passed) {
  const Bytes rejected(kRejected);
  std::size_t count = 0;
  for (std::size_t first = 0; first < windows; first += kStep) {
    std::array<Bytes, kUnroll> sums;
    for (std::size_t k = 0; k < kUnroll; ++k) {
      sums[k] = Bytes::load_unaligned(&planes[first + k * Bytes::size]);
    }
    for (const Lookup& lookup : lookups) {
      const Bytes table = simd::load_table(lookup.table.data());
      const std::uint8_t* values = &planes[lookup.offset + first];
      for (std::size_t k = 0; k < kUnroll; ++k) {
        const Bytes costs = simd::look_up(table, Bytes::load_unaligned(values + k * Bytes::size));
        sums[k] = xsimd::sadd(sums[k], costs);
      }
    }
    Bytes common = sums[0];
    for (std::size_t k = 1; k < kUnroll; ++k) common &= sums[k];
    if (xsimd::all(common == rejected)) continue;

    // Gathering the masks first leaves one hard-to-predict branch in place of one a vector.
    std::array<std::uint64_t, kUnroll> masks;
    unsigned vectors = 0;
    for (std::size_t k = 0; k < kUnroll; ++k) {
      masks[k] = (sums[k] != rejected).mask();
      vectors |= static_cast<unsigned>(masks[k] != 0) << k;
    }
    for (; vectors != 0; vectors &= vectors - 1) {
      const auto k = static_cast<std::size_t>(std::countr_zero(vectors));
      for (std::uint64_t mask = masks[k]; mask != 0; mask &= mask - 1) {
        passed[count++] =
            static_cast<std::uint32_t>(first + k * Bytes::size + std::countr_zero(mask));
      }
    }
  }
  return count;
}

template struct Sieve<simd::kTarget>;

}  // namespace randcore::motifs
