// The forward-backward algorithm, in little memory.
//
// The forward pass keeps one row for each block. The backward pass visits the blocks from last to
// first, and runs each one forward again from its row. Repeating that work in the cache is also
// quicker than keeping every position's row in main memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "hmm/evidence.hpp"
#include "hmm/extended_steps.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/scaled.hpp"
#include "hmm/steps.hpp"
#include "hmm/stretch_steps.hpp"
#include "hmm/word_steps.hpp"
#include "hmm/words.hpp"
#include "jobs/pacer.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

// Receives a block and its rows of posterior probabilities. With Goal::kStatistics, only the
// first row is sure to be filled.
using Consumer = std::function<void(const Block&, const double*)>;

template <class Layout>
std::unique_ptr<Steps> fastest_steps(Layout layout, const Problem& problem, Evidence& evidence,
                                     Goal goal) {
  const auto words = Words::worthwhile(problem, layout.stride());
  if (words && WordSteps<Layout>::suits(problem.chain, *words)) {
    return std::make_unique<WordSteps<Layout>>(layout, problem.chain, *words, goal);
  }
  // Two lanes do not pay for the stretches' extra arithmetic.
  if constexpr (!std::is_same_v<Layout, Many> && Doubles::size >= 4) {
    if (suits_stretches(problem)) {
      return std::make_unique<StretchSteps<Layout::states()>>(problem, goal);
    }
  }
  return std::make_unique<ScaledSteps<Layout>>(layout, problem, evidence, goal);
}

// Gives each sequence to the fastest steps that can vouch for their result.
class ForwardBackward {
 public:
  template <class Layout>
  ForwardBackward(Layout layout, const Problem& problem, Goal goal)
      : stride_(layout.stride()),
        problem_(problem),
        goal_(goal),
        evidence_(make_evidence(layout, problem)),
        fast_(fastest_steps(layout, problem, *evidence_, goal)),
        posteriors_(room(layout, std::min(kBlock, problem.positions()))),
        pacer_(problem.cost()) {}

  // The distance between rows of posteriors.
  std::size_t stride() const { return stride_; }

  // Returns a sequence's log-likelihood. No backward pass is run on an impossible sequence.
  double run(std::size_t sequence, const Consumer& consume = {}) {
    impossible_.reset();
    if (problem_.begin(sequence) == problem_.end(sequence)) return 0;
    if (const auto fast = sweep(*fast_, sequence, consume)) return *fast;
    if (!extended_)
      extended_ = std::make_unique<ExtendedSteps>(stride_, problem_.chain, *evidence_, goal_);
    if (const auto exact = sweep(*extended_, sequence, consume)) return *exact;
    impossible_ = extended_->impossible();
    return kLogZero;
  }

  // Of the last run.
  Impossible impossible() const { return impossible_; }

  // Adds the transitions and emissions of all runs.
  void add_to(const Statistics& statistics) {
    fast_->add_to(statistics);
    if (extended_) extended_->add_to(statistics);
    evidence_->add_to(statistics.emissions);
  }

 private:
  std::optional<double> sweep(Steps& steps, std::size_t sequence, const Consumer& consume) {
    const std::size_t begin = problem_.begin(sequence), end = problem_.end(sequence);
    const std::size_t size = steps.memory().size();
    const bool returns = goal_ != Goal::kLikelihood;
    if (returns) memories_.resize((end - begin) / kBlock * size);
    const auto memory_of = [&](const Block& block) {
      return std::span(memories_).subspan((block.begin - begin) / kBlock * size, size);
    };

    steps.restart();
    const bool finished = all_blocks(begin, end, [&](const Block& block) {
      if (returns && !block.last) std::ranges::copy(steps.memory(), memory_of(block).begin());
      pacer_.passed(block.count);
      return steps.forward(block);
    });
    if (!finished) return std::nullopt;
    const double log_likelihood = steps.log_likelihood();
    if (!returns) return log_likelihood;

    blocks_in_reverse(begin, end, [&](const Block& block) {
      if (!block.last) {
        steps.resume(memory_of(block));
        steps.forward(block);
      }
      steps.backward(block, posteriors_.data());
      consume(block, posteriors_.data());
      pacer_.passed(block.count);
    });
    return log_likelihood;
  }

  std::size_t stride_;
  Problem problem_;
  Goal goal_;
  std::unique_ptr<Evidence> evidence_;
  std::unique_ptr<Steps> fast_;
  std::unique_ptr<ExtendedSteps> extended_;
  std::vector<double> memories_;
  Buffer posteriors_;
  jobs::Pacer pacer_;
  Impossible impossible_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
