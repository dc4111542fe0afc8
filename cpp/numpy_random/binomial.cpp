#include <array>
#include <cmath>

#include "numpy_random/counts.hpp"

namespace randcore::numpy_random {
namespace {

constexpr std::int64_t kRejected = -1;

// Takes P(0), P(1), ... from a uniform until the next is no less than what remains.
void by_inversion(Stream& stream, std::int64_t n, double p, std::span<std::int64_t> out) {
  const auto trials = static_cast<double>(n);
  const double q = 1 - p;
  const double limit = std::min(trials, trials * p + 10 * std::sqrt(trials * p * q + 1));
  std::vector<double> chances{
      std::exp(trials * (stream.dialect.log1p ? std::log1p(-p) : std::log(q)))};
  for (std::int64_t k = 1; k <= static_cast<std::int64_t>(limit); ++k) {
    chances.push_back(static_cast<double>(n - k + 1) * p * chances.back() /
                      (static_cast<double>(k) * q));
  }

  // A cell of uniforms that lies clear of every boundary has one answer, whatever the rounding.
  constexpr std::int64_t kCells = 2048;
  std::array<std::int16_t, kCells> answers{};
  answers.fill(kRejected);
  double below = 0;
  for (std::size_t k = 0; k < chances.size(); below += chances[k++]) {
    const std::int64_t end = whole_part(std::min(below + chances[k] - 1e-9, 1.0) * kCells);
    for (std::int64_t cell = k == 0 ? 0 : whole_part((below + 1e-9) * kCells) + 1; cell < end;) {
      answers[cell++] = static_cast<std::int16_t>(k);
    }
  }

  alignas(64) double uniforms[kBatch];
  for (std::size_t made = 0; made < out.size();) {
    const std::span batch(uniforms, std::min(out.size() - made, kBatch));
    stream.take(batch);
    for (double u : batch) {
      if (const auto answer = answers[static_cast<std::int64_t>(u * kCells)]; answer != kRejected) {
        out[made++] = answer;
        continue;
      }
      std::size_t k = 0;
      while (k < chances.size() && u > chances[k]) u -= chances[k++];
      if (k < chances.size()) out[made++] = static_cast<std::int64_t>(k);
    }
  }
}

// The hat is a triangle, two parallelograms and two exponential tails. The first uniform picks
// among them by their areas, and the triangle lies wholly under the curve.
class Btpe {
 public:
  Btpe(std::int64_t n, double p, bool corrected)
      : n_(n),
        mode_(whole_part(static_cast<double>(n) * p + p)),
        p_(p),
        q_(1 - p),
        variance_(static_cast<double>(n) * p * q_),
        triangle_(std::floor(2.195 * std::sqrt(variance_) - 4.6 * q_) + 0.5),
        centre_(static_cast<double>(mode_) + 0.5),
        left_(centre_ - triangle_),
        right_(centre_ + triangle_),
        band_(0.134 + 20.5 / (15.3 + static_cast<double>(mode_))),
        corrected_(corrected),
        ratios_(mode_) {
    const double peak = static_cast<double>(n) * p + p;
    const auto rate = [](double a) { return a * (1 + a / 2); };
    left_rate_ = rate((peak - left_) / (peak - left_ * p));
    right_rate_ = rate((right_ - peak) / (right_ * q_));
    to_tails_ = triangle_ * (1 + 2 * band_);
    to_right_tail_ = to_tails_ + band_ / left_rate_;
    area_ = to_right_tail_ + band_ / right_rate_;
  }

