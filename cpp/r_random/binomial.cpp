#include "r_random/binomial.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace randcore::r_random {
namespace {

double stirling_term(double x) {
  const double square = x * x;
  return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320;
}

}  // namespace

void Binomial::build_hat() {
  const double q = 1 - p_;
  mode_ = truncated(n_ * p_ + p_);
  const double peak = n_ * p_ + p_;
  const double centre = mode_ + 0.5;
  const auto rate = [](double a) { return a * (1 + 0.5 * a); };
  hat_.triangle = truncated(2.195 * std::sqrt(n_ * p_ * q) - 4.6 * q) + 0.5;
  hat_.left = centre - hat_.triangle;
  hat_.right = centre + hat_.triangle;
  hat_.height = 0.134 + 20.5 / (15.3 + mode_);
  hat_.left_rate = rate((peak - hat_.left) / (peak - hat_.left * p_));
  hat_.right_rate = rate((hat_.right - peak) / (hat_.right * q));
  hat_.middle = hat_.triangle * (1 + 2 * hat_.height);
  hat_.with_left = hat_.middle + hat_.height / hat_.left_rate;
  hat_.total = hat_.with_left + hat_.height / hat_.right_rate;
}

void Binomial::repeat() { inverted_ ? inversion_.guide(ratio_) : masses_.enable(); }

bool Binomial::fill(Stream& stream, std::span<std::int64_t> out) {
  if (inverted_) return false;
  random::in_parts(out, random::kBatch, [&](std::span<std::int64_t> part) {
    double counts[random::kBatch];
    fill_by_rejection(
        stream, {counts, part.size()},
        [&] { return std::array{stream.uniform(), stream.uniform()}; },
        [this](double u, double v) { return attempt(u, v); });
    for (std::size_t i = 0; i < part.size(); ++i)
      part[i] = static_cast<std::int64_t>(oriented(counts[i]));
  });
  return true;
}

double Binomial::by_rejection(Stream& stream) {
  return draw_by_rejection([&] { return std::array{stream.uniform(), stream.uniform()}; },
                           [this](double u, double v) { return attempt(u, v); });
}

inline Attempt Binomial::attempt(double u, double v) {
  const double centre = mode_ + 0.5;
  u *= hat_.total;
  if (u <= hat_.triangle) return {truncated(centre - hat_.triangle * v + u), true};
  if (u <= hat_.middle) {
    const double x = hat_.left + (u - hat_.triangle) / hat_.height;
    v = v * hat_.height + 1 - std::abs(centre - x) / hat_.triangle;
    return {truncated(x), accepts(truncated(x), v > 0 ? v : 2)};
  }
  const bool left = u <= hat_.with_left;
  const double rate = left ? hat_.left_rate : hat_.right_rate;
  const double k =
      truncated(left ? hat_.left + std::log(v) / rate : hat_.right - std::log(v) / rate);
  return {k,
          k >= 0 && k <= n_ && accepts(k, v * (u - (left ? hat_.middle : hat_.with_left)) * rate)};
}

// Whether v is below the mass of k over that of the mode.
bool Binomial::accepts(double k, double v) {
  const double q = 1 - p_;
  const double variance = n_ * p_ * q;
  const double gap = std::abs(k - mode_);
  if (gap <= 20 || gap >= variance / 2 - 1) {
    return v <= masses_.at(k - mode_, [&] {
      double product = 1;
      const double from = std::min(k, mode_);
      for (int i = 1; i <= gap; ++i) product *= ratio_(from + i);
      return k < mode_ ? 1 / product : product;
    });
  }
  // R squares the gap in 32 bits, which wraps above 46,340, and its draws are ours to match.
  const auto steps = static_cast<std::uint32_t>(gap);
  if (v > 1) return false;
  const double normal = static_cast<std::int32_t>(0 - steps * steps) / (2 * variance);
  const double margin = gap / variance * ((gap * (gap / 3 + 0.625) + 1.0 / 6) / variance + 0.5);
  const double log_v = std::log(v);
  if (std::abs(log_v - normal) > margin) return log_v < normal;
  // As in the published program, all four of Stirling's terms are added.
  const double at_mode = mode_ + 1;
  const double past_mode = n_ + 1 - mode_;
  const double past_k = n_ - k + 1;
  return log_v <= (mode_ + 0.5) * std::log(at_mode / (k + 1)) +
                      (n_ - mode_ + 0.5) * std::log(past_mode / past_k) +
                      (k - mode_) * std::log(past_k * p_ / ((k + 1) * q)) + stirling_term(at_mode) +
                      stirling_term(past_mode) + stirling_term(k + 1) + stirling_term(past_k);
}

}  // namespace randcore::r_random
