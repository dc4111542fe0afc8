#include "sampling/density.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "jobs/checkpoint.hpp"
#include "random/engine.hpp"

namespace randcore::sampling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace

double Target::Bound::fold(double& value) const {
  const double u = value;
  if (high == kInfinity || low == -kInfinity) {
    value = high == kInfinity ? low + std::exp(u) : high - std::exp(u);
    return u;
  }
  // Measuring from the nearer bound keeps the precision there.
  const double odds = std::exp(-std::abs(u));
  const double gap = (high - low) * (odds / (1 + odds));
  value = u < 0 ? low + gap : high - gap;
  return -std::abs(u) - 2 * std::log(1 + odds);
}

double Target::Bound::unfold(double value) const {
  if (high == kInfinity) return std::log(value - low);
  if (low == -kInfinity) return std::log(high - value);
  return std::log(value - low) - std::log(high - value);
}

Target::Target(Function& log_density, std::span<const double> low, std::span<const double> high,
               bool unfold)
    : log_density_(log_density), dimension_(low.size()), unfolded_(unfold) {
  for (std::size_t j = 0; j < dimension_; ++j) {
    if (low[j] > -kInfinity || high[j] < kInfinity) bounds_.push_back({j, low[j], high[j]});
  }
}

double Target::admit(std::span<double> point) const {
  double log_jacobian = 0;
  for (const Bound& bound : bounds_) {
    double& x = point[bound.coordinate];
    if (unfolded_) {
      log_jacobian += bound.fold(x);
      if (x == bound.low || x == bound.high) return -kInfinity;  // by rounding
    }
    if (x < bound.low || x > bound.high) return -kInfinity;
  }
  bool finite = true;
  for (const double x : point) finite &= std::abs(x) < kInfinity;
  return finite ? log_jacobian : -kInfinity;
}

void Target::evaluate(std::span<const double> points, std::span<double> values, bool forgiving) {
  admitted_.assign(points.begin(), points.end());
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::span point(&admitted_[i * dimension_], dimension_);
    values[i] = admit(point);
    if (values[i] == -kInfinity) continue;
    if (count < i) std::ranges::copy(point, &admitted_[count * dimension_]);
    ++count;
  }
  if (count == 0) return;
  results_.resize(count);
  log_density_.evaluate({admitted_.data(), count * dimension_}, results_, {});

  const double* result = results_.data();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == -kInfinity) continue;
    const double value = *result++;
    values[i] = value < kInfinity ? values[i] + value : -kInfinity;
    if (value < kInfinity || forgiving) continue;
    BadValue error(points.subspan(i * dimension_, dimension_), value);
    fold(error.point);
    throw std::move(error);
  }
}

void Target::fold(std::span<double> points) const {
  if (!unfolded_ || bounds_.empty()) return;
  random::in_parts(points, dimension_ * random::kBatch, [&](std::span<double> part) {
    for (std::size_t row = 0; row < part.size(); row += dimension_) {
      for (const Bound& bound : bounds_) bound.fold(part[row + bound.coordinate]);
    }
    jobs::checkpoint();
  });
}

void Target::unfold(std::span<double> points) const {
  if (!unfolded_) return;
  for (std::size_t row = 0; row < points.size(); row += dimension_) {
    for (const Bound& bound : bounds_) {
      points[row + bound.coordinate] = bound.unfold(points[row + bound.coordinate]);
    }
  }
}

}  // namespace randcore::sampling
