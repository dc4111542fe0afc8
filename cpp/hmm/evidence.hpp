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
  virtual double log_densities(std::size_t begin, std::size_t count, double* rows) = 0;

  // The same, exponentiated. A ratio that is not 0 but below 1e-200 may be raised to 1e-200.
  virtual double densities(std::size_t begin, std::size_t count, double* rows) = 0;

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

  double log_densities(std::size_t begin, std::size_t count, double* rows) override {
    look_up(log_table_.data(), codes_.subspan(begin, count), rows);
    return 0;
  }

  double densities(std::size_t begin, std::size_t count, double* rows) override {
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
inline double sum_log_factorials(std::span<const double> counts) {
  constexpr std::size_t kTabulated = 1024;
  static const auto table = [] {
    std::array<double, kTabulated> logs{};
    for (std::size_t i = 2; i < kTabulated; ++i) {
      logs[i] = logs[i - 1] + std::log(static_cast<double>(i));
    }
    return logs;
  }();
  double sum = 0;
  for (const double x : counts) {
    if (x >= 0 && x < kTabulated) {
      sum += table[static_cast<std::uint16_t>(x)];
    } else if (x > 0) {
      sum += (x + 0.5) * std::log(x) - x + kLogRootTwoPi + (1.0 / 12 - 1 / (360 * x * x)) / x;
    }
  }
  return sum;
}

// A numeric family splits its log-density into `own(x, mean, slope) + constant` and a part that all
// states share.
struct NormalFamily {
  using Emissions = Normal;

  static double slope(const Normal& normal, std::size_t j) {
    return 1 / (std::numbers::sqrt2 * normal.sigmas[j]);
  }
  static double constant(const Normal& normal, std::size_t j) {
    return -std::log(normal.sigmas[j]) - kLogRootTwoPi;
  }
  static Doubles own(Doubles x, double mean, double slope) {
    const Doubles distance = (x - mean) * slope;
    return -distance * distance;
  }
  static double shared(std::span<const double> /*values*/) { return 0; }
};

struct PoissonFamily {
  using Emissions = Poisson;

  static double slope(const Poisson& poisson, std::size_t j) { return std::log(poisson.means[j]); }
  static double constant(const Poisson& poisson, std::size_t j) { return -poisson.means[j]; }
  static Doubles own(Doubles x, double /*mean*/, double slope) {
    return xsimd::select(x > Doubles(0.0), x * slope, Doubles(0.0));  // 0 ln 0 is 0
  }
  static double shared(std::span<const double> counts) { return -sum_log_factorials(counts); }
};

template <class Layout, class Family>
class Numbers final : public Evidence {
 public:
  Numbers(Layout layout, const typename Family::Emissions& emissions)
      : layout_(layout),
        values_(emissions.values),
        means_(tabulate(layout, 1, 0, [&](auto, auto j) { return emissions.means[j]; })),
        slopes_(tabulate(layout, 1, 0, [&](auto, auto j) { return Family::slope(emissions, j); })),
        constants_(
            tabulate(layout, 1, 0, [&](auto, auto j) { return Family::constant(emissions, j); })),
        columns_(layout.stride() * kGroup),
        moments_(3 * layout.stride()) {}

  double log_densities(std::size_t begin, std::size_t count, double* rows) override {
    return fill(values_.subspan(begin, count), rows, [](Doubles logs) { return logs; });
  }

  double densities(std::size_t begin, std::size_t count, double* rows) override {
    return fill(values_.subspan(begin, count), rows, [](Doubles logs) {
      const Doubles ratios = simd::exp(xsimd::max(logs, Doubles(-200 * std::numbers::ln10)));
      return xsimd::select(logs == Doubles(kLogZero), Doubles(0.0), ratios);
    });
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
  static constexpr std::size_t kGroup = 64;

  // Densities do not wait for each other, so here the vectors run along the positions. A group of
  // them is worked out state by state, and then turned into rows.
  template <class Transform>
  double fill(std::span<const double> values, double* rows, const Transform& transform) {
    Doubles removed(0.0);
    for (std::size_t first = 0; first < values.size(); first += kGroup) {
      const auto group = values.subspan(first, std::min(kGroup, values.size() - first));
      removed += fill_columns(group);
      for (std::size_t j = 0; j < layout_.states(); ++j) {
        for (std::size_t t = 0; t < group.size(); t += Doubles::size) {
          double* cell = &columns_[j * kGroup + t];
          const Doubles logs = Doubles::load_aligned(cell) - Doubles::load_aligned(&highest_[t]);
          transform(logs).store_aligned(cell);
        }
      }
      layout_.transpose(columns_.data(), kGroup, group.size(), rows + first * layout_.stride());
    }
    return xsimd::reduce_add(removed) + Family::shared(values);
  }

  // Also finds each position's highest log-density, and returns their sum. That is finite even
  // where no state can emit the value.
  Doubles fill_columns(std::span<const double> group) {
    std::array<double, kGroup> padded;
    if (group.size() < kGroup) {
      padded.fill(std::numeric_limits<double>::quiet_NaN());
      std::ranges::copy(group, padded.begin());
    }
    const double* values = group.size() < kGroup ? padded.data() : group.data();
    Doubles total(0.0);
    for (std::size_t t = 0; t < group.size(); t += Doubles::size) {
      const auto x = Doubles::load_unaligned(values + t);
      Doubles highest(std::numeric_limits<double>::lowest());
      for (std::size_t j = 0; j < layout_.states(); ++j) {
        const Doubles own = Family::own(x, means_[j], slopes_[j]) + constants_[j];
        const Doubles logs = xsimd::select(xsimd::isnan(x), Doubles(0.0), own);
        logs.store_aligned(&columns_[j * kGroup + t]);
        highest = xsimd::max(highest, logs);
      }
      highest.store_aligned(&highest_[t]);
      total += highest;
    }
    return total;
  }

  Layout layout_;
  std::span<const double> values_;
  Buffer means_, slopes_, constants_;
  Buffer columns_;  // (state, position in the group)
  Buffer highest_ = Buffer(kGroup);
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