  // Each region has its own loop, since a branch among them could not be predicted.
  void attempt(const double* uniforms, std::span<std::int64_t> counts) {
    std::size_t bands[kBatch];
    std::size_t tails[kBatch];
    std::size_t in_bands = 0;
    std::size_t in_tails = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const double u = uniforms[2 * i] * area_;
      counts[i] = static_cast<std::int64_t>(centre_ - triangle_ * uniforms[2 * i + 1] + u);
      bands[in_bands] = tails[in_tails] = i;
      in_bands += static_cast<int>(u > triangle_) - static_cast<int>(u > to_tails_);
      in_tails += static_cast<int>(u > to_tails_);
    }
    double heights[kBatch];
    std::size_t doubts = 0;  // The list of them takes the place of `bands`.
    for (const std::size_t i : std::span(bands, in_bands)) {
      const double x = left_ + (uniforms[2 * i] * area_ - triangle_) / band_;
      heights[i] = uniforms[2 * i + 1] * band_ + 1 -
                   std::abs(static_cast<double>(mode_) - x + 0.5) / triangle_;
      counts[i] = whole_part(x);
    }
    for (const std::size_t i : std::span(bands, in_bands)) {
      const int above = static_cast<int>(heights[i] > 1);
      counts[i] |= -above;
      bands[doubts] = i;
      doubts += 1 - above;
    }
    const double edges[] = {left_, right_};
    const double rates[] = {left_rate_, right_rate_};
    const double slopes[] = {left_rate_, -right_rate_};
    const double starts[] = {to_tails_, to_right_tail_};
    for (const std::size_t i : std::span(tails, in_tails)) {
      const double u = uniforms[2 * i] * area_;
      const double v = uniforms[2 * i + 1];
      const int side = static_cast<int>(u > to_right_tail_);
      heights[i] = v * (u - starts[side]) * rates[side];
      counts[i] = v == 0 ? kRejected : whole_part(edges[side] + std::log(v) / slopes[side]);
      if (counts[i] > n_) counts[i] = kRejected;
      if (counts[i] >= 0) bands[doubts++] = i;
    }
    for (const std::size_t i : std::span(bands, doubts)) counts[i] = judged(counts[i], heights[i]);
  }

 private:
  // The count, if `height` is at most P(count) / P(mode).
  std::int64_t judged(std::int64_t count, double height) {
    const std::int64_t distance = std::abs(count - mode_);
    const auto k = static_cast<double>(distance);
    bool rejected = false;
    if (distance > 20 && k < variance_ / 2 - 1) {
      const double slack = (k / variance_) * ((k * (k / 3 + 0.625) + 1.0 / 6) / variance_ + 0.5);
      const double normal = static_cast<double>(-distance * distance) / (2 * variance_);
      const double level = std::log(height);
      rejected = level > normal + slack;
      const int sure = static_cast<int>(rejected) | static_cast<int>(level < normal - slack);
      if (sure == 0) rejected = level > ratios_(count, [this](auto y) { return log_ratio(y); });
    } else {
      rejected = height > ratios_(count, [this](std::int64_t y) { return ratio(y); });
    }
    return count | -static_cast<std::int64_t>(rejected);
  }

  // P(count) / P(mode), factor by factor.
  [[nodiscard]] double ratio(std::int64_t count) const {
    const double odds = p_ / q_;
    const double top = odds * static_cast<double>(n_ + 1);
    double product = 1;
    for (auto i = mode_ + 1; i <= count; ++i) product *= top / static_cast<double>(i) - odds;
    for (auto i = count + 1; i <= mode_; ++i) product /= top / static_cast<double>(i) - odds;
    return product;
  }

  // Its logarithm, by Stirling's series.
  [[nodiscard]] double log_ratio(std::int64_t count) const {
    const auto series = [first = corrected_ ? 13860.0 : 13680.0](double x) {
      const double s = x * x;
      return (first - (462 - (132 - (99 - 140 / s) / s) / s) / s) / x / 166320;
    };
    const auto real = [](std::int64_t whole) { return static_cast<double>(whole); };
    const double x = real(count + 1);
    const double f = real(mode_ + 1);
    const double z = real(n_ - mode_ + 1);
    const double w = real(n_ - count + 1);
    const double sign = corrected_ ? -1 : 1;
    return centre_ * std::log(f / x) + (real(n_ - mode_) + 0.5) * std::log(z / w) +
           real(count - mode_) * std::log(w * p_ / (x * q_)) + series(f) + series(z) +
           sign * series(x) + sign * series(w);
  }

  std::int64_t n_, mode_;
  double p_, q_, variance_;
  double triangle_;  // its half width, and its area
  double centre_, left_, right_;
  double band_;  // the height of the parallelograms
  double left_rate_, right_rate_;
  double to_tails_, to_right_tail_, area_;  // running totals of the regions' areas
  bool corrected_;
  Memo ratios_;  // A count only ever needs one of ratio() and log_ratio().
};

}  // namespace

void binomial(Stream& stream, std::int64_t n, double p, std::span<std::int64_t> out) {
  const double rarer = p <= 0.5 ? p : 1 - p;
  if (rarer * static_cast<double>(n) <= 30) {
    by_inversion(stream, n, rarer, out);
  } else {
    Btpe hat(n, rarer, stream.dialect.stirling);
    by_pairs(stream, out, hat);
  }
  if (p <= 0.5) return;
  for (std::int64_t& count : out) count = n - count;
}

}  // namespace randcore::numpy_random
