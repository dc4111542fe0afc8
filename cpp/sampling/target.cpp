#include "sampling/target.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "jobs/checkpoint.hpp"

namespace randcore::sampling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNegligible = 15;  // a fall in log density

// Past this many failures, only every power of two is looked into.
constexpr std::uint64_t kAlwaysTraced = 32;

}  // namespace

Target::Target(model::Function& log_density, model::Transform transform, std::vector<double> low,
               std::vector<double> high, bool strict)
    : log_density_(log_density),
      transform_(std::move(transform)),
      low_(std::move(low)),
      high_(std::move(high)),
      strict_(strict) {}

bool Target::in_box(const double* point) const {
  bool inside = true;
  for (std::size_t j = 0; j < low_.size(); ++j)
    inside &= low_[j] <= point[j] && point[j] <= high_[j];
  return inside;
}

std::size_t Target::admit(std::span<const double> points, std::span<double> log_jacobians) {
  const std::size_t free = dimension();
  const std::size_t width = transform_.dimension();
  const bool identity = transform_.is_identity();
  admitted_.resize(log_jacobians.size() * width);
  std::size_t count = 0;
  for (std::size_t i = 0; i < log_jacobians.size(); ++i) {
    const double* const from = &points[i * free];
    double* const point = &admitted_[count * width];
    bool finite = true;
    for (std::size_t j = 0; identity && j < width; ++j) {
      point[j] = from[j];
      finite &= std::abs(from[j]) < kInfinity;
    }
    const double log_jacobian = identity ? 0 : transform_.constrain(from, point);
    const bool admitted = finite && log_jacobian > -kInfinity && in_box(point);
    log_jacobians[i] = admitted ? log_jacobian : -kInfinity;
    count += static_cast<std::size_t>(admitted);
  }
  return count;
}

bool Target::evaluate(std::span<const double> points, std::span<double> values,
                      std::span<double> gradients) {
  const std::size_t free = dimension();
  const std::size_t width = transform_.dimension();
  const std::size_t count = admit(points, values);
  if (count == 0) return false;
  results_.resize(count);
  slopes_.resize(gradients.empty() ? 0 : count * width);
  intact_.assign(admitted_.data(), admitted_.data() + slopes_.size());
  log_density_.evaluate({admitted_.data(), count * width}, results_, slopes_);

  bool failed = false;
  for (std::size_t i = 0, k = 0; i < values.size(); ++i) {
    if (values[i] == -kInfinity) continue;
    failed |= !(results_[k] < kInfinity);
    values[i] += results_[k] < kInfinity ? results_[k] : std::numeric_limits<double>::quiet_NaN();
    if (!gradients.empty()) {
      transform_.pull_back(&points[i * free], &intact_[k * width], &slopes_[k * width],
                           &gradients[i * free], true);
    }
    ++k;
  }
  return failed;
}

void Target::excuse(std::span<const double> point, double log_density,
                    std::span<const double> failed) {
  ++failures_;
  if (failures_ > kAlwaysTraced && !std::has_single_bit(failures_)) return;
  // Bisection closes in on the place where the function starts to fail.
  std::vector<double> between(point.size());
  double good = 0;
  double bad = 1;
  while (!strict_ && bad - good > bad / 256 && bad > 1e-30) {
    const double share = good > 0 ? (good + bad) / 2 : bad / 4;
    for (std::size_t j = 0; j < point.size(); ++j) {
      between[j] = point[j] + share * (failed[j] - point[j]);
    }
    double value = 0;
    (evaluate(between, {&value, 1}) ? bad : good) = share;
    if (value < log_density - kNegligible) return;
  }
  std::vector<double> where(transform_.dimension());
  transform_.constrain(failed.data(), where.data());
  throw BadValue(std::move(where));
}

void Target::constrain(std::span<double> rows, std::size_t count) const {
  if (transform_.is_identity()) return;
  std::vector<double> free(dimension());
  for (std::size_t i = count; i-- > 0;) {
    std::copy_n(&rows[i * free.size()], free.size(), free.data());
    transform_.constrain(free.data(), &rows[i * transform_.dimension()]);
    if (i % 512 == 0) jobs::checkpoint();
  }
}

}  // namespace randcore::sampling
