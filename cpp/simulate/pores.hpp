// Equal round pores in the wall of the unit ball. A grid lists the pores near each of its cells, so
// the distance to the nearest takes O(1) time however many there are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace randcore::simulate {

struct Point {
  double x;
  double y;
  double z;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Point operator*(double k, Point a) { return {k * a.x, k * a.y, k * a.z}; }
constexpr double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

class Pores {
 public:
  // `centres` are unit vectors, and a rim is `angle` from its centre: pi for the whole wall.
  Pores(std::span<const Point> centres, double angle, double reach);

  [[nodiscard]] double reach() const { return reach_; }

  // The distance from `point`, which is `radius` from the centre, to a pore; or reach() if less.
  [[nodiscard]] double distance(Point point, double radius) const {
    const std::size_t cell = cell_at(index_of(point.x), index_of(point.y), index_of(point.z));
    if (starts_[cell] == starts_[cell + 1]) return reach_;
    double height = -radius;  // along the axis of the nearest pore
    for (std::size_t i = starts_[cell]; i < starts_[cell + 1]; ++i) {
      height = std::max(height, dot(point, near_[i]));
    }
    if (height >= radius * rim_height_) return std::min(reach_, 1 - radius);
    const double across =
        std::sqrt((radius - height) * std::max(0.0, radius + height)) - rim_radius_;
    const double along = height - rim_height_;
    return std::min(reach_, std::sqrt(across * across + along * along));
  }

 private:
  [[nodiscard]] int index_of(double coordinate) const {
    return std::clamp(static_cast<int>((coordinate + 1) * (cells_ / 2.0)), 0, cells_ - 1);
  }
  [[nodiscard]] std::size_t cell_at(int i, int j, int k) const {
    return (i * cells_ + j) * cells_ + k;
  }

  double rim_radius_;
  double rim_height_;
  double reach_;
  int cells_;                          // along each axis
  std::vector<std::uint32_t> starts_;  // where each cell's pores start in near_
  std::vector<Point> near_;
};

}  // namespace randcore::simulate
