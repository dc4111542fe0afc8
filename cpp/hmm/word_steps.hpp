// The forward and backward steps of ScaledSteps, a word at a time:
//
//   predicted(after) = predicted(before) M(word),   ratio(before) = M(word) ratio(after)
//
// Posteriors inside the words are filled in afterwards, when no word has to wait for another.
// Baum-Welch never looks inside them. It sums predicted(before)[i] ratio(after)[j] for each kind of
// word, which is the gradient of the log-likelihood in M(word). The chain rule hands that down to
// the letters, where a matrix entry times its gradient is the expected count of that move.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/scaled.hpp"
#include "hmm/words.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

template <class Layout>
class WordSteps final : public Carry<Layout> {
 public:
  // Unless the chain mixes, no word's entry may be below 1e-150 and above 0.
  static bool suits(const Chain& chain, const Words& words) {
    bool in_range = none_between_zero_and(1e-100, chain.start);
    words.for_letters(chain, [&](Token, std::size_t, std::size_t, double e, double a) {
      in_range = in_range && (e == 0 || a == 0 || e * a >= 1e-37);
    });
    return in_range || mixes(chain);
  }

  WordSteps(Layout layout, const Chain& chain, const Words& words, Goal goal)
      : Carry<Layout>(layout, chain),
        layout_(layout),
        chain_(chain),
        words_(words),
        goal_(goal),
        mixes_(mixes(chain)),
        matrices_(layout, words.tokens(), 0),
        transposes_(layout, goal == Goal::kLikelihood ? 0 : words.tokens(), 0),
        gradients_(layout, goal == Goal::kStatistics ? words.tokens() : 0, 0),
        befores_(room(layout, Words::kMostSteps)),
        afters_(befores_.size()),
        inside_(room(layout, goal == Goal::kPosterior ? kBlock : 0)),
        spare_(layout.row()) {
    fill(matrices_, /*transposed=*/false);
    if (goal != Goal::kLikelihood) fill(transposes_, /*transposed=*/true);
  }

  bool forward(const Block& block) override {
    const auto tokens = tokens_ = words_.read(block);
    const Layout layout = layout_;
    Row predicted = std::move(this->predicted_), next = std::move(spare_);
    const double* table = matrices_.row(0, 0);
    double* befores = befores_.data();
    boosted_.fill(false);
    std::size_t step = 0;
    for (; step < tokens.size(); ++step) {
      copy_row(layout, predicted.data(), befores + step * layout.stride());
      product(layout, predicted.data(), table + tokens[step] * cells(layout), next.data());
      std::swap(predicted, next);
      if (!reaches_one(layout, predicted.data())) [[unlikely]] {
        scale_row(layout, predicted.data(), kBoost);
        boosted_[step] = true;
        ++this->boosts_;
        if (!reaches_one(layout, predicted.data())) break;
      }
    }
    this->predicted_ = std::move(predicted);
    spare_ = std::move(next);
    if (step < tokens.size()) return false;
    return mixes_ || (none_between_zero_and(1e-100, {befores, step * layout.stride()}) &&
                      none_between_zero_and(1e-100, this->memory()));
  }

  void backward(const Block& block, double* posteriors) override {
    this->normalise_ratio();
    retreat();
    if (goal_ == Goal::kPosterior) return fill_posteriors(block, posteriors);
    const Layout layout = layout_;
    for (std::size_t j = 0; j < layout.states(); ++j) posteriors[j] = befores_[j] * this->ratio_[j];
    for (std::size_t step = 0; step < tokens_.size(); ++step) {
      layout.add_products(&befores_[step * layout.stride()], &afters_[step * layout.stride()], 1,
                          gradients_.row(tokens_[step], 0));
    }
  }

  void add_to(const Statistics& statistics) override {
    const std::vector<Joint> joints = words_.joints();
    for (auto word = joints.rbegin(); word != joints.rend(); ++word) hand_down(*word);
    const std::size_t states = layout_.states();
    words_.for_letters(chain_, [&](Token token, std::size_t i, std::size_t j, double e, double a) {
      const double count = gradients_.row(token, i)[j] * e * a;
      if (words_.moves_on(token)) statistics.transitions[i * states + j] += count;
      if (const auto cell = words_.cell(i, token)) statistics.emissions[*cell] += count;
    });
  }

 private:
  using Lane = typename Layout::Lane;
  using Row = typename Layout::Row;

