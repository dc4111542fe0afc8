#include <cmath>

#include "numpy_random/counts.hpp"

namespace randcore::numpy_random {
namespace {

// ln k! with the rounding errors of NumPy's own series, on which a rejection can turn.
double log_factorial(std::int64_t k) {
  constexpr double kSeries[] = {
      -1.39243221690590,      1.796443723688307e-01, -2.955065359477124e-02, 6.410256410256410e-03,
      -1.917526917526918e-03, 8.417508417508418e-04, -5.952380952380952e-04, 7.936507936507937e-04,
      -2.777777777777778e-03, 8.333333333333333e-02};
  if (k < 2) return 0;
  const double x = std::max(static_cast<double>(k) + 1, 7.0);
  const double square = (1 / x) * (1 / x);
  double series = 0;
  for (const double term : kSeries) series = series * square + term;
  double sum = series / x + 0.5 * 1.8378770664093453 + (x - 0.5) * std::log(x) - x;
  for (std::int64_t factor = 6; factor > k; --factor) sum -= std::log(static_cast<double>(factor));
  return sum;
}

// Counts the uniforms that keep their product above e^-mean.
void by_products(Stream& stream, double mean, std::span<std::int64_t> out) {
  const double limit = std::exp(-mean);
  sample_each(stream, out, [limit](Reader<double>& uniforms) {
    std::int64_t count = 0;
    for (double product = uniforms.next(); product > limit; product *= uniforms.next()) ++count;
    return count;
  });
}

class TransformedRejection {
 public:
  explicit TransformedRejection(double mean)
      : mean_(mean),
        log_mean_(std::log(mean)),
        b_(0.931 + 2.53 * std::sqrt(mean)),
        a_(-0.059 + 0.02483 * b_),
        log_height_(std::log(1.1239 + 1.1328 / (b_ - 3.4))),
        safe_(0.9277 - 3.6224 / (b_ - 2)),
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
      const double edge = 0.5 - std::abs(uniforms[2 * i] - 0.5);
      const double v = uniforms[2 * i + 1];
      const bool accepted =
          counts[i] >= 0 && !(edge < 0.013 && v > edge) && under_curve(counts[i], edge, v);
      counts[i] |= static_cast<std::int64_t>(accepted) - 1;
    }
  }

 private:
  bool under_curve(std::int64_t count, double edge, double v) {
    const double log_chance = log_chances_(count, [this](std::int64_t k) {
      return -mean_ + static_cast<double>(k) * log_mean_ - log_factorial(k);
    });
    // One logarithm settles it, unless the two sides are close enough for rounding to matter.
    const double slope = a_ / (edge * edge) + b_;
    const double gap = std::log(v / slope) + log_height_ - log_chance;
    if (std::abs(gap) > 1e-9) return gap < 0;
    return std::log(v) + log_height_ - std::log(slope) <= log_chance;
  }

  double mean_, log_mean_, b_, a_, log_height_, safe_;
  Memo log_chances_;
};

}  // namespace

void poisson(Stream& stream, double mean, std::span<std::int64_t> out) {
  if (mean < 10) return by_products(stream, mean, out);
  TransformedRejection hat(mean);
  by_pairs(stream, out, hat);
}

}  // namespace randcore::numpy_random
