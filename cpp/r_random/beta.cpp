#include "r_random/beta.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace randcore::r_random {
namespace {

// ln 4 and 1 + ln 5, to the digits that the paper prints.
constexpr double kLogFour = 1.3862944;
constexpr double kOnePlusLogFive = 2.609438;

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
  if (large_ == 0) return stream.uniform() < 0.5 ? 0 : 1;
  if (small_ == 0) return first_is_small_ ? 0 : 1;
  return draw_by_rejection([&] { return inputs(stream); },
                           [this](auto... round) { return attempt(round...); });
}

bool Beta::fill(Stream& stream, std::span<double> out) const {
  if (small_ == 0) return false;
  fill_by_rejection(
      stream, out, [&] { return inputs(stream); },
      [this](auto... round) { return attempt(round...); });
  return true;
}

std::array<double, 4> Beta::inputs(Stream& stream) const {
  const double u = stream.uniform();
  const double second = stream.uniform();
  return {u, second, spread_ * std::log(u / (1 - u)), std::log(u * u * second)};
}

// The paper's quick tests are kept beside the full one, as their rounded constants decide a few
// draws.
Attempt Beta::attempt(double u, double second, double v, double log_z) const {
  const bool both_above_one = small_ > 1;
  const double own = both_above_one ? small_ : large_;
  const double other = both_above_one ? large_ : small_;
  const double sum = small_ + large_;
  const double z = u * u * second;
  const double w = std::min(own * std::exp(v), std::numeric_limits<double>::max());
  const double log_share = std::log(sum / (other + w));
  const double value = (first_is_small_ == both_above_one ? w : other) / (other + w);
  if (both_above_one) {
    const double r = offset_ * v - kLogFour;
    const double s = small_ + r - w;
    return {value, std::max(s + kOnePlusLogFive - 5 * z, r + sum * log_share - log_z) >= 0};
  }
  const bool full = sum * (log_share + v) - kLogFour >= log_z;
  if (u < 0.5) return {value, 0.25 * second + z - u * second < low_cut_ && full};
  return {value, z <= 0.25 || (z < high_cut_ && full)};
}

}  // namespace randcore::r_random