  void fill(Matrices<Layout>& table, bool transposed) {
    words_.for_letters(chain_, [&](Token token, std::size_t i, std::size_t j, double e, double a) {
      (transposed ? table.row(token, j)[i] : table.row(token, i)[j]) = e * a;
    });
    for (Joint word : words_.joints()) {
      if (transposed) std::swap(word.left, word.right);
      for (std::size_t i = 0; i < layout_.states(); ++i) {
        product(layout_, table.row(word.left, i), table.row(word.right, 0),
                table.row(word.token, i));
      }
    }
  }

  void retreat() {
    const Layout layout = layout_;
    Row ratio = std::move(this->ratio_), next = std::move(spare_);
    const auto tokens = tokens_;
    const double* table = transposes_.row(0, 0);
    const double* befores = befores_.data();
    double* afters = afters_.data();
    const bool mixes = mixes_;
    for (std::size_t step = tokens.size(); step-- > 0;) {
      if (boosted_[step]) [[unlikely]] {
        scale_row(layout, ratio.data(), kBoost);
      }
      copy_row(layout, ratio.data(), afters + step * layout.stride());
      const double* before = befores + step * layout.stride();
      // Nothing else bounds the ratio of a state that cannot be reached, so it is set to 0.
      const auto keep = [&](std::size_t j, Lane value) {
        if (!mixes) value = xsimd::select(Layout::load(before + j) > Lane(0.0), value, Lane(0.0));
        Layout::store(&next[j], value);
      };
      layout.multiply(ratio.data(), table + tokens[step] * cells(layout), keep);
      std::swap(ratio, next);
    }
    this->ratio_ = std::move(ratio);
    spare_ = std::move(next);
  }

  // A position's posterior is its prediction times its ratio.
  void fill_posteriors(const Block& block, double* posteriors) {
    const Layout layout = layout_;
    const std::size_t stride = layout.stride(), whole = words_.whole_words(block);
    const std::size_t length = words_.length(), jump = length * stride;
    double* ratios = inside_.data();
    // Each loop takes the same letter of every word.
    for (std::size_t word = 0; word < whole; ++word) {
      copy_row(layout, &befores_[word * stride], posteriors + word * jump);
      copy_row(layout, &afters_[word * stride], ratios + word * stride);
    }
    for (std::size_t k = 0; k + 1 < length; ++k) {
      for (std::size_t word = 0; word < whole; ++word) {
        double* row = posteriors + word * jump + k * stride;
        const Token letter = words_.single(block, word * length + k);
        product(layout, row, matrices_.row(letter, 0), row + stride);
      }
    }
    for (std::size_t k = length; k-- > 0;) {
      const double* later = ratios + (length - 1 - k) % 2 * whole * stride;
      double* earlier = ratios + (length - k) % 2 * whole * stride;
      for (std::size_t word = 0; word < whole; ++word) {
        double* row = posteriors + word * jump + k * stride;
        const Token letter = words_.single(block, word * length + k);
        layout.multiply(later + word * stride, transposes_.row(letter, 0),
                        [&](std::size_t j, Lane ratio) {
                          Layout::store(earlier + word * stride + j, ratio);
                          Layout::store(row + j, Layout::load(row + j) * ratio);
                        });
      }
    }
    for (std::size_t step = whole; step < tokens_.size(); ++step) {
      double* row = posteriors + whole * jump + (step - whole) * stride;
      layout.multiply(&afters_[step * stride], transposes_.row(tokens_[step], 0),
                      [&](std::size_t j, Lane ratio) {
                        Layout::store(row + j, Layout::load(&befores_[step * stride + j]) * ratio);
                      });
    }
  }

  // For M = L R with gradient G, L's gradient gains G R' and R's gains L' G.
  void hand_down(const Joint& word) {
    for (std::size_t i = 0; i < layout_.states(); ++i) {
      double* left = gradients_.row(word.left, i);
      layout_.multiply(gradients_.row(word.token, i), transposes_.row(word.right, 0),
                       [left](std::size_t j, Lane gain) {
                         Layout::store(left + j, Layout::load(left + j) + gain);
                       });
    }
    layout_.add_products(matrices_.row(word.left, 0), gradients_.row(word.token, 0),
                         layout_.states(), gradients_.row(word.right, 0));
  }

  Layout layout_;
  Chain chain_;
  Words words_;
  Goal goal_;
  bool mixes_;
  Matrices<Layout> matrices_, transposes_, gradients_;
  // Of the block in hand: its tokens, and each one's predicted(before) and ratio(after).
  std::span<const Token> tokens_;
  Buffer befores_, afters_, inside_;
  std::array<bool, Words::kMostSteps> boosted_{};
  Row spare_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
