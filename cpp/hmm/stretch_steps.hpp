// The forward and backward steps for numbers and a few states, on several stretches at once.
//
// Each step of a recursion waits for the one before. So a block is cut into one stretch for each
// vector lane, and every lane works out its stretch's matrix M, the product over t of
// diag(density(t)) A. That takes K times the arithmetic, but no lane waits for another. Then
//
//   predicted(after) = predicted(before) M,   ratio(before) = M ratio(after)
//
// give both recursions of ScaledSteps their values at the ends of every stretch, and the lanes fill
// in the insides together. A short block is padded with missing values, which change nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <variant>

#include "hmm/densities.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/scaled.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

// Every state is then predicted with at least kLeastToMix, and no step shrinks a sum by more.
inline bool suits_stretches(const Problem& problem) {
  constexpr std::size_t kShortestOnAverage = 16;
  return std::holds_alternative<Numbers>(problem.emissions) && problem.known.empty() &&
         mixes(problem.chain) && std::ranges::min(problem.chain.start) >= kLeastToMix &&
         problem.positions() >= kShortestOnAverage * problem.sequences();
}

template <std::size_t kStates>
class StretchSteps final : public Carry<Few<kStates>> {
 public:
  StretchSteps(const Problem& problem, Goal goal)
      : Carry<Few<kStates>>({}, problem.chain),
        densities_(std::get<Numbers>(problem.emissions), kStates, kHeight),
        goal_(goal) {
    for (std::size_t i = 0; i < kStates; ++i) {
      for (std::size_t j = 0; j < kStates; ++j) {
        matrix_[i][j] = transposed_[j][i] = problem.chain.transitions[i * kStates + j];
      }
    }
  }

