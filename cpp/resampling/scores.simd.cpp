#include "resampling/scores.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "random/integers.hpp"
#include "simd/batch.hpp"

namespace randcore::resampling {
namespace {

using Doubles = simd::Batch<double>;

// A vector's worth of Fisher-Yates steps. No later step reads the places that they settle, so those
// are stored together, which nearly halves the stores that bound a shuffle's speed.
template <std::size_t... Lane>
XSIMD_INLINE Doubles settle(double* values, const std::uint64_t* offsets,
                            std::index_sequence<Lane...> /*lanes*/) {
  const double taken[] = {std::exchange(values[Lane + offsets[Lane]], double{values[Lane]})...};
  const Doubles settled(taken[Lane]...);
  settled.store_unaligned(values);
  return settled;
}

// Turns each lane's 16 bits into the place in a tile of a uniform row up to `row`, by Lemire's
// method.
XSIMD_INLINE void choose_rows(random::Engine& engine, std::size_t row, std::uint16_t* bits) {
  const auto bound = static_cast<std::uint16_t>(row + 1);
  PerLane<std::uint16_t> lows;
  std::uint16_t least = bound;
  for (std::uint16_t lane = 0; lane < kTile; ++lane) {
    lows[lane] = static_cast<std::uint16_t>(bits[lane] * bound);
    least = std::min(least, lows[lane]);
    bits[lane] = static_cast<std::uint16_t>(
        static_cast<std::uint16_t>(std::uint32_t{bits[lane]} * bound >> 16) * kTile + lane);
  }
  for (std::size_t lane = 0; least < bound && lane < kTile; ++lane) {
    if (lows[lane] >= 65536 % bound) continue;
    bits[lane] = static_cast<std::uint16_t>(random::integer_up_to(engine, row) * kTile + lane);
  }
}

}  // namespace

// The inside-out shuffle: each value in turn takes a uniform place, whose holder moves to the end.
// With 32 of them in step, a load seldom follows closely on a store to the same place.
template <simd::Target T>
void Scores<T>::shuffled_tile(random::Engine& engine, std::span<const double> values,
                              double* tile) {
  alignas(64) std::uint32_t words[random::kBatch];
  alignas(64) std::uint16_t places[2 * random::kBatch];
  for (std::size_t first = 0; first < values.size(); first += std::size(places) / kTile) {
    const std::size_t rows = std::min(std::size(places) / kTile, values.size() - first);
    engine.words({words, rows * kTile / 2});
    std::memcpy(places, words, rows * kTile * sizeof places[0]);
    for (std::size_t row = 0; row < rows; ++row)
      choose_rows(engine, first + row, &places[row * kTile]);
    for (std::size_t i = 0; i < rows * kTile; i += 4) {
      std::uint64_t four = 0;
      std::memcpy(&four, &places[i], sizeof four);
      double* const chosen[] = {tile + (four & 0xFFFF), tile + (four >> 16 & 0xFFFF),
                                tile + (four >> 32 & 0xFFFF), tile + (four >> 48)};
      const double value = values[first + i / kTile];
      const double moved[] = {*chosen[0], *chosen[1], *chosen[2], *chosen[3]};
      for (std::size_t k = 0; k < 4; ++k) tile[first * kTile + i + k] = moved[k];
      for (double* place : chosen) *place = value;
    }
  }
}

template <simd::Target T>
void Scores<T>::contrast(Contrast contrast, GroupSizes sizes, const double* sums,
                         const double* ends, double* scores) {
  const double first_share = 1 / sizes.first;
  const double second_share = 1 / sizes.second;
  for (std::size_t lane = 0; lane < kTile; lane += Doubles::size) {
    const Doubles first_sum = ends[0] + Doubles::load_unaligned(sums + lane);
    const Doubles second_sum = ends[1] - first_sum;
    Doubles score = first_sum * first_share - second_sum * second_share;
    if (contrast != Contrast::kMean) {
      const Doubles squares = ends[2] + Doubles::load_unaligned(sums + kTile + lane);
      const Doubles first =
          (squares - first_sum * first_sum * first_share) * (1 / (sizes.first - 1));
      const Doubles second =
          (ends[3] - squares - second_sum * second_sum * second_share) * (1 / (sizes.second - 1));
      if (contrast == Contrast::kVariance) {
        score = first - second;
      } else {
        const Doubles error = first * first_share + second * second_share;
        score /= xsimd::sqrt(score * score + (sizes.first + sizes.second) * error);
      }
    }
    (sizes.sign * score).store_unaligned(scores + lane);
  }
}

template <simd::Target T>
double Scores<T>::shuffled_product(random::Engine& engine, std::span<const double> x,
                                   std::span<double> y) {
  constexpr std::size_t kLanes = Doubles::size;
  alignas(64) std::uint64_t offsets[random::kBatch];
  Doubles sums(0.0);
  double rest = 0;
  for (std::size_t first = 0; first < y.size(); first += random::kBatch) {
    const std::size_t count = std::min(random::kBatch, y.size() - first);
    random::Integers<T>::below_falling(engine, y.size() - first, {offsets, count});
    const double* weights = &x[first];
    double* values = &y[first];
    std::size_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      const Doubles settled = settle(values + i, offsets + i, std::make_index_sequence<kLanes>());
      sums = xsimd::fma(Doubles::load_unaligned(weights + i), settled, sums);
    }
    for (; i < count; ++i) {
      std::swap(values[i], values[i + offsets[i]]);
      rest += weights[i] * values[i];
    }
    if ((first + random::kBatch) % random::kBetweenCheckpoints == 0) jobs::checkpoint();
  }
  return xsimd::reduce_add(sums) + rest;
}

template <simd::Target T>
void Scores<T>::products(std::span<const double> x, const double* tile, double* scores) {
  Doubles sums[kTile / Doubles::size];
  std::ranges::fill(sums, Doubles(0.0));
  for (const double value : x) {
    for (Doubles& sum : sums) {
      sum = xsimd::fma(Doubles(value), Doubles::load_unaligned(tile), sum);
      tile += Doubles::size;
    }
  }
  for (std::size_t v = 0; v < std::size(sums); ++v) {
    sums[v].store_unaligned(scores + v * Doubles::size);
  }
}

template struct Scores<simd::kTarget>;

}  // namespace randcore::resampling
