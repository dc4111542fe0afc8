#include "r_random/beta.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace randcore::r_random {
namespace {

// ln 4 and 1 + ln 5, to the digits that the paper prints.
constexpr double kLogFour = 1.3862944;
constexpr double kOnePlusLogFive = 2.609438;

struct Proposal {
  double v;
  double w;
};

Proposal propose(double u, double spread, double shape) {
  const double v = spread * std::log(u / (1 - u));
  return {v, std::min(shape * std::exp(v), std::numeric_limits<double>::max())};
}

}  // namespace

Beta::Beta(double a, double b)
    : small_(std::min(a, b)), large_(std::max(a, b)), first_is_small_(a <= b) {
  const double sum = a + b;
  spread_ = small_ > 1 ? std::sqrt((sum - 2) / (2 * small_ * large_ - sum)) : 1 / small_;
  offset_ = small_ + 1 / spread_;
  if (small_ > 1) return;
  const double delta = 1 + large_ - small_;
  low_cut_ = delta * (0.0138889 + 0.0416667 * small_) / (large_ * spread_ - 0.777778);
  high_cut_ = 0.25 + (0.5 + 0.25 / delta) * small_;
}

double Beta::operator()(Stream& stream) const {
  if (small_ > 1) {
    const double w = both_above_one(stream);
    return (first_is_small_ ? w : large_) / (large_ + w);
  }
  if (large_ == 0) return stream.uniform() < 0.5 ? 0 : 1;
  if (small_ == 0) return first_is_small_ ? 0 : 1;
  const double w = one_small(stream);
  return (first_is_small_ ? small_ : w) / (small_ + w);
}

double Beta::both_above_one(Stream& stream) const {
  const double sum = small_ + large_;
  while (true) {
    const double u = stream.uniform();
    const double z = u * u * stream.uniform();
    const auto [v, w] = propose(u, spread_, small_);
    const double r = offset_ * v - kLogFour;
    const double s = small_ + r - w;
    if (s + kOnePlusLogFive >= 5 * z) return w;
    const double log_z = std::log(z);
    if (s > log_z || r + sum * std::log(sum / (large_ + w)) >= log_z) return w;
  }
}

double Beta::one_small(Stream& stream) const {
  const double sum = small_ + large_;
  while (true) {
    const double u = stream.uniform();
    const double second = stream.uniform();
    const double z = u * u * second;
    const bool low = u < 0.5;
    if (low ? 0.25 * second + z - u * second >= low_cut_ : z > 0.25 && z >= high_cut_) continue;
    const auto [v, w] = propose(u, spread_, large_);
    if (!low && z <= 0.25) return w;
    if (sum * (std::log(sum / (small_ + w)) + v) - kLogFour >= std::log(z)) return w;
  }
}

}  // namespace randcore::r_random
