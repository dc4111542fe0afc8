#include "random/weights.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simd/math.hpp"

namespace randcore::random {

template <simd::Target T>
Extent Weights<T>::extent(std::span<const double> values) {
  using simd::Doubles;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Doubles least(kInfinity);
  Doubles greatest(-kInfinity);
  Doubles sum(0.0);
  Doubles::batch_bool_type missing(false);
  const std::size_t whole = values.size() / Doubles::size * Doubles::size;
  for (std::size_t i = 0; i < whole; i += Doubles::size) {
    const Doubles next = Doubles::load_unaligned(&values[i]);
    least = xsimd::min(least, next);
    greatest = xsimd::max(greatest, next);
    sum += next;
    missing = missing | xsimd::isnan(next);
  }
  Extent found{xsimd::reduce_min(least), xsimd::reduce_max(greatest), xsimd::reduce_add(sum)};
  bool any_missing = xsimd::any(missing);
  for (const double next : values.subspan(whole)) {
    found = {std::min(found.least, next), std::max(found.greatest, next), found.sum + next};
    any_missing = any_missing || std::isnan(next);
  }
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  return any_missing ? Extent{kNan, kNan, kNan} : found;
}

// Scalar, but compiled for each target so that fma() is one instruction where it can be.
template <simd::Target T>
void Weights<T>::accumulate(std::span<const double> weights, double scale,
                            std::span<double> shares) {
  CompensatedSum total;
  for (const double weight : weights) total.add(weight * scale);
  const double reciprocal = 1 / total.high;
  CompensatedSum sum;
  double previous = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    sum.add(weights[i] * scale);
    const double rough = sum.high * reciprocal;
    const double rest = std::fma(-rough, total.high, sum.high) + (sum.low - rough * total.low);
    shares[i] = previous = std::max(previous, rough + rest * reciprocal);
  }
}

template <simd::Target T>
void Weights<T>::count_below(std::span<const double> bounds, std::span<const double> levels,
                             std::span<std::int64_t> counts) {
  using simd::Doubles;
  using Counts = simd::Batch<std::int64_t>;
  constexpr double kTiny = std::numeric_limits<double>::denorm_min();
  constexpr std::size_t kVectors = 4;
  constexpr std::size_t kStep = kVectors * Doubles::size;
  std::size_t i = 0;
  for (; i + kStep <= levels.size(); i += kStep) {
    std::array<Doubles, kVectors> level;
    std::array<Counts, kVectors> count;
    for (std::size_t v = 0; v < kVectors; ++v) {
      level[v] =
          xsimd::max(Doubles::load_unaligned(&levels[i + v * Doubles::size]), Doubles(kTiny));
      count[v] = 0;
    }
    for (const double bound : bounds) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        count[v] = xsimd::incr_if(count[v], xsimd::batch_bool_cast<std::int64_t>(level[v] > bound));
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v)
      count[v].store_unaligned(&counts[i + v * Doubles::size]);
  }
  for (; i < levels.size(); ++i) {
    counts[i] = std::ranges::count_if(
        bounds, [level = std::max(levels[i], kTiny)](double bound) { return bound < level; });
  }
}

template struct Weights<simd::kTarget>;

}  // namespace randcore::random
