// The places where a segment may start or end, each with the running sums of the values before it.
//
// A point is a position followed by the sums, so the difference of two points describes a segment.
// Points are stored in tiles of one vector's width, coordinate by coordinate.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "segmentation/costs.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

constexpr std::size_t kLanes = Vector::size;
constexpr std::size_t kMostStatistics = 255;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr std::size_t tiles_for(std::size_t points) { return (points + kLanes - 1) / kLanes; }

// Aligned working memory. It is never cleared, since clearing gigabytes could not be interrupted.
class Buffer {
 public:
  // Makes room for `tiles` vectors; the contents are lost if that needs more memory.
  double* reserve(std::size_t tiles) {
    if (tiles > capacity_) {
      memory_.reset();
      capacity_ = std::max(tiles, 2 * capacity_);
      memory_.reset(new Tile[capacity_]);
    }
    return data();
  }

  double* data() const { return reinterpret_cast<double*>(memory_.get()); }

 private:
  struct alignas(sizeof(Vector)) Tile {
    double lanes[kLanes];
  };
  std::unique_ptr<Tile[]> memory_;
  std::size_t capacity_ = 0;
};

// One point, seen in every lane.
struct Point {
  const double* first;
  std::size_t stride = 1;
  double at(std::size_t coordinate) const { return first[coordinate * stride]; }
  Vector operator[](std::size_t coordinate) const { return {at(coordinate)}; }
};

// A tile's points, one in each lane.
struct Tile {
  const double* first;
  Vector operator[](std::size_t coordinate) const {
    return Vector::load_aligned(first + coordinate * kLanes);
  }
};

// A run of whole tiles.
struct Points {
  const double* data;
  std::size_t coordinates;
  std::size_t tiles;

  Tile tile(std::size_t index) const { return {data + index * coordinates * kLanes}; }
  Point point(std::size_t index) const {
    return {tile(index / kLanes).first + index % kLanes, kLanes};
  }
  Point front() const { return point(0); }
  Point back() const { return point(tiles * kLanes - 1); }
  double extent() const { return back().at(0) - front().at(0); }
  Points slice(std::size_t begin, std::size_t end) const {
    return {tile(begin).first, coordinates, end - begin};
  }
};

// The log-likelihoods of the segments from `start` to `end`, each a Point or a Tile.
template <class Cost, class Start, class End>
Vector log_likelihood(const Cost& cost, Start start, End end) {
  return cost(end[0] - start[0], [&](std::size_t k) { return end[k + 1] - start[k + 1]; });
}

// Owns the points of a stretch of the series.
class PointTable {
 public:
  // Makes `count` points, the i-th at position_of(i), with sums that start from the first. Copies
  // of the last point fill the last tile.
  template <class Cost, class Values, class PositionOf>
  Points fill(const Cost& cost, Values values, std::size_t count, PositionOf position_of) {
    const Cost local = cost;  // A copy that the stores below cannot alias.
    const std::size_t coordinates = local.statistics() + 1;
    const std::size_t tiles = tiles_for(count);
    double* const data = buffer_.reserve(tiles * coordinates);
    double sums[kMostStatistics];
    std::fill_n(sums, local.statistics(), 0.0);
    double magnitude = 0;
    std::size_t position = position_of(0);
    for (std::size_t index = 0; index < tiles * kLanes; ++index) {
      for (const std::size_t next = position_of(std::min(index, count - 1)); position < next;) {
        magnitude += local.add(values[position++], sums);
      }
      double* const point = data + index / kLanes * coordinates * kLanes + index % kLanes;
      point[0] = static_cast<double>(static_cast<std::int64_t>(position));
      for (std::size_t k = 1; k < coordinates; ++k) point[k * kLanes] = sums[k - 1];
      if (index % 65536 == 65535) jobs::checkpoint();
    }
    tolerance_ = 1e-10 + 2e-15 * magnitude;
    return {data, coordinates, tiles};
  }

  // Scores from these points that are closer than this count as equal.
  double tolerance() const { return tolerance_; }

 private:
  Buffer buffer_;
  double tolerance_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
