#include <cmath>
#include <utility>

#include "math/log_gamma.hpp"
#include "numpy_random/counts.hpp"

namespace randcore::numpy_random {
namespace {

// Counts the uniforms that keep their product above e^-mean. Where a value starts depends on those
// before it, so the count is worked out for every possible start, which needs no branch.
void by_products(Stream& stream, double mean, std::span<std::int64_t> out) {
  const double limit = std::exp(-mean);
  const auto most = static_cast<std::int64_t>(mean + 2.5 * std::sqrt(mean) + 1.5);
  alignas(64) double uniforms[kBatch + 2 * kWidest];
  alignas(64) std::int64_t runs[kBatch];
  double product = 1;  // of a value that is too large for `runs`, or that straddles two batches
  std::int64_t count = 0;
  for (std::size_t made = 0; made < out.size();) {
    const std::size_t held = std::min(out.size() - made, kBatch);
    stream.take(std::span(uniforms, held));
    std::fill_n(uniforms + held, 2 * kWidest, 1.0);
    simd::dispatch<Products>([&](auto f) { f.count_above(uniforms, limit, most, {runs, held}); });
    for (std::size_t i = 0; i < held;) {
      if (count == 0 && runs[i] < most) {
        out[made++] = runs[i];
        i += runs[i] + 1;
      } else if (product *= uniforms[i++]; product > limit) {
        ++count;
      } else {
        out[made++] = std::exchange(count, 0);
        product = 1;
      }
    }
  }
}

class TransformedRejection {
 public:
  TransformedRejection(double mean, const Referee& referee)
      : mean_(mean),
        log_mean_(std::log(mean)),
        b_(0.931 + 2.53 * std::sqrt(mean)),
        a_(-0.059 + 0.02483 * b_),
        log_height_(std::log(1.1239 + 1.1328 / (b_ - 3.4))),
        safe_(0.9277 - 3.6224 / (b_ - 2)),
        margin_(1e-9 + 0x1p-48 * mean * log_mean_),
        referee_(referee),
        log_chances_(static_cast<std::int64_t>(mean)) {}

  void attempt(const double* uniforms, std::span<std::int64_t> counts) {
    std::size_t doubtful[kBatch];
    std::size_t doubts = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const double u = uniforms[2 * i] - 0.5;
      const double edge = 0.5 - std::abs(u);
      const double candidate = (2 * a_ / edge + b_) * u + mean_ + 0.43;
      counts[i] = whole_part(std::max(-1.0, std::min(candidate, 1e18)));
      doubtful[doubts] = i;
      doubts += static_cast<int>(edge < 0.07) | static_cast<int>(uniforms[2 * i + 1] > safe_);
    }
    for (const std::size_t i : std::span(doubtful, doubts)) {
      const bool accepted =
          counts[i] >= 0 && accepts(counts[i], uniforms[2 * i], uniforms[2 * i + 1]);
      counts[i] |= static_cast<std::int64_t>(accepted) - 1;
    }
  }

 private:
  bool accepts(std::int64_t count, double u, double v) {
    const double edge = 0.5 - std::abs(u - 0.5);
    if (edge < 0.013 && v > edge) return false;
    const double log_chance = log_chances_(count, [this](std::int64_t whole) {
      const auto k = static_cast<double>(whole);
      return k * log_mean_ - mean_ - math::log_gamma(k + 1);
    });
    const double gap = std::log(v / (a_ / (edge * edge) + b_)) + log_height_ - log_chance;
    return std::abs(gap) > margin_ ? gap < 0 : referee_(u, v);
  }

  double mean_, log_mean_, b_, a_, log_height_, safe_;
  double margin_;  // above the rounding errors of any formula for the log of a chance
  const Referee& referee_;
  Memo log_chances_;
};

}  // namespace

void poisson(Stream& stream, double mean, const Referee& referee, std::span<std::int64_t> out) {
  if (mean < 10) return by_products(stream, mean, out);
  TransformedRejection hat(mean, referee);
  by_pairs(stream, out, hat);
}

}  // namespace randcore::numpy_random
