// The places where a segment may start or end, each with the running sums of the values before it.
//
// A point is a position followed by the sums, so the difference of two points describes a segment.
// Points are stored in tiles of one vector's width, coordinate by coordinate.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "jobs/checkpoint.hpp"
#include "segmentation/buffer.hpp"
#include "segmentation/costs.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

constexpr std::size_t kLanes = Vector::size;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr std::size_t tiles_for(std::size_t points) { return (points + kLanes - 1) / kLanes; }

XSIMD_INLINE Vector load(const double* values, std::size_t tile) {
  return Vector::load_aligned(values + tile * kLanes);
}

XSIMD_INLINE void store(Vector vector, double* values, std::size_t tile) {
  vector.store_aligned(values + tile * kLanes);
}

// Makes room for `tiles` vectors.
inline double* reserve(Buffer& buffer, std::size_t tiles) { return buffer.reserve(tiles * kLanes); }

// One point, seen in every lane.
struct Point {
  const double* first;
  std::size_t stride = 1;
  double at(std::size_t coordinate) const { return first[coordinate * stride]; }
  XSIMD_INLINE Vector operator[](std::size_t coordinate) const { return {at(coordinate)}; }
};

// A tile's points, one in each lane.
struct Tile {
  const double* first;
  XSIMD_INLINE Vector operator[](std::size_t coordinate) const {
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

// The sums of the segments from `start` to `end`, each a Point or a Tile.
template <class Start, class End>
struct Sums {
  Start start;
  End end;
  XSIMD_INLINE Vector operator()(std::size_t k) const { return end[k + 1] - start[k + 1]; }
};

template <class Cost, class Start, class End>
XSIMD_INLINE Vector log_likelihood(const Cost& cost, Start start, End end) {
  return cost(end[0] - start[0], Sums<Start, End>{start, end});
}

// Owns the points of a stretch of the series.
template <class Model>
class PointTable {
 public:
  explicit PointTable(const Model& model) : cost_(model), values_(model.values) {}

  // Makes a point at each of `count` positions from `first`, with sums that start there.
  Points fill(std::size_t first, std::size_t count) {
    start(first, {}, count);
    append<true>(count - 1);
    return finish(first);
  }

  // The same, but with sums that go on from those of the point `first`.
  Points fill(Point first, std::size_t count) {
    Totals sums{};
    for (std::size_t k = 1; k < coordinates(); ++k) sums[k - 1] = first.at(k);
    const auto position = static_cast<std::size_t>(first.at(0));
    start(position, sums, count);
    append<true>(count - 1);
    return finish(position);
  }

  // Makes points at the two ends of the series and at the increasing `places` between them.
  Points fill(std::span<const std::int64_t> places) {
    start(0, {}, places.size() + 2);
    for (std::size_t index = 0; index <= places.size(); ++index) {
      const std::size_t place = index < places.size() ? places[index] : values_.size();
      append<false>(place - position_ - 1);
      append<true>(1);
    }
    return finish(0);
  }

  // At each point, the log-likelihood with a segment for every value. No segment's log-likelihood
  // exceeds the difference between the ceilings at its two ends.
  const double* ceilings() const { return ceilings_.data(); }

  // Scores from these points that are closer than this count as equal.
  double tolerance() const { return tolerance_; }

 private:
  using Totals = std::array<double, Cost<Model>::kMostStatistics>;

  std::size_t coordinates() const { return cost_.statistics() + 1; }

  void start(std::size_t first, const Totals& sums, std::size_t count) {
    reserve(points_, tiles_for(count) * coordinates());
    reserve(ceilings_, tiles_for(count));
    position_ = first;
    sums_ = sums;
    ceiling_ = 0;
    write(0, position_, sums_, ceiling_);
    size_ = 1;
  }

  // Counts the next values into the sums, and makes a point after each if kKeep.
  template <bool kKeep>
  void append(std::size_t count) {
    constexpr std::size_t kPiece = 65536;
    for (; count > kPiece; count -= kPiece) {
      append_piece<kKeep>(kPiece);
      jobs::checkpoint();
    }
    append_piece<kKeep>(count);
  }

  template <bool kKeep>
  void append_piece(std::size_t count) {
    // Copies, which can stay in registers while points are stored.
    const Cost<Model> cost = cost_;
    Totals sums = sums_;
    double ceiling = ceiling_;
    for (std::size_t step = 0; step < count; ++step) {
      ceiling += cost.add(values_[position_ + step], sums.data());
      if constexpr (kKeep) write(size_ + step, position_ + step + 1, sums, ceiling);
    }
    sums_ = sums;
    ceiling_ = ceiling;
    position_ += count;
    if constexpr (kKeep) size_ += count;
  }

  XSIMD_INLINE void write(std::size_t index, std::size_t position, const Totals& sums,
                          double ceiling) const {
    double* const point = points_.data() + index / kLanes * coordinates() * kLanes + index % kLanes;
    point[0] = static_cast<double>(static_cast<std::int64_t>(position));
    for (std::size_t k = 1; k < coordinates(); ++k) point[k * kLanes] = sums[k - 1];
    ceilings_.data()[index] = ceiling;
  }

  // Copies of the last point fill the last tile.
  Points finish(std::size_t first) {
    for (; size_ % kLanes != 0; ++size_) write(size_, position_, sums_, ceiling_);
    const auto length = static_cast<double>(position_ - first);
    tolerance_ = 1e-10 + 2e-15 * cost_.magnitude(length, sums_.data(), ceiling_);
    return {points_.data(), coordinates(), size_ / kLanes};
  }

  Cost<Model> cost_;
  decltype(Model::values) values_;
  Buffer points_;
  Buffer ceilings_;
  double tolerance_ = 0;

  // How many points there are so far, and what the last one holds.
  std::size_t size_ = 0;
  std::size_t position_ = 0;
  Totals sums_{};
  double ceiling_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
