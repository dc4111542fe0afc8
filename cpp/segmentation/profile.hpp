// What one change adds to the log-likelihood, at every position, in linear time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "segmentation/points.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

template <class Model>
void single_change_gains(const Model& model, std::span<double> gains) {
  const Cost<Model> cost(model);
  PointTable<Model> table(model);
  Buffer buffer;
  constexpr std::size_t kPiece = 4096;
  const std::size_t size = model.values.size();
  // The two ends of the series, with sums that count from the piece in hand.
  std::vector<double> start(cost.statistics() + 1);
  std::vector<double> end(Cost<Model>::kMostStatistics + 1);
  end[0] = static_cast<double>(size);
  for (std::size_t index = 0; index < size; ++index) cost.add(model.values[index], end.data() + 1);
  const Point from{start.data()};
  const Point to{end.data()};
  const Vector whole = log_likelihood(cost, from, to);
  double* const piece = reserve(buffer, tiles_for(kPiece + 1));
  for (std::size_t first = 0; first < size; first += kPiece) {
    const std::size_t count = std::min(kPiece, size - first);
    const Points points = table.fill(first, count + 1);
    for (std::size_t index = 0; index < points.tiles; ++index) {
      const Tile cut = points.tile(index);
      const Vector both = log_likelihood(cost, from, cut) + log_likelihood(cost, cut, to);
      store(both - whole, piece, index);
    }
    std::copy_n(piece, count, gains.data() + first);
    for (std::size_t k = 1; k < start.size(); ++k) {
      start[k] -= points.back().at(k);
      end[k] -= points.back().at(k);
    }
    jobs::checkpoint();
  }
  gains.front() = gains.back() = 0;
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
