// What the observations say about the states, a block of positions at a time. The passes see only
// these rows, so they are the same for every kind of emission.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <variant>

#include "hmm/densities.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

class Evidence {
 public:
  virtual ~Evidence() = default;

  // Fills a row for each position as Densities::fill does its columns, and returns the same.
  virtual double fill(Scale scale, std::size_t begin, std::size_t count, double* rows) = 0;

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

  double fill(Scale scale, std::size_t begin, std::size_t count, double* rows) override {
    const double* table = scale == Scale::kLog ? log_table_.data() : table_.data();
    const std::size_t stride = layout_.stride(), missing = letters_;
    for (const std::size_t code : codes_.subspan(begin, count)) {
      std::memcpy(rows, table + std::min(code, missing) * stride, stride * sizeof(double));
      rows += stride;
    }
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

  Layout layout_;
  std::span<const std::uint8_t> codes_;
  std::size_t letters_;
  Buffer table_;  // (letter, state), with a last row for missing letters
  Buffer log_table_;
  Buffer counts_;  // (letter, copy, state)
};

template <class Layout>
class Numbers final : public Evidence {
 public:
  Numbers(Layout layout, const Emissions& emissions)
      : layout_(layout),
        densities_(emissions),
        values_(densities_.values()),
        means_(tabulate(layout, 1, 0, [&](auto, auto j) { return densities_.means()[j]; })),
        columns_(layout.stride() * kGroup),
        moments_(3 * layout.stride()) {}

  // A group of positions is worked out state by state, and then turned into rows.
  double fill(Scale scale, std::size_t begin, std::size_t count, double* rows) override {
    double removed = 0;
    for (std::size_t first = 0; first < count; first += kGroup) {
      const auto group = values_.subspan(begin + first, std::min(kGroup, count - first));
      removed += densities_.fill(scale, group, columns_.data(), kGroup);
      layout_.transpose(columns_.data(), kGroup, group.size(), rows + first * layout_.stride());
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
  static constexpr std::size_t kGroup = 64;

  Layout layout_;
  Densities densities_;
  std::span<const double> values_;
  Buffer means_;
  Buffer columns_;  // (state, position in the group)
  Buffer moments_;  // (power, state)
};

template <class Layout>
std::unique_ptr<Evidence> make_evidence(Layout layout, const Emissions& emissions) {
  if (const auto* letters = std::get_if<Categorical>(&emissions)) {
    return std::make_unique<Letters<Layout>>(layout, *letters);
  }
  return std::make_unique<Numbers<Layout>>(layout, emissions);
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
