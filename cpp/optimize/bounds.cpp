#include "optimize/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace randcore::optimize {

Unbounded::Unbounded(Objective& objective, const Box& box, const Vector& centre)
    : objective_(objective), box_(box), centre_(centre) {
  for (std::size_t i = 0; i < centre.size(); ++i) {
    const double width = box.high[i] - box.low[i];
    if (width == 0) continue;
    const double below = centre[i] - box.low[i];
    const double above = box.high[i] - centre[i];
    double distance = std::min(below, above);
    if (std::isinf(distance)) {
      coordinates_.push_back({i, Kind::kFree, 0, 0, 0});
      continue;
    }
    const double sign = below <= above ? 1 : -1;
    const double bound = below <= above ? box.low[i] : box.high[i];
    if (distance == 0) {  // The transform has no slope there.
      distance = 1e-3 * std::min(width, std::max(1.0, std::abs(bound)));
      centre_[i] = bound + sign * distance;
    }
    if (std::isinf(width)) {
      coordinates_.push_back({i, Kind::kOneBound, bound, sign * distance, std::asinh(1.0)});
    } else {
      const double angle = std::asin(std::sqrt(distance / width));
      coordinates_.push_back({i, Kind::kTwoBounds, bound, sign * width, angle});
    }
  }
}

Vector Unbounded::parameters(const Vector& point) const {
  Vector result = centre_;
  for (std::size_t j = 0; j < size(); ++j) {
    const auto& [i, kind, bound, unit, origin] = coordinates_[j];
    const double change = point[j];
    if (kind == Kind::kFree) {
      result[i] += change;
      continue;
    }
    const auto wave = [one = kind == Kind::kOneBound](double u) {
      return one ? std::sinh(u) : std::sin(u);
    };
    // Both waves have w(a)^2 - w(b)^2 = w(a - b) w(a + b).
    const double value = std::abs(change) < origin / 2
                             ? result[i] + unit * wave(change) * wave(2 * origin + change)
                             : bound + unit * std::pow(wave(origin + change), 2);
    result[i] = std::clamp(value, box_.low[i], box_.high[i]);
  }
  return result;
}

Vectors Unbounded::parameters(const Vectors& points) const {
  Vectors result;
  result.reserve(points.size());
  for (const Vector& point : points) result.push_back(parameters(point));
  return result;
}

double Unbounded::derivative(const Coordinate& coordinate, double change) {
  if (coordinate.kind == Kind::kFree) return 1;
  const double twice = 2 * (coordinate.origin + change);
  return coordinate.unit *
         (coordinate.kind == Kind::kOneBound ? std::sinh(twice) : std::sin(twice));
}

Vectors Unbounded::gradients(const Vectors& points) {
  Vectors result = objective_.gradients(parameters(points));
  for (std::size_t row = 0; row < points.size(); ++row) {
    for (std::size_t j = 0; j < size(); ++j) {
      const Coordinate& coordinate = coordinates_[j];
      result[row][j] = result[row][coordinate.position] * derivative(coordinate, points[row][j]);
    }
    result[row].resize(size());
  }
  return result;
}

Vector Unbounded::to_parameters(const Vector& point, const Vector& direction) const {
  Vector result(centre_.size());
  for (std::size_t j = 0; j < size(); ++j) {
    result[coordinates_[j].position] = direction[j] * derivative(coordinates_[j], point[j]);
  }
  return result;
}

Vector Unbounded::to_coordinates(const Vector& point, const Vector& direction) const {
  Vector result(size());
  for (std::size_t j = 0; j < size(); ++j) {
    result[j] = direction[coordinates_[j].position] / derivative(coordinates_[j], point[j]);
  }
  return result;
}

Vector Unbounded::natural_sizes(const Vector& point) const {
  Vector sizes(size());
  for (std::size_t j = 0; j < size(); ++j) {
    const auto& [i, kind, bound, unit, origin] = coordinates_[j];
    const double value = centre_[i] != 0 ? std::abs(centre_[i]) : 1;
    sizes[j] = kind == Kind::kFree
                   ? std::max(value, std::abs(centre_[i] + point[j]))
                   : std::min(origin, value / std::abs(derivative(coordinates_[j], 0)));
  }
  return sizes;
}

}  // namespace randcore::optimize