  bool forward(const Block& block) override {
    length_ = whole_vectors(block.count) / kLanes;
    densities_.deal(block.begin, block.count);
    const double removed = densities_.fill(Scale::kPlain, columns_.data());
    const Doubles log_scales = multiply_stretches();
    Lanes sums;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      sums[lane] = cross(this->predicted_, lane, befores_, /*backwards=*/false);
      if (!(sums[lane] > 0)) return false;  // 0 or NaN, after a value that no state can emit
    }
    this->removed_ += removed + xsimd::reduce_add(log_scales + simd::log(load(sums.data())));
    return true;
  }

  void backward(const Block& block, double* posteriors) override {
    std::array<Lanes, kStates> afters;
    for (std::size_t lane = kLanes; lane-- > 0;) {
      cross(this->ratio_, lane, afters, /*backwards=*/true);
    }
    const Row predicted = advance();
    Row ratio = each([&](std::size_t j) { return load(afters[j].data()); });
    ratio = times(ratio, 1.0 / sum(times(ratio, predicted)));
    retreat(ratio, block.last ? block.count - 1 : block.count);
    if (goal_ == Goal::kStatistics) densities_.tally(alphas_.data());
    collect(goal_ == Goal::kStatistics ? 1 : block.count, posteriors);
  }

  void add_to(const Statistics& statistics) override {
    for (std::size_t i = 0; i < kStates; ++i) {
      for (std::size_t j = 0; j < kStates; ++j) {
        statistics.transitions[i * kStates + j] += xsimd::reduce_add(moves_[i][j]) * matrix_[i][j];
      }
    }
    densities_.add_to(statistics.emissions);
  }

 private:
  static constexpr std::size_t kLanes = Doubles::size;
  // Columns a power of two apart would compete for the same lines of the cache.
  static constexpr std::size_t kHeight = kBlock + 8;
  static constexpr std::size_t kStepsBetweenScalings = 4;

  using Row = std::array<Doubles, kStates>;
  using Lanes = std::array<double, kLanes>;
  using Matrix = std::array<std::array<double, kStates>, kStates>;

  static Doubles load(const double* from) { return Doubles::load_unaligned(from); }

  template <class Value>
  static XSIMD_INLINE Row each(const Value& value) {
    Row row;
    for (std::size_t j = 0; j < kStates; ++j) row[j] = value(j);
    return row;
  }
  static XSIMD_INLINE Row row_at(const Buffer& columns, std::size_t t) {
    return each([&](std::size_t j) { return load(&columns[j * kHeight + t * kLanes]); });
  }
  static XSIMD_INLINE void put(const Row& row, Buffer& columns, std::size_t t) {
    double* first = &columns[t * kLanes];
    for (std::size_t j = 0; j < kStates; ++j) row[j].store_aligned(first + j * kHeight);
  }
  static XSIMD_INLINE Doubles sum(const Row& row) {
    return std::accumulate(row.begin() + 1, row.end(), row[0]);
  }
  static XSIMD_INLINE Row times(const Row& row, Doubles factor) {
    return each([&](std::size_t j) { return row[j] * factor; });
  }
  static XSIMD_INLINE Row times(const Row& row, const Row& factors) {
    return each([&](std::size_t j) { return row[j] * factors[j]; });
  }
  static XSIMD_INLINE Row through(const Row& row, const Matrix& matrix) {
    Row out = each([&](std::size_t j) { return row[0] * matrix[0][j]; });
    for (std::size_t i = 1; i < kStates; ++i) {
      out = each([&](std::size_t j) { return xsimd::fma(row[i], Doubles(matrix[i][j]), out[j]); });
    }
    return out;
  }

  // Undoes Densities::deal for the first `count` posteriors.
  void collect(std::size_t count, double* rows) const {
    for (std::size_t lane = 0; count > 0; ++lane) {
      for (std::size_t t = 0; t < length_ && count > 0; ++t, --count) {
        for (std::size_t j = 0; j < kStates; ++j)
          *rows++ = alphas_[j * kHeight + t * kLanes + lane];
      }
    }
  }

  // Finds each stretch's matrix, scaled to sum to 1, and returns the logarithms of the scales.
  Doubles multiply_stretches() {
    std::array<Row, kStates> rows{};
    for (std::size_t i = 0; i < kStates; ++i) rows[i][i] = Doubles(1.0);
    Doubles log_scales(0.0);
    for (std::size_t t = 0; t < length_; ++t) {
      const Row density = row_at(columns_, t);
      for (Row& row : rows) row = through(times(row, density), matrix_);
      if ((length_ - 1 - t) % kStepsBetweenScalings != 0) continue;
      Doubles total(0.0);
      for (const Row& row : rows) total += sum(row);
      for (Row& row : rows) row = times(row, 1.0 / total);
      log_scales += simd::log(total);
    }
    for (std::size_t i = 0; i < kStates; ++i) {
      for (std::size_t j = 0; j < kStates; ++j) rows[i][j].store_unaligned(stretches_[i][j].data());
    }
    return log_scales;
  }

  // Notes `row` in `ends`, takes it across a stretch, and divides it by its sum, which it returns.
  double cross(std::array<double, kStates>& row, std::size_t lane, std::array<Lanes, kStates>& ends,
               bool backwards) const {
    std::array<double, kStates> next{};
    for (std::size_t i = 0; i < kStates; ++i) {
      ends[i][lane] = row[i];
      for (std::size_t j = 0; j < kStates; ++j) {
        next[j] += row[i] * (backwards ? stretches_[j][i] : stretches_[i][j])[lane];
      }
    }
    const double total = std::accumulate(next.begin(), next.end(), 0.0);
    for (std::size_t j = 0; j < kStates; ++j) row[j] = next[j] / total;
    return total;
  }

  // Fills the alphas, scales them and the densities alike, and returns the last prediction.
  Row advance() {
    Row predicted = each([&](std::size_t j) { return load(befores_[j].data()); });
    for (std::size_t t = 0; t < length_; ++t) {
      const Row density = row_at(columns_, t), alpha = times(predicted, density);
      const Doubles scale = 1.0 / sum(alpha);
      put(times(alpha, scale), alphas_, t);
      put(times(density, scale), columns_, t);
      predicted = times(through(alpha, matrix_), scale);
    }
    return predicted;
  }

  // Replaces the alphas by the posteriors, and counts the moves from the first `departures`.
  void retreat(Row ratio, std::size_t departures) {
    Lanes firsts;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      firsts[lane] = static_cast<double>(lane * length_);
    }
    const Doubles moving = static_cast<double>(departures) - load(firsts.data());
    auto moves = moves_;
    for (std::size_t t = length_; t-- > 0;) {
      const Row alpha = row_at(alphas_, t), beta = through(ratio, transposed_);
      for (std::size_t i = 0; i < kStates; ++i) {
        const auto from =
            xsimd::select(Doubles(static_cast<double>(t)) < moving, alpha[i], Doubles(0.0));
        moves[i] = each([&](std::size_t j) { return xsimd::fma(from, ratio[j], moves[i][j]); });
      }
      put(times(alpha, beta), alphas_, t);
      ratio = times(row_at(columns_, t), beta);
    }
    moves_ = moves;
  }

  Densities densities_;
  Goal goal_;
  Matrix matrix_, transposed_;
  // Of the block in hand. Densities and alphas are (state, step, lane).
  std::size_t length_ = 0;
  Buffer columns_ = Buffer(kStates * kHeight), alphas_ = Buffer(kStates * kHeight);
  std::array<std::array<Lanes, kStates>, kStates> stretches_;
  std::array<Lanes, kStates> befores_;
  // Of all blocks.
  std::array<Row, kStates> moves_{};  // the sum over t of alpha(t)[i] ratio(t + 1)[j]
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
