// Two ways to draw one of under 2^31 indices with given probabilities, from one uniform a draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "random/engine.hpp"
#include "random/weights.hpp"

namespace randcore::random {

// Walker's (1977) alias method. Built in O(n), in the order in which R builds it, so that RStream
// can use it too; a draw takes O(1) time.
class AliasTable {
 public:
  explicit AliasTable(std::span<const double> probabilities);

  void sample(Engine& engine, std::span<std::int64_t> indices) const;

  // What cell `own` gives at a `point` between own and own + 1.
  [[nodiscard]] std::int64_t resolve(std::int64_t own, double point) const {
    // A mask, because a branch here cannot be predicted.
    const Cell cell = cells_[own];
    const std::int64_t stay = -static_cast<std::int64_t>(point < cell.threshold);
    return cell.alias ^ ((cell.alias ^ own) & stay);
  }

 private:
  struct Cell {
    double threshold;
    std::int64_t alias;
  };
  std::vector<Cell> cells_;
};

// Inversion: index i where cumulative[i - 1] < U <= cumulative[i]. A guide table (Chen and Asau
// 1974) says where to start looking. Built in O(n); a draw takes O(1) time on average, and
// O(log n) at worst.
class InverseTable {
 public:
  // `cumulative` never falls, and ends at 1 or above. The guide is sized for about `draws` draws,
  // which changes the speed and never the result.
  explicit InverseTable(std::vector<double> cumulative, std::size_t draws = SIZE_MAX);

  // For levels in [0, 1]. Level 0 gives the first index whose cumulative is positive.
  void quantiles(std::span<const double> levels, std::span<std::int64_t> indices) const;
  void sample(Engine& engine, std::span<std::int64_t> indices) const;

 private:
  [[nodiscard]] std::int64_t find(double level) const;

  std::vector<double> cumulative_;
  double cells_;                      // a power of two, so that level * cells_ is exact
  std::vector<std::uint32_t> guide_;  // guide_[k] is the answer for the level k / cells_
};

}  // namespace randcore::random
