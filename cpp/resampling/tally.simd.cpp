#include "resampling/tally.hpp"

#include <bit>
#include <limits>

#include "simd/batch.hpp"

namespace randcore::resampling {
namespace {

using Doubles = simd::Batch<double>;

// One tail, as the upper tail of the scores times `sign`. Rows come least extreme first.
class Tail {
 public:
  Tail(double sign, std::size_t lanes) : sign_(sign), used_((std::uint64_t{1} << lanes) - 1) {
    std::ranges::fill(maxima_, Doubles(-std::numeric_limits<double>::infinity()));
  }

  XSIMD_INLINE void add(const double* scores, double limit, std::int64_t& own,
                        std::int64_t& adjusted) {
    std::uint64_t own_bits = 0;
    std::uint64_t adjusted_bits = 0;
    for (std::size_t v = 0; v < std::size(maxima_); ++v) {
      const Doubles score = sign_ * Doubles::load_unaligned(scores + v * Doubles::size);
      maxima_[v] = xsimd::max(maxima_[v], score);
      own_bits |= (score >= sign_ * limit).mask() << (v * Doubles::size);
      adjusted_bits |= (maxima_[v] >= sign_ * limit).mask() << (v * Doubles::size);
    }
    own += std::popcount(own_bits & used_);
    adjusted += std::popcount(adjusted_bits & used_);
  }

 private:
  Doubles maxima_[kTile / Doubles::size];
  double sign_;
  std::uint64_t used_;
};

}  // namespace

template <simd::Target T>
Totals Tally<T>::totals(std::span<const double> values, Ties ties) {
  constexpr std::size_t kLanes = 16;
  double deviations[kLanes] = {};
  double squares[kLanes] = {};
  for (std::size_t first = 0; first < values.size(); first += kLanes) {
    const auto add = [&](std::size_t lane) {
      const double deviation = values[first + lane] - values[0];
      deviations[lane] += deviation;
      squares[lane] += deviation * deviation;
    };
    if (first + kLanes <= values.size()) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) add(lane);
    } else {
      for (std::size_t lane = 0; first + lane < values.size(); ++lane) add(lane);
    }
  }
  std::size_t below = 0;
  std::size_t not_above = 0;
  for (const double value : values) {
    below += value < ties.low ? 1 : 0;
    not_above += value <= ties.high ? 1 : 0;
  }
  Totals totals{0, 0, static_cast<double>(below), static_cast<double>(not_above - below)};
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    totals.deviations += deviations[lane];
    totals.squares += squares[lane];
  }
  return totals;
}

template <simd::Target T>
void Tally<T>::add(std::span<const double> scores, std::size_t lanes, std::span<const Ties> ties,
                   std::span<TailCounts> counts) {
  Tail upper(1, lanes);
  for (std::size_t row = 0; row < ties.size(); ++row) {
    upper.add(&scores[row * kTile], ties[row].low, counts[row].above, counts[row].maximum_above);
  }
  Tail lower(-1, lanes);
  for (std::size_t row = ties.size(); row-- > 0;) {
    lower.add(&scores[row * kTile], ties[row].high, counts[row].below, counts[row].minimum_below);
  }
}

template struct Tally<simd::kTarget>;

}  // namespace randcore::resampling
