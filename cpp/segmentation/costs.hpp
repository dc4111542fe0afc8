// The maximised log-likelihood of a segment, from its length and its sums of statistics.
//
// Each is a maximum over parameters of a function that is linear in the length and the sums. So
// F(x + y) <= F(x) + F(y), for fractional x and y too, which is all that the search relies on.
//
// A cost has statistics() sums, at most kMostStatistics. add() counts a value into them, and
// returns F of that value alone. The call operator reads sum k as sum(k). magnitude() bounds the
// scores of a stretch, for judging rounding error, from its length, its first sum and the total of
// add(). Evaluating kCheapTiles tiles takes about as long as an attempt to avoid them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "segmentation/search.hpp"
#include "simd/math.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

using Vector = simd::Batch<double>;

// x ln(x scale), which is 0 at x = 0.
XSIMD_INLINE Vector times_log(Vector x, Vector scale) {
  return x * simd::log(xsimd::max(x * scale, Vector(1e-300)));
}

template <class Model>
class Cost;

// The sum over letters of c ln(c / n). The last letter's count is what the others leave.
template <>
class Cost<Categorical> {
 public:
  static constexpr std::size_t kMostStatistics = 256;
  static constexpr std::size_t kCheapTiles = 24;
  explicit Cost(const Categorical& model) : counted_(model.letters - 1) {}
  std::size_t statistics() const { return counted_; }

  double add(std::uint8_t code, double* sums) const {
    ++sums[code];  // The last letter's count lands just past the statistics, where nothing reads
                   // it.
    return 0;
  }

  static double magnitude(double length, double /*sum*/, double /*alone*/) { return 4 * length; }

  template <class Sums>
  XSIMD_INLINE Vector operator()(Vector length, const Sums& sum) const {
    const Vector share = 1.0 / length;
    Vector total(0.0);
    for (std::size_t letter = 0; letter < counted_; ++letter) {
      const Vector count = sum(letter);
      total += times_log(count, share);
      length -= count;
    }
    return total + times_log(length, share);
  }

 private:
  std::size_t counted_;
};

// S^2 / n, for values in units of sigma sqrt(2).
template <>
class Cost<NormalMean> {
 public:
  static constexpr std::size_t kMostStatistics = 1;
  static constexpr std::size_t kCheapTiles = 256;
  explicit Cost(const NormalMean& model)
      : centre_(model.centre), scale_(std::sqrt(0.5) / model.sigma) {}
  static constexpr std::size_t statistics() { return 1; }

  double add(double value, double* sums) const {
    const double scaled = (value - centre_) * scale_;
    sums[0] += scaled;
    return scaled * scaled;
  }

  static double magnitude(double /*length*/, double /*sum*/, double alone) { return alone; }

  template <class Sums>
  XSIMD_INLINE Vector operator()(Vector length, const Sums& sum) const {
    return sum(0) * sum(0) / length;
  }

 private:
  double centre_;
  double scale_;
};

// -n/2 (ln w + v/w) for the variance v and w = max(v, 1), in units of the least sigma.
template <>
class Cost<Normal> {
 public:
  static constexpr std::size_t kMostStatistics = 2;
  static constexpr std::size_t kCheapTiles = 64;
  explicit Cost(const Normal& model) : centre_(model.centre), scale_(1 / model.least_sigma) {}
  static constexpr std::size_t statistics() { return 2; }

  double add(double value, double* sums) const {
    const double scaled = (value - centre_) * scale_;
    sums[0] += scaled;
    sums[1] += scaled * scaled;
    return 0;
  }

  static double magnitude(double length, double /*sum*/, double /*alone*/) { return 50 * length; }

  template <class Sums>
  XSIMD_INLINE Vector operator()(Vector length, const Sums& sum) const {
    const Vector one(1.0);
    const Vector share = one / length;
    const Vector variance = xsimd::max((sum(1) - sum(0) * sum(0) * share) * share, Vector(0.0));
    return -0.5 * length * (simd::log(xsimd::max(variance, one)) + xsimd::min(variance, one));
  }

 private:
  double centre_;
  double scale_;
};

// S ln(S / (n typical_rate)).
template <>
class Cost<Poisson> {
 public:
  static constexpr std::size_t kMostStatistics = 1;
  static constexpr std::size_t kCheapTiles = 64;
  explicit Cost(const Poisson& model) : scale_(1 / model.typical_rate) {}
  static constexpr std::size_t statistics() { return 1; }

  double add(double count, double* sums) const {
    sums[0] += count;
    return count > 0 ? count * std::log(count * scale_) : 0;
  }

  static double magnitude(double /*length*/, double sum, double alone) {
    return sum + std::abs(alone);
  }

  template <class Sums>
  XSIMD_INLINE Vector operator()(Vector length, const Sums& sum) const {
    return times_log(sum(0), scale_ / length);
  }

 private:
  double scale_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
