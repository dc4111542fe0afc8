// The maximised log-likelihood of a segment, from its length and its sums of statistics.
//
// Each is a maximum over parameters of a function that is linear in the length and the sums. So
// F(x + y) <= F(x) + F(y), for fractional x and y too, which is all that the search relies on.
//
// A cost has statistics() sums. add() counts a value into them and returns a bound on what the
// value contributes to a score, from which rounding error is judged. The call operator reads sum k
// as sum(k). kDirect is the length of a stretch in which trying every segment beats bounding them.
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
inline Vector times_log(Vector x, Vector scale) {
  return x * simd::log(xsimd::max(x * scale, Vector(1e-300)));
}

template <class Model>
class Cost;

// The sum over letters of c ln(c / n). The last letter's count is what the others leave.
template <>
class Cost<Categorical> {
 public:
  static constexpr std::size_t kDirect = 16;
  explicit Cost(const Categorical& model) : counted_(model.letters - 1) {}
  std::size_t statistics() const { return counted_; }

  double add(std::uint8_t code, double* sums) const {
    for (std::size_t letter = 0; letter < counted_; ++letter) sums[letter] += code == letter;
    return 4;
  }

  template <class Sums>
  Vector operator()(Vector length, const Sums& sum) const {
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
  static constexpr std::size_t kDirect = 32;
  explicit Cost(const NormalMean& model)
      : centre_(model.centre), scale_(std::sqrt(0.5) / model.sigma) {}
  static constexpr std::size_t statistics() { return 1; }

  double add(double value, double* sums) const {
    const double scaled = (value - centre_) * scale_;
    sums[0] += scaled;
    return scaled * scaled;
  }

  template <class Sums>
  Vector operator()(Vector length, const Sums& sum) const {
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
  static constexpr std::size_t kDirect = 16;
  explicit Cost(const Normal& model) : centre_(model.centre), scale_(1 / model.least_sigma) {}
  static constexpr std::size_t statistics() { return 2; }

  double add(double value, double* sums) const {
    const double scaled = (value - centre_) * scale_;
    sums[0] += scaled;
    sums[1] += scaled * scaled;
    return 100;
  }

  template <class Sums>
  Vector operator()(Vector length, const Sums& sum) const {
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
  static constexpr std::size_t kDirect = 16;
  explicit Cost(const Poisson& model) : scale_(1 / model.typical_rate) {}
  static constexpr std::size_t statistics() { return 1; }

  static double add(double count, double* sums) {
    sums[0] += count;
    return 2 * count;
  }

  template <class Sums>
  Vector operator()(Vector length, const Sums& sum) const {
    return times_log(sum(0), scale_ / length);
  }

 private:
  double scale_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
