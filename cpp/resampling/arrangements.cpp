#include "resampling/arrangements.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "random/shuffle.hpp"
#include "resampling/scores.hpp"

namespace randcore::resampling {

Labels::Labels(random::Engine* engine, std::span<const std::uint8_t> first, bool paired)
    : engine_(engine),
      current_(first.begin(), first.end()),
      chosen_(std::ranges::count(first, 1)),
      paired_(paired),
      tile_(first.size() * kTile) {
  if (first.empty() || std::ranges::max(first) > 1) {
    throw std::invalid_argument("labels must be 0 or 1, and there must be some");
  }
  if (engine != nullptr && !paired) places_.emplace(*engine, size());
}

Tile Labels::next() {
  if (places_) {
    draw_subsets(*engine_, *places_, chosen_, tile_);
  } else if (engine_ != nullptr) {
    simd::dispatch<Weights>([&](auto weights) { weights.tosses(*engine_, 128, false, tile_); });
  } else {
    for (std::size_t lane = 0; lane < kTile; ++lane) {
      for (std::size_t i = 0; i < size(); ++i) tile_[i * kTile + lane] = current_[i];
      list_next();
    }
  }
  return tile_;
}

Tile Labels::next_inverted() {
  next();
  for (std::uint8_t& label : tile_) label ^= 1;
  return tile_;
}

void Labels::list_next() {
  if (!paired_) {
    std::ranges::prev_permutation(current_);
    return;
  }
  // Subtracts 1 in binary.
  for (auto digit = current_.rbegin(); digit != current_.rend(); ++digit) {
    *digit ^= 1;
    if (*digit == 0) return;
  }
}

Orders::Orders(random::Engine* engine, std::span<const std::uint32_t> first)
    : engine_(engine), current_(first.begin(), first.end()) {
  if (first.empty() || std::ranges::max(first) >= first.size()) {
    throw std::invalid_argument("an order must hold the integers from 0 to n - 1");
  }
}

std::span<const std::uint32_t> Orders::next() {
  if (tiled()) {
    if (lane_ == 0) {
      std::vector<double> places(size());
      std::iota(places.begin(), places.end(), 0);
      next_tile(places);
    }
    for (std::size_t i = 0; i < size(); ++i) {
      current_[i] = static_cast<std::uint32_t>(arranged_[i * kTile + lane_]);
    }
    lane_ = (lane_ + 1) % kTile;
  } else if (engine_ != nullptr) {
    random::shuffle(*engine_, std::span(current_));
  } else if (std::exchange(started_, true)) {
    std::ranges::next_permutation(current_);
  }
  return current_;
}

const double* Orders::next_tile(std::span<const double> values) {
  arranged_.resize(size() * kTile);
  if (tiled()) {
    simd::dispatch<Scores>(
        [&](auto kernel) { kernel.shuffled_tile(*engine_, values, arranged_.data()); });
    return arranged_.data();
  }
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    const auto order = next();
    for (std::size_t i = 0; i < size(); ++i) arranged_[i * kTile + lane] = values[order[i]];
  }
  return arranged_.data();
}

double Orders::next_product(std::span<const double> x, std::span<const double> y) {
  if (engine_ != nullptr && !arranged_.empty()) {
    return simd::dispatch<Scores>(
        [&](auto kernel) { return kernel.shuffled_product(*engine_, x, arranged_); });
  }
  arranged_.resize(size());
  std::ranges::transform(next(), arranged_.begin(), [&](std::uint32_t i) { return y[i]; });
  return std::transform_reduce(x.begin(), x.end(), arranged_.begin(), 0.0);
}

}  // namespace randcore::resampling
