#include "r_random/hypergeometric.hpp"

#include <algorithm>
#include <cmath>

#include "math/log_gamma.hpp"

namespace randcore::r_random {
namespace {

constexpr double kLeastModeToReject = 10;

// From 8 on, the published program stops after two of Stirling's terms, and R's draws show it.
double log_factorial(double k) {
  if (k < 8) return math::log_gamma(k + 1);
  return math::kHalfLogTwoPi + (k + 0.5) * std::log(k) - k + (1.0 / 12 - 1 / (360 * k * k)) / k;
}

}  // namespace

Hypergeometric::Hypergeometric(double white, double black, double drawn) {
  const double total = white + black;
  const bool left_behind = 2 * drawn >= total;
  const bool swapped = white > black;
  urn_ = {std::min(white, black), std::max(white, black), left_behind ? total - drawn : drawn};
  const auto [rare, common, taken] = urn_;
  sign_ = left_behind == swapped ? 1 : -1;
  offset_ = left_behind ? (swapped ? drawn - black : white) : (swapped ? drawn : 0);
  most_ = std::min(rare, taken);
  mode_ = truncated((taken + 1) * (rare + 1) / (total + 2));
  if (mode_ < kLeastModeToReject) {
    inversion_.start(std::exp(log_factorial(common) + log_factorial(total - taken) -
                              log_factorial(common - taken) - log_factorial(total)),
                     most_);
    return;
  }
  const double variance = (total - taken) * taken * rare * common / (total - 1) / total / total;
  const double half_width = truncated(1.5 * std::sqrt(variance)) + 0.5;
  at_mode_ = log_arrangements(mode_);
  hat_.left = mode_ + 0.5 - half_width;
  hat_.right = mode_ + 0.5 + half_width;
  hat_.left_rate = std::log(urn_(hat_.left));
  hat_.right_rate = -std::log(urn_(hat_.right));
  hat_.rectangle = 2 * half_width;
  hat_.with_left =
      hat_.rectangle + std::exp(at_mode_ - log_arrangements(hat_.left)) / hat_.left_rate;
  hat_.total =
      hat_.with_left + std::exp(at_mode_ - log_arrangements(hat_.right - 1)) / hat_.right_rate;
}

// The part of -ln(mass) that depends on x.
double Hypergeometric::log_arrangements(double x) const {
  return log_factorial(x) + log_factorial(urn_.rare - x) + log_factorial(urn_.taken - x) +
         log_factorial(urn_.common - urn_.taken + x);
}

void Hypergeometric::repeat() {
  mode_ < kLeastModeToReject ? inversion_.guide(urn_) : masses_.enable();
}

double Hypergeometric::operator()(Stream& stream) {
  if (mode_ >= kLeastModeToReject) return offset_ + sign_ * by_rejection(stream);
  int x = most_ == 0 ? 0 : -1;
  while (x < 0) x = inversion_.find(stream.uniform(), urn_);
  return offset_ + sign_ * x;
}

double Hypergeometric::by_rejection(Stream& stream) {
  while (true) {
    const double u = stream.uniform() * hat_.total;
    double v = stream.uniform();
    double x = hat_.left + u;
    if (u > hat_.with_left) {
      x = hat_.right - std::log(v) / hat_.right_rate;
      v *= (u - hat_.with_left) * hat_.right_rate;
    } else if (u >= hat_.rectangle) {
      x = hat_.left + std::log(v) / hat_.left_rate;
      v *= (u - hat_.rectangle) * hat_.left_rate;
    }
    x = truncated(x);
    if (x >= 0 && x <= most_ && accepts(x, v)) return x;
  }
}

// Whether v is below the mass of x over that of the mode.
bool Hypergeometric::accepts(double x, double v) {
  return v <= masses_.at(x - mode_, [&] {
    if (mode_ >= 100 && x > 50) return std::exp(at_mode_ - log_arrangements(x));
    double product = 1;
    const double from = std::min(x, mode_);
    for (int i = 1; i <= std::abs(x - mode_); ++i) product *= urn_(from + i);
    return x < mode_ ? 1 / product : product;
  });
}

}  // namespace randcore::r_random
