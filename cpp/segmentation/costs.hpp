// The maximised log-likelihood of a segment, from its length and its sums of statistics.
//
// Each is a maximum over parameters of a function that is linear in the length and the sums. So
// F(x + y) <= F(x) + F(y), for fractional x and y too, which is all that the search relies on.
//
// A cost has statistics() sums, at most kMostStatistics. add() counts a value into them, and
// returns F of that value alone. The call operator reads sum k as sum(k). magnitude() bounds the
// scores of a stretch, for judging rounding error, from its length, its sums and the total of
// add(). A cost of numbers also takes a weight in add(), and then works for `Columns` as it is.
// Evaluating kCheapTiles tiles takes about as long as an attempt to avoid them.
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

  static double magnitude(double length, const double* /*sums*/, double /*alone*/) {
    return 4 * length;
  }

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

  double add(double value, double* sums, double weight = 1) const {
    const double scaled = (value - centre_) * scale_;
    sums[0] += weight * scaled;
    return weight * scaled * scaled;
  }

  static double magnitude(double /*length*/, const double* /*sums*/, double alone) { return alone; }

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

  double add(double value, double* sums, double weight = 1) const {
    const double scaled = (value - centre_) * scale_;
    sums[0] += weight * scaled;
    sums[1] += weight * scaled * scaled;
    return 0;
  }

  static double magnitude(double length, const double* /*sums*/, double /*alone*/) {
    return 50 * length;
  }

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

  double add(double count, double* sums, double weight = 1) const {
    sums[0] += weight * count;
    return count > 0 ? weight * count * std::log(count * scale_) : 0;
  }

  static double magnitude(double /*length*/, const double* sums, double alone) {
    return sums[0] + std::abs(alone);
  }

  template <class Sums>
  XSIMD_INLINE Vector operator()(Vector length, const Sums& sum) const {
    return times_log(sum(0), scale_ / length);
  }

 private:
  double scale_;
};

// The sum of the columns' costs. Each column has its total weight, which takes the place of the
// length, and then its own sums.
template <class Model, std::size_t kWidth>
class Cost<Columns<Model, kWidth>> {
  using Column = Cost<Model>;
  static constexpr std::size_t kStride = Column::kMostStatistics + 1;

 public:
  static constexpr std::size_t kMostStatistics = (kWidth > 0 ? kWidth : kMostColumns) * kStride;
  static constexpr std::size_t kCheapTiles = kWidth == 1 ? Column::kCheapTiles : 24;
  explicit Cost(const Columns<Model, kWidth>& columns)
      : column_(columns.model), width_(columns.values.width) {}
  std::size_t statistics() const { return width() * kStride; }

  double add(Cells::Row row, double* sums) const {
    double alone = 0;
    for (std::size_t index = 0; index < width(); ++index, sums += kStride) {
      sums[0] += row.weights[index];
      alone += column_.add(row.values[index], sums + 1, row.weights[index]);
    }
    return alone;
  }

  double magnitude(double /*length*/, const double* sums, double alone) const {
    double total = std::abs(alone);
    for (std::size_t index = 0; index < width(); ++index, sums += kStride) {
      total += Column::magnitude(sums[0], sums + 1, 0);
    }
    return total;
  }

  template <class Sums>
  XSIMD_INLINE Vector operator()(Vector /*length*/, const Sums& sum) const {
    const Vector zero(0.0);
    Vector total = zero;
    for (std::size_t first = 0; first < statistics(); first += kStride) {
      const Vector weight = sum(first);
      const Vector cost = column_(weight, [&](std::size_t k) { return sum(first + 1 + k); });
      total += xsimd::select(weight > zero, cost, zero);
    }
    return total;
  }

 private:
  std::size_t width() const { return kWidth > 0 ? kWidth : width_; }

  Column column_;
  std::size_t width_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
