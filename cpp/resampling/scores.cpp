#include "resampling/scores.hpp"

#include <algorithm>
#include <vector>

namespace randcore::resampling {
namespace {

// Rows of x against as many rows of y.
void score_rows(Orders& orders, std::span<const double> x, std::span<const double> y,
                std::span<double> scores) {
  const std::size_t size = orders.size();
  jobs::Pacer pacer;
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    const auto order = orders.next();
    for (std::size_t row = 0; row < x.size() / size; ++row) {
      double sum = 0;
      for (std::size_t i = 0; i < size; ++i) sum += x[row * size + i] * y[row * size + order[i]];
      scores[row * kTile + lane] = sum;
    }
    pacer.passed(x.size());
  }
}

// Rows against one y: its 32 orders are laid out as a tile, which the rows then share.
void score_shared(Orders& orders, std::span<const double> x, std::span<const double> y,
                  std::span<double> scores) {
  const std::size_t size = orders.size();
  const double* tile = orders.next_tile(y);
  jobs::Pacer pacer;
  simd::dispatch<Scores>([&](auto kernel) {
    for (std::size_t row = 0; row < x.size() / size; ++row) {
      kernel.products(x.subspan(row * size, size), tile, &scores[row * kTile]);
      pacer.passed(size * kTile);
    }
  });
}

}  // namespace

void score_moments(Labels& labels, Contrast contrast, std::span<const double> columns,
                   std::span<const double> ends, std::span<double> scores) {
  constexpr std::size_t kRowsAtOnce = 15;
  const std::size_t size = labels.size();
  const std::size_t width = contrast == Contrast::kMean ? 1 : 2;
  // The smaller group is summed, as what is left of the total would be too coarse for it.
  const bool invert = !labels.paired() && 2 * labels.chosen() > size;
  const std::size_t summed =
      labels.paired() ? size : std::min(labels.chosen(), size - labels.chosen());
  const GroupSizes sizes{static_cast<double>(summed),
                         static_cast<double>(labels.paired() ? size : size - summed),
                         invert ? -1.0 : 1.0};
  const Tile tile = invert ? labels.next_inverted() : labels.next();
  const std::size_t rows = scores.size() / kTile;
  alignas(64) double sums[kRowsAtOnce * 2 * kTile];
  jobs::Pacer pacer;
  for (std::size_t first = 0; first < rows; first += kRowsAtOnce) {
    const std::size_t count = std::min(kRowsAtOnce, rows - first);
    simd::dispatch<Tiles>([&](auto tiles) {
      tiles.sums(tile, columns.subspan(first * width * size), {sums, count * width * kTile});
    });
    simd::dispatch<Scores>([&](auto kernel) {
      for (std::size_t row = first; row < first + count; ++row) {
        kernel.contrast(contrast, sizes, &sums[(row - first) * width * kTile],
                        &ends[2 * width * row], &scores[row * kTile]);
      }
    });
    pacer.passed(count * tile.size());
  }
}

void score_medians(Labels& labels, std::span<const double> sorted,
                   std::span<const std::uint32_t> places, std::span<double> scores) {
  const std::size_t size = labels.size();
  const std::size_t length = labels.paired() ? 2 * size : size;
  const Tile tile = labels.next();
  jobs::Pacer pacer;
  for (std::size_t row = 0; row < scores.size() / kTile; ++row) {
    const auto medians = [&](bool invert, std::size_t members) {
      return simd::dispatch<Tiles>([&](auto tiles) {
        return tiles.medians(tile, sorted.subspan(row * length, length), &places[row * length],
                             invert, members);
      });
    };
    const auto first = medians(false, labels.paired() ? size : labels.chosen());
    const auto second = labels.paired() ? PerLane<double>{} : medians(true, size - labels.chosen());
    for (std::size_t lane = 0; lane < kTile; ++lane) {
      scores[row * kTile + lane] = first[lane] - second[lane];
    }
    pacer.passed(tile.size());
  }
}

void score_products(Orders& orders, std::span<const double> x, std::span<const double> y,
                    std::span<double> scores) {
  if (x.size() == orders.size() && !orders.tiled()) {
    for (double& score : scores) score = orders.next_product(x, y);
  } else if (y.size() == orders.size()) {
    score_shared(orders, x, y, scores);
  } else {
    score_rows(orders, x, y, scores);
  }
}

void score_between_groups(Orders& orders, std::span<const double> x, std::span<const double> labels,
                          std::size_t groups, std::span<double> scores) {
  const std::size_t size = orders.size();
  std::vector<double> weights(groups);
  for (const double label : labels) ++weights[static_cast<std::size_t>(label)];
  for (double& weight : weights) weight = 1 / (weight * static_cast<double>(size));
  const double* tile = orders.next_tile(labels);
  std::vector<std::uint32_t> cells(size * kTile);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = static_cast<std::uint32_t>(tile[i]) * kTile + i % kTile;
  }
  std::vector<double> sums(groups * kTile);
  jobs::Pacer pacer;
  for (std::size_t row = 0; row < x.size() / size; ++row) {
    std::ranges::fill(sums, 0.0);
    for (std::size_t i = 0; i < size; ++i) {
      const double value = x[row * size + i];
      for (const std::uint32_t cell : std::span(cells).subspan(i * kTile, kTile))
        sums[cell] += value;
    }
    const auto out = scores.subspan(row * kTile, kTile);
    std::ranges::fill(out, 0.0);
    for (std::size_t group = 0; group < groups; ++group) {
      const double* sum = &sums[group * kTile];
      for (std::size_t lane = 0; lane < kTile; ++lane)
        out[lane] += weights[group] * sum[lane] * sum[lane];
    }
    pacer.passed(size * kTile);
  }
}

}  // namespace randcore::resampling
