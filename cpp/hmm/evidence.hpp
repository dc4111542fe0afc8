// What the observations say about the states, a block of positions at a time. The passes see only
// these rows, so they are the same for every kind of emission.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>
#include <span>
#include <variant>

#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

class Evidence {
 public:
  virtual ~Evidence() = default;

  // Fills a row for each position with the states' log-densities, less a constant of the position
  // that leaves none above 0. Returns the sum of these constants. A missing value's row is 0.
  virtual double log_densities(std::size_t begin, std::size_t count, double* rows) const = 0;

  // The same, exponentiated. A ratio that is not 0 but below 1e-200 may be raised to 1e-200.
  virtual double densities(std::size_t begin, std::size_t count, double* rows) const = 0;

  // Adds to the emission statistics, given a row of posterior probabilities for each position.
  virtual void tally(std::size_t begin, std::size_t count, const double* posteriors) = 0;
  virtual void add_to(std::span<double> statistics) const = 0;
};

template <class Layout>
class Letters final : public Evidence {
 public:
  Letters(Layout layout, const Categorical& emissions)
      : layout_(layout),
        codes_(emissions.codes),
        letters_(emissions.probabilities.size() / layout.states()),
        table_(tabulate(layout, letters_ + 1, 0,
                        [&](std::size_t letter, std::size_t j) {
                          return letter < letters_ ? emissions.probabilities[j * letters_ + letter]
                                                   : 1.0;
                        })),
        log_table_(table_),
        counts_(kCopies * table_.size()) {
    for (double& value : log_table_) value = std::log(value);
  }

  double log_densities(std::size_t begin, std::size_t count, double* rows) const override {
    look_up(log_table_.data(), codes_.subspan(begin, count), rows);
    return 0;
  }

  double densities(std::size_t begin, std::size_t count, double* rows) const override {
    look_up(table_.data(), codes_.subspan(begin, count), rows);
    return 0;
  }

  void tally(std::size_t begin, std::size_t count, const double* posteriors) override {
    const std::size_t stride = layout_.stride(), missing = letters_;
    const std::uint8_t* codes = codes_.data() + begin;
    double* counts = counts_.data();
    for (std::size_t t = 0; t < count; ++t) {
      const std::size_t letter = std::min<std::size_t>(codes[t], missing);
      double* __restrict sums = counts + (letter * kCopies + t % kCopies) * stride;
      const double* __restrict row = posteriors + t * stride;
      for (std::size_t j = 0; j < stride; j += Layout::kWidth) {
        Layout::store(sums + j, Layout::load(sums + j) + Layout::load(row + j));
      }
    }
  }

  void add_to(std::span<double> statistics) const override {
    for (std::size_t row = 0; row < letters_ * kCopies; ++row) {
      for (std::size_t j = 0; j < layout_.states(); ++j) {
        statistics[j * letters_ + row / kCopies] += counts_[row * layout_.stride() + j];
      }
    }
  }

 private:
  // Neighbouring positions add to separate counts, so that a repeated letter need not wait.
  static constexpr std::size_t kCopies = 4;

  void look_up(const double* __restrict table, std::span<const std::uint8_t> codes,
               double* __restrict rows) const {
    const std::size_t stride = layout_.stride(), missing = letters_;
    for (const std::size_t code : codes) {
      copy_row(layout_, table + std::min(code, missing) * stride, rows);
      rows += stride;
    }
  }

  Layout layout_;
  std::span<const std::uint8_t> codes_;
  std::size_t letters_;
  Buffer table_;  // (letter, state), with a last row for missing letters
  Buffer log_table_;
  Buffer counts_;  // (letter, copy, state)
};

constexpr double kLogRootTwoPi = 0.91893853320467274178;

// From a table, then by Stirling's series. std::lgamma is slower, and writes to a global.
inline double log_factorial(double count) {
  constexpr std::size_t kTabulated = 1024;
  static const auto table = [] {
    std::array<double, kTabulated> logs{};
    for (std::size_t i = 2; i < kTabulated; ++i) {
      logs[i] = logs[i - 1] + std::log(static_cast<double>(i));
    }
    return logs;
  }();
  if (count >= 0 && count < kTabulated) return table[static_cast<std::size_t>(count)];
  const double inverse = 1 / count;
  return (count + 0.5) * std::log(count) - count + kLogRootTwoPi +
         inverse * (1.0 / 12 - inverse * inverse / 360);
}

// A numeric family splits its log-density into `shared(x)` and `own(x, mean, slope) + constant`.
struct NormalFamily {
  using Emissions = Normal;

  static double slope(const Normal& normal, std::size_t j) {
    return 1 / (std::numbers::sqrt2 * normal.sigmas[j]);
  }
  static double constant(const Normal& normal, std::size_t j) {
    return -std::log(normal.sigmas[j]);
  }
  static double shared(double /*x*/) { return -kLogRootTwoPi; }
  template <class Lane>
  static Lane own(double x, Lane mean, Lane slope) {
    const Lane distance = (x - mean) * slope;
    return -distance * distance;
  }
};

