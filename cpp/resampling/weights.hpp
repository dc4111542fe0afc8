// Random tiles. Drawing values one by one would cost a random memory access each. Instead every
// weight is drawn independently, on the vector path, which leaves a resample's size off by about
// sqrt(n); only that many single draws then put it right. Both methods are exact.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "random/engine.hpp"
#include "resampling/tile.hpp"
#include "simd/dispatch.hpp"

namespace randcore::resampling {

// Uniform integers below `size`, drawn a batch ahead.
class Places {
 public:
  Places(random::Engine& engine, std::size_t size) : engine_(engine), size_(size) {}

  // At least one integer that has not been used.
  std::span<const std::uint64_t> unused();
  void use(std::size_t count) { used_ += count; }

 private:
  random::Engine& engine_;
  std::size_t size_;
  std::array<std::uint64_t, random::kBatch> batch_{};
  std::size_t used_ = random::kBatch;
};

// Marks a uniform subset of `chosen` values in each lane. Every value tosses the same biased coin,
// and uniform marks are then added or removed. No step favours a value, so none favours a subset.
void draw_subsets(random::Engine& engine, Places& places, std::size_t chosen,
                  std::span<std::uint8_t> tile);

// An alias table small enough for a vector register. Four random bits choose a cell, which gives
// its own number if eight more are below its threshold, and otherwise its alias. Probabilities are
// so rounded down to multiples of 2^-12, and the number kLeftover stands for all that they lost.
struct PoissonCells {
  static constexpr std::uint8_t kLeftover = 7;
  alignas(16) std::array<std::uint8_t, 16> thresholds{};
  alignas(16) std::array<std::uint8_t, 16> aliases{};
};

// How often each of n values is drawn in n draws with replacement. Independent Poisson counts are,
// given their total t, the counts of t such draws. Their mean is a little below 1, so t rarely
// exceeds n, and the other n - t draws are made singly. If t does exceed n, all n are.
class BootstrapCounts {
 public:
  BootstrapCounts(random::Engine& engine, std::size_t size);
  void draw(std::span<std::uint8_t> tile);

 private:
  void draw_poisson(std::span<std::uint8_t> tile);
  void draw_singly(const PerLane<std::uint32_t>& totals, std::span<std::uint8_t> tile);
  std::uint8_t draw_leftover();

  random::Engine& engine_;
  Places places_;
  PoissonCells cells_;
  std::array<double, kHeaviest + 1> leftover_{};  // cumulative, by count
  std::vector<std::uint8_t> lanes_;               // the lane of each single draw
};

// The largest sample whose values are drawn in pairs.
constexpr std::size_t kMostPaired = 64;

template <simd::Target>
struct Weights {
  // 1 with probability threshold / 256, and otherwise 0; or the reverse if `invert`.
  static void tosses(random::Engine& engine, std::uint8_t threshold, bool invert,
                     std::span<std::uint8_t> tile);

  // Each half of a word gets a uniform integer below size^2, which stands for two draws.
  static void pairs(random::Engine& engine, std::uint32_t size, std::span<std::uint32_t> out);

  // Up to kPoissonBatch draws from `cells`.
  static constexpr std::size_t kPoissonBatch = 2048;
  static void poisson(random::Engine& engine, const PoissonCells& cells,
                      std::span<std::uint8_t> counts);
};

}  // namespace randcore::resampling
