#include "resampling/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <memory>
#include <numbers>
#include <vector>

#include "resampling/tally.hpp"

namespace randcore::resampling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// Newton's method on the logarithm of the lower tail, which is concave, so it cannot diverge.
double normal_quantile(double level) {
  if (level > 0.5) return -normal_quantile(1 - level);
  double z = -std::sqrt(-2 * std::log(2 * level));
  for (int step = 0; step < 6; ++step) {
    const double tail = normal_cdf(z);
    z -= std::log(tail / level) * tail * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
  }
  return z;
}

// After Floyd and Rivest (1975): the first values, which are a random sample of all, give a limit
// that the quantile is almost surely within, and only the values within it are searched. An upper
// quantile is a lower one of the negatives.
double quantile(std::span<const double> values, double level) {
  const double sign = level > 0.5 ? -1 : 1;
  const double tail = std::min(level, 1 - level);
  const double place = tail * static_cast<double>(values.size() - 1);
  const auto rank = static_cast<std::size_t>(place);
  const auto buffer = std::make_unique_for_overwrite<double[]>(values.size());
  const auto those_within = [sign, kept = buffer.get()](std::span<const double> some,
                                                        double limit) {
    std::size_t count = 0;
    for (const double value : some) {
      kept[count] = sign * value;
      count += sign * value <= limit ? 1 : 0;
    }
    return std::span(kept, count);
  };
  const auto ranked = [](std::span<double> some, std::size_t index) {
    std::ranges::nth_element(some, some.begin() + static_cast<std::ptrdiff_t>(index));
    return some[index];
  };
  const auto sample = those_within(values.first(values.size() / 64 + 1), kInfinity);
  const double expected = tail * static_cast<double>(sample.size());
  const auto safe = static_cast<std::size_t>(expected + 2 * std::sqrt(expected) + 1);
  auto kept = those_within(values, ranked(sample, std::min(safe, sample.size() - 1)));
  if (kept.size() < rank + 2) kept = those_within(values, kInfinity);
  const double lower = ranked(kept, rank);
  const double upper = rank + 1 < kept.size() ? std::ranges::min(kept.subspan(rank + 1)) : lower;
  return sign * std::lerp(lower, upper, place - static_cast<double>(rank));
}

// An undefined statistic stands in as the least of the others.
void add_influences(std::span<const double> jackknife, std::vector<double>& influences) {
  double least = kInfinity;
  for (const double value : jackknife)
    least = std::isfinite(value) && value < least ? value : least;
  // Differences are exact, where the mean of equal values is not.
  const auto above = [least](double value) { return std::isfinite(value) ? value - least : 0; };
  const auto size = static_cast<double>(jackknife.size());
  double total = 0;
  for (const double value : jackknife) total += above(value);
  for (const double value : jackknife) {
    influences.push_back((total / size - above(value)) * (1 - 1 / size));
  }
}

}  // namespace

double acceleration(std::span<const std::span<const double>> jackknives) {
  std::vector<double> influences;
  for (const auto jackknife : jackknives) add_influences(jackknife, influences);
  double largest = 0;
  for (const double influence : influences) largest = std::max(largest, std::abs(influence));
  if (largest == 0) return 0;
  double squares = 0;
  double cubes = 0;
  for (const double influence : influences) {
    const double scaled = influence / largest;
    squares += scaled * scaled;
    cubes += scaled * scaled * scaled;
  }
  return cubes / (6 * squares * std::sqrt(squares));
}

Summary summarise(std::span<const double> values, double observed, double tolerance, double level,
                  std::optional<double> acceleration) {
  const auto totals_of = [=](std::span<const double> some) {
    return simd::dispatch<Tally>([&](auto tally) {
      return tally.totals(some, {observed - tolerance, observed + tolerance});
    });
  };
  Summary summary{kUndefined, kUndefined, kUndefined, kUndefined, 0};
  Totals totals = totals_of(values);
  std::vector<double> finite;
  if (!std::isfinite(totals.deviations)) {
    std::ranges::copy_if(values, std::back_inserter(finite),
                         [](double value) { return std::isfinite(value); });
    summary.undefined = static_cast<double>(values.size() - finite.size());
    if (finite.empty()) return summary;
    values = finite;
    totals = totals_of(values);
  }
  const auto count = static_cast<double>(values.size());
  const double mean = totals.deviations / count;
  summary.standard_error =
      std::sqrt(std::max(totals.squares - totals.deviations * mean, 0.0) / (count - 1));
  summary.bias = values[0] - observed + mean;

  double tails[] = {(1 - level) / 2, (1 + level) / 2};
  if (acceleration) {
    const double least = totals.below / count;
    const double most = (totals.below + totals.tied) / count;
    const bool flat = least == 0 || most == 1 || 2 * totals.tied > count;
    const double share = flat ? std::clamp(0.5, least, most) : (least + most) / 2;
    const double skew = flat ? 0 : *acceleration;
    if (share == 0 || share == 1) return summary;
    const double shift = normal_quantile(share);
    const double lower = normal_quantile(tails[0]);
    const auto moved = [=](double z) {
      return normal_cdf(shift + z / std::max(1 - skew * z, 0.0));
    };
    tails[0] = moved(shift + lower);
    tails[1] = moved(shift - lower);
    if (std::isnan(tails[0] + tails[1])) return summary;
  }
  summary.low = quantile(values, tails[0]);
  summary.high = quantile(values, tails[1]);
  return summary;
}

}  // namespace randcore::resampling
