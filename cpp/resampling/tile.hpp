// Resamples are made and evaluated 32 at a time, as a tile of weights: tile[32 i + lane] says how
// often resample `lane` holds value i. That is 0 or 1 in a permutation test, and a count in a
// bootstrap. No data moves, every row of a matrix shares the tile, and each resample has a vector
// lane to itself, so its sums are made in one order on every CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jobs/pacer.hpp"
#include "simd/dispatch.hpp"

namespace randcore::resampling {

constexpr std::size_t kTile = 32;

// A Poisson count with a mean below 1 is larger with a probability under 1e-19.
constexpr std::size_t kHeaviest = 20;

using Tile = std::span<const std::uint8_t>;

template <class T>
using PerLane = std::array<T, kTile>;

template <simd::Target>
struct Tiles {
  // Each resample's size, where no weight is above kHeaviest.
  static PerLane<std::uint32_t> totals(Tile tile);

  // sums[32 c + lane] is the weighted sum of column c. The columns lie one after another.
  static void sums(Tile tile, std::span<const double> columns, std::span<double> sums);

  // Each resample's median, where the weights are 0 or 1 and select `size` of the `sorted` values.
  // The weight of sorted[k] is that of value places[k] / 2, inverted if places[k] + `invert` is
  // odd.
  static PerLane<double> medians(Tile tile, std::span<const double> sorted,
                                 const std::uint32_t* places, bool invert, std::size_t size);
};

}  // namespace randcore::resampling
