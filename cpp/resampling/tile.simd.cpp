#include "resampling/tile.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "simd/batch.hpp"

namespace randcore::resampling {
namespace {

using Doubles = simd::Batch<double>;
using Integers = simd::Batch<std::int32_t>;

// xsimd widens bytes one at a time.
XSIMD_INLINE Doubles as_doubles(const std::uint8_t* weights) {
#if defined(RANDCORE_TARGET_AVX512)
  return _mm512_cvtepi64_pd(_mm512_cvtepu8_epi64(_mm_loadu_si64(weights)));
#elif defined(RANDCORE_TARGET_AVX2)
  std::int32_t four = 0;
  std::memcpy(&four, weights, sizeof four);
  return _mm256_cvtepi32_pd(_mm_cvtepu8_epi32(_mm_cvtsi32_si128(four)));
#else
  return Doubles::load_unaligned(weights);
#endif
}

XSIMD_INLINE Integers as_integers(const std::uint8_t* weights) {
#if defined(RANDCORE_TARGET_AVX512)
  return _mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(weights)));
#elif defined(RANDCORE_TARGET_AVX2)
  return _mm256_cvtepu8_epi32(_mm_loadu_si64(weights));
#else
  return Integers::load_unaligned(weights);
#endif
}

// As many lanes go through together as keep all their sums in registers.
template <std::size_t Columns>
void sum_columns(Tile tile, const double* columns, double* sums) {
  constexpr std::size_t kVectors = Columns == 1 && Doubles::size < 8 ? 8 : 4;
  const std::size_t size = tile.size() / kTile;
  for (std::size_t lane = 0; lane < kTile; lane += kVectors * Doubles::size) {
    Doubles running[Columns][kVectors];
    for (auto& column : running) std::ranges::fill(column, Doubles(0.0));
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Doubles weights = as_doubles(&tile[i * kTile + lane + v * Doubles::size]);
        for (std::size_t c = 0; c < Columns; ++c) {
          running[c][v] = xsimd::fma(weights, Doubles(columns[c * size + i]), running[c][v]);
        }
      }
    }
    for (std::size_t c = 0; c < Columns; ++c) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        running[c][v].store_unaligned(sums + c * kTile + lane + v * Doubles::size);
      }
    }
  }
}

}  // namespace

template <simd::Target T>
PerLane<std::uint32_t> Tiles<T>::totals(Tile tile) {
  constexpr std::size_t kVectors = kTile / Integers::size;
  Integers running[kVectors];
  std::ranges::fill(running, Integers(0));
  const auto add = [&](const std::uint8_t* weights) {
    for (std::size_t v = 0; v < kVectors; ++v) {
      running[v] += as_integers(weights + v * Integers::size);
    }
  };
  // Twelve weights are first added as bytes, eight at a time in a 64-bit integer.
  static_assert(12 * kHeaviest < 256);
  std::size_t i = 0;
  for (; i + 12 * kTile <= tile.size(); i += 12 * kTile) {
    std::uint64_t sums[kTile / 8] = {};
    for (std::size_t row = i; row < i + 12 * kTile; row += kTile) {
      std::uint64_t weights[kTile / 8];
      std::memcpy(weights, &tile[row], kTile);
      for (std::size_t k = 0; k < kTile / 8; ++k) sums[k] += weights[k];
    }
    add(reinterpret_cast<const std::uint8_t*>(sums));
  }
  for (; i < tile.size(); i += kTile) add(&tile[i]);
  return std::bit_cast<PerLane<std::uint32_t>>(running);
}

template <simd::Target T>
void Tiles<T>::sums(Tile tile, std::span<const double> columns, std::span<double> sums) {
  constexpr std::size_t kMost = Doubles::size == 8 ? 5 : 3;
  const std::size_t size = tile.size() / kTile;
  const std::size_t count = sums.size() / kTile;
  std::size_t c = 0;
  for (; c + kMost <= count; c += kMost) {
    sum_columns<kMost>(tile, &columns[c * size], &sums[c * kTile]);
  }
  for (; c + 2 <= count; c += 2) sum_columns<2>(tile, &columns[c * size], &sums[c * kTile]);
  if (c < count) sum_columns<1>(tile, &columns[c * size], &sums[c * kTile]);
}

template <simd::Target T>
PerLane<double> Tiles<T>::medians(Tile tile, std::span<const double> sorted,
                                  const std::uint32_t* places, bool invert, std::size_t size) {
  // A middle value's place is the number of places at which fewer values than its rank were seen.
  const auto lower_rank = static_cast<std::int32_t>((size + 1) / 2);
  const auto upper_rank = static_cast<std::int32_t>(size / 2 + 1);
  constexpr std::size_t kVectors = 2;
  PerLane<std::int32_t> lower;
  PerLane<std::int32_t> upper;
  for (std::size_t lane = 0; lane < kTile; lane += kVectors * Integers::size) {
    Integers seen[kVectors] = {0, 0};
    Integers below_lower[kVectors] = {0, 0};
    Integers below_upper[kVectors] = {0, 0};
    for (std::size_t k = 0; k < sorted.size(); ++k) {
      const std::uint8_t* weights = &tile[places[k] / 2 * kTile + lane];
      const Integers flip(static_cast<std::int32_t>((places[k] + (invert ? 1 : 0)) % 2));
      for (std::size_t v = 0; v < kVectors; ++v) {
        seen[v] += as_integers(weights + v * Integers::size) ^ flip;
        below_lower[v] = xsimd::incr_if(below_lower[v], seen[v] < lower_rank);
        below_upper[v] = xsimd::incr_if(below_upper[v], seen[v] < upper_rank);
      }
      if (k % 64 == 63 && xsimd::all(xsimd::min(seen[0], seen[1]) >= upper_rank)) break;
    }
    for (std::size_t v = 0; v < kVectors; ++v) {
      below_lower[v].store_unaligned(&lower[lane + v * Integers::size]);
      below_upper[v].store_unaligned(&upper[lane + v * Integers::size]);
    }
  }
  PerLane<double> result;
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    result[lane] = (sorted[lower[lane]] + sorted[upper[lane]]) / 2;
  }
  return result;
}

template struct Tiles<simd::kTarget>;

}  // namespace randcore::resampling