struct PoissonFamily {
  using Emissions = Poisson;

  static double slope(const Poisson& poisson, std::size_t j) { return std::log(poisson.means[j]); }
  static double constant(const Poisson& poisson, std::size_t j) { return -poisson.means[j]; }
  static double shared(double x) { return -log_factorial(x); }
  template <class Lane>
  static Lane own(double x, Lane /*mean*/, Lane slope) {
    return x * xsimd::select(Lane(x) > Lane(0.0), slope, Lane(0.0));  // 0 ln 0 is 0
  }
};

template <class Layout, class Family>
class Numbers final : public Evidence {
 public:
  Numbers(Layout layout, const typename Family::Emissions& emissions)
      : layout_(layout),
        values_(emissions.values),
        means_(tabulate(layout, 1, 0, [&](auto, auto j) { return emissions.means[j]; })),
        slopes_(tabulate(layout, 1, 0, [&](auto, auto j) { return Family::slope(emissions, j); })),
        constants_(tabulate(layout, 1, kLogZero,
                            [&](auto, auto j) { return Family::constant(emissions, j); })),
        moments_(3 * layout.stride()) {}

  double log_densities(std::size_t begin, std::size_t count, double* rows) const override {
    double removed = 0;
    for (const double x : values_.subspan(begin, count)) {
      if (std::isnan(x)) {
        std::fill_n(rows, layout_.stride(), 0.0);
      } else {
        removed += Family::shared(x) + fill_row(x, rows);
      }
      rows += layout_.stride();
    }
    return removed;
  }

  double densities(std::size_t begin, std::size_t count, double* rows) const override {
    const double removed = log_densities(begin, count, rows);
    const Doubles lowest(-200 * std::numbers::ln10), zero(0.0);
    for (std::size_t i = 0; i < count * layout_.stride(); i += Doubles::size) {
      const auto logs = Doubles::load_unaligned(rows + i);
      const Doubles ratios = simd::exp(xsimd::max(logs, lowest));
      xsimd::select(logs == Doubles(kLogZero), zero, ratios).store_unaligned(rows + i);
    }
    return removed;
  }

  void tally(std::size_t begin, std::size_t count, const double* posteriors) override {
    const std::size_t stride = layout_.stride();
    for (std::size_t j = 0; j < stride; j += Layout::kWidth) {
      const Lane mean = Layout::load(&means_[j]);
      std::array<Lane, 3> sums{Lane(0.0), Lane(0.0), Lane(0.0)};
      for (std::size_t t = 0; t < count; ++t) {
        const double x = values_[begin + t];
        if (std::isnan(x)) continue;
        const Lane weight = Layout::load(posteriors + t * stride + j), deviation = x - mean;
        sums[0] += weight;
        sums[1] += weight * deviation;
        sums[2] += weight * deviation * deviation;
      }
      for (std::size_t power = 0; power < 3; ++power) {
        double* moment = &moments_[power * stride + j];
        Layout::store(moment, Layout::load(moment) + sums[power]);
      }
    }
  }

  void add_to(std::span<double> statistics) const override {
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      statistics[i] += moments_[i % 3 * layout_.stride() + i / 3];
    }
  }

 private:
  using Lane = typename Layout::Lane;

  // Returns the constant that it took out. It is finite even if no state can emit x.
  double fill_row(double x, double* __restrict row) const {
    const std::size_t stride = layout_.stride();
    Lane highest(std::numeric_limits<double>::lowest());
    for (std::size_t j = 0; j < stride; j += Layout::kWidth) {
      const Lane value = Family::own(x, Layout::load(&means_[j]), Layout::load(&slopes_[j])) +
                         Layout::load(&constants_[j]);
      highest = xsimd::max(highest, value);
      Layout::store(row + j, value);
    }
    const double top = Layout::largest(highest);
    for (std::size_t j = 0; j < stride; j += Layout::kWidth) {
      Layout::store(row + j, Layout::load(row + j) - top);
    }
    return top;
  }

  Layout layout_;
  std::span<const double> values_;
  Buffer means_, slopes_, constants_;
  Buffer moments_;  // (power, state)
};

template <class Layout>
std::unique_ptr<Evidence> make_evidence(Layout layout, const Emissions& emissions) {
  if (const auto* normal = std::get_if<Normal>(&emissions)) {
    return std::make_unique<Numbers<Layout, NormalFamily>>(layout, *normal);
  }
  if (const auto* poisson = std::get_if<Poisson>(&emissions)) {
    return std::make_unique<Numbers<Layout, PoissonFamily>>(layout, *poisson);
  }
  return std::make_unique<Letters<Layout>>(layout, std::get<Categorical>(emissions));
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
