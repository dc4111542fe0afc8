// What the observations say about the states, a block of positions at a time. The passes see only
// these rows, so they are the same for every kind of emission.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <variant>

#include "hmm/densities.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

class Evidence {
 public:
  virtual ~Evidence() = default;

  // Fills a row for each position as Densities::fill does its table, and returns the same.
  virtual double fill(Scale scale, const Block& block, double* rows) = 0;

  // Adds to the emission statistics, given a row of posterior probabilities for each position.
  virtual void tally(const Block& block, const double* posteriors) = 0;
  virtual void add_to(std::span<double> statistics) const = 0;
};

template <class Layout>
class LetterEvidence final : public Evidence {
 public:
  LetterEvidence(Layout layout, const Letters& letters)
      : layout_(layout),
        letters_(letters),
        table_(tabulate(layout, letters.symbols(), 0,
                        [&](auto symbol, auto j) { return letters.probability(j, symbol); })),
        log_table_(table_),
        counts_(kCopies * table_.size()) {
    for (double& value : log_table_) value = std::log(value);
  }

  double fill(Scale scale, const Block& block, double* rows) override {
    const double* table = scale == Scale::kLog ? log_table_.data() : table_.data();
    const Layout layout = layout_;
    for_symbols(block, [=](std::size_t t, std::size_t symbol) {
      copy_row(layout, table + symbol * layout.stride(), rows + t * layout.stride());
    });
    return 0;
  }

  void tally(const Block& block, const double* posteriors) override {
    const Layout layout = layout_;
    for_symbols(block, [=, counts = counts_.data()](std::size_t t, std::size_t symbol) {
      double* __restrict sums = counts + (symbol * kCopies + t % kCopies) * layout.stride();
      const double* __restrict row = posteriors + t * layout.stride();
      for (std::size_t j = 0; j < layout.stride(); j += Layout::kWidth) {
        Layout::store(sums + j, Layout::load(sums + j) + Layout::load(row + j));
      }
    });
  }

  void add_to(std::span<double> statistics) const override {
    for (std::size_t row = 0; row < letters_.symbols() * kCopies; ++row) {
      for (std::size_t j = 0; j < layout_.states(); ++j) {
        if (const auto cell = letters_.cell(j, row / kCopies)) {
          statistics[*cell] += counts_[row * layout_.stride() + j];
        }
      }
    }
  }

 private:
  // Neighbouring positions add to separate counts, so that a repeated letter need not wait.
  static constexpr std::size_t kCopies = 4;

  template <class Visit>
  XSIMD_INLINE void for_symbols(const Block& block, const Visit& visit) const {
    const Letters letters = letters_;
    const std::size_t begin = block.begin, count = block.count;
    const std::size_t place = letters.order * (letters.letters + 1);
    for (std::size_t t = 0, before = letters.context(block, 0); t < count; ++t) {
      const std::size_t code = letters.code(begin + t);
      visit(t, before * place + code);
      before = code;
    }
  }

  Layout layout_;
  Letters letters_;
  Buffer table_, log_table_;  // (symbol, state)
  Buffer counts_;             // (symbol, copy, state)
};

// A group of positions is worked out state by state, and turned into rows or back.
template <class Layout>
class NumberEvidence final : public Evidence {
 public:
  NumberEvidence(Layout layout, const Numbers& numbers)
      : layout_(layout),
        densities_(numbers, layout.states(), kHeight),
        table_(layout.stride() * kHeight) {}

  double fill(Scale scale, const Block& block, double* rows) override {
    double removed = 0;
    for (std::size_t first = 0; first < block.count; first += kGroup) {
      const std::size_t count = std::min(kGroup, block.count - first);
      densities_.read(block.begin + first, count);
      removed += densities_.fill(scale, table_.data());
      layout_.transpose(table_.data(), kHeight, count, rows + first * layout_.stride());
    }
    return removed;
  }

  void tally(const Block& block, const double* posteriors) override {
    for (std::size_t first = 0; first < block.count; first += kGroup) {
      const std::size_t count = std::min(kGroup, block.count - first);
      densities_.read(block.begin + first, count);
      layout_.transpose_back(posteriors + first * layout_.stride(), count, table_.data(), kHeight);
      densities_.tally(table_.data());
    }
  }

  void add_to(std::span<double> statistics) const override { densities_.add_to(statistics); }

 private:
  // Columns a power of two apart would compete for the same lines of the cache.
  static constexpr std::size_t kGroup = 64, kHeight = kGroup + 8;

  Layout layout_;
  Densities densities_;
  Buffer table_;
};

// Rules out every other state at a position whose state is known.
class KnownStates final : public Evidence {
 public:
  KnownStates(std::unique_ptr<Evidence> emitted, std::span<const std::int16_t> known,
              std::size_t stride)
      : emitted_(std::move(emitted)), known_(known), stride_(stride) {}

  double fill(Scale scale, const Block& block, double* rows) override {
    const double removed = emitted_->fill(scale, block, rows);
    const double never = scale == Scale::kLog ? kLogZero : 0;
    for (const std::int16_t state : known_.subspan(block.begin, block.count)) {
      for (std::size_t j = 0; state >= 0 && j < stride_; ++j) {
        if (std::cmp_not_equal(j, state)) rows[j] = never;
      }
      rows += stride_;
    }
    return removed;
  }

  void tally(const Block& block, const double* posteriors) override {
    emitted_->tally(block, posteriors);
  }
  void add_to(std::span<double> statistics) const override { emitted_->add_to(statistics); }

 private:
  std::unique_ptr<Evidence> emitted_;
  std::span<const std::int16_t> known_;
  std::size_t stride_;
};

template <class Layout>
std::unique_ptr<Evidence> make_evidence(Layout layout, const Problem& problem) {
  std::unique_ptr<Evidence> emitted;
  if (const auto* letters = std::get_if<Letters>(&problem.emissions)) {
    emitted = std::make_unique<LetterEvidence<Layout>>(layout, *letters);
  } else {
    const auto& numbers = std::get<Numbers>(problem.emissions);
    emitted = std::make_unique<NumberEvidence<Layout>>(layout, numbers);
  }
  if (problem.known.empty()) return emitted;
  return std::make_unique<KnownStates>(std::move(emitted), problem.known, layout.stride());
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
