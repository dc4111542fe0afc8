// The rearrangements of a permutation test. With an engine they are random and independent. Without
// one they are listed in order from `first`, and the list starts again at its end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "random/engine.hpp"
#include "resampling/tile.hpp"
#include "resampling/weights.hpp"

namespace randcore::resampling {

// Labels of 1 and 0. For two groups, 1 marks the members of the first, and `first` says how many
// there are. For pairs, 1 marks those that are not swapped. The list falls lexicographically.
class Labels {
 public:
  Labels(random::Engine* engine, std::span<const std::uint8_t> first, bool paired);

  [[nodiscard]] std::size_t size() const { return current_.size(); }
  [[nodiscard]] std::size_t chosen() const { return chosen_; }
  [[nodiscard]] bool paired() const { return paired_; }

  // The next 32, which last until the next call.
  Tile next();

  // The same, with 1 and 0 exchanged.
  Tile next_inverted();

 private:
  void list_next();

  random::Engine* engine_;
  std::optional<Places> places_;
  std::vector<std::uint8_t> current_;
  std::size_t chosen_;
  bool paired_;
  std::vector<std::uint8_t> tile_;
};

// Short orders are drawn 32 at a time.
constexpr std::size_t kLongestTiled = 256;

// Orders of 0 to n - 1, by which one variable is matched with another. The list rises.
// If `first` repeats some numbers, so that they stand for groups, it has each dealing once.
class Orders {
 public:
  Orders(random::Engine* engine, std::span<const std::uint32_t> first);

  [[nodiscard]] std::size_t size() const { return current_.size(); }

  // The next one, which lasts until the next call.
  std::span<const std::uint32_t> next();

  // `values` in the next 32 orders, laid out as the weights of a tile are, until the next call.
  // Any earlier calls of next() must have come in multiples of 32.
  const double* next_tile(std::span<const double> values);

  // Whether next_tile() is the quickest way to the orders.
  [[nodiscard]] bool tiled() const { return engine_ != nullptr && size() <= kLongestTiled; }

  // The dot product of x with y in the next order. From then on, call only this, with the same y.
  double next_product(std::span<const double> x, std::span<const double> y);

 private:
  random::Engine* engine_;
  std::vector<std::uint32_t> current_;
  std::vector<double> arranged_;
  std::size_t lane_ = 0;
  bool started_ = false;
};

}  // namespace randcore::resampling
