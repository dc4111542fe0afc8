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

 private:
  void list_next();

  random::Engine* engine_;
  std::optional<Places> places_;
  std::vector<std::uint8_t> current_;
  std::size_t chosen_;
  bool paired_;
  std::vector<std::uint8_t> tile_;
};

// Orders of 0 to n - 1, by which one variable is matched with another. The list rises.
class Orders {
 public:
  Orders(random::Engine* engine, std::span<const std::uint32_t> first);

  [[nodiscard]] std::size_t size() const { return current_.size(); }

  // The next one, which lasts until the next call.
  std::span<const std::uint32_t> next();

  // `values` in the next order, which is quicker than looking them up. From then on, call only
  // this, and with the same values.
  std::span<const double> next_of(std::span<const double> values);

 private:
  random::Engine* engine_;
  std::vector<std::uint32_t> current_;
  std::vector<double> arranged_;
  bool started_ = false;
};

}  // namespace randcore::resampling
