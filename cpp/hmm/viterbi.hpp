// Viterbi's algorithm for the most probable path, in logarithms.
//
// A step emits from the current state and then moves on, except that a sequence's last step stays.
// The way forward keeps each state's best source at each step, and the way back follows these from
// the best last state.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "hmm/evidence.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/words.hpp"
#include "jobs/pacer.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

// A place on the way back along the best path.
template <class State>
struct Trail {
  const State* sources;  // one row a step, with the best state before it for each state after it
  std::size_t state;

  std::size_t step_back(std::size_t states) {
    sources -= states;
    return state = static_cast<std::make_unsigned_t<State>>(sources[state]);
  }
};

// One way to cross a block of positions.
template <class State>
class BestSteps {
 public:
  virtual ~BestSteps() = default;

  virtual std::size_t most_steps(std::size_t positions) const = 0;

  // Takes the scores across a block, and returns the end of the sources that it wrote.
  virtual State* advance(const Block& block, std::span<double> carried, State* sources) = 0;

  // Fills the block's part of `path`, moving the trail from its end to its start.
  virtual Trail<State> trace(const Block& block, Trail<State> trail, State* path) = 0;
};

// One step a position, for any emissions.
template <class Layout, class State>
class BestByPosition final : public BestSteps<State> {
 public:
  using Row = typename Layout::Row;

  BestByPosition(Layout layout, const Problem& problem)
      : layout_(layout),
        evidence_(make_evidence(layout, problem)),
        matrix_(square(layout, kLogZero,
                       [&](auto i, auto j) {
                         return std::log(problem.chain.transitions[i * layout.states() + j]);
                       })),
        stay_(square(layout, kLogZero, [](auto i, auto j) { return i == j ? 0 : kLogZero; })),
        rows_(room(layout, std::min(kBlock, problem.positions()))) {}

  std::size_t most_steps(std::size_t positions) const override { return positions; }

  State* advance(const Block& block, std::span<double> carried, State* sources) override {
    evidence_->fill(Scale::kLog, block, rows_.data());
    const Layout layout = layout_;
    Row next = layout.row(), scores = layout.row();
    const double *matrix = matrix_.data(), *row = rows_.data();
    const auto weigh = [&](std::size_t j, typename Layout::Lane predicted) {
      Layout::store(&next[j], predicted + Layout::load(row + j));
    };
    // A step that stays only weighs. Written as a plain loop, it leads GCC to pack Few's row into
    // one vector, and to unpack it at every later step.
    layout.maximise(carried.data(), stay_.data(), sources, weigh);
    std::swap(scores, next);
    for (std::size_t left = block.count - 1; left > 0; --left, sources += layout.states()) {
      row += layout.stride();
      layout.maximise(scores.data(), matrix, sources, weigh);
      std::swap(scores, next);
    }
    layout.maximise(scores.data(), block.last ? stay_.data() : matrix, sources,
                    into<Layout>(carried.data()));
    return sources + layout.states();
  }

  Trail<State> trace(const Block& block, Trail<State> trail, State* path) override {
    const std::size_t states = layout_.states(), begin = block.begin;
    for (std::size_t t = begin + block.count; t-- > begin;) {
      path[t] = static_cast<State>(trail.step_back(states));
    }
    return trail;
  }

 private:
  Layout layout_;
  std::unique_ptr<Evidence> evidence_;
  Buffer matrix_, stay_, rows_;
};

// One step a word of letters. A table holds the best score and route across each word, from each
// state to each state.
template <class Layout>
class BestByWord final : public BestSteps<std::int8_t> {
 public:
  using Row = typename Layout::Row;

  BestByWord(Layout layout, const Chain& chain, const Words& words)
      : layout_(layout),
        words_(words),
        scores_(layout, words.tokens(), kLogZero),
        routes_(words.tokens() * layout.states() * layout.states()) {
    words.for_letters(chain, [&](Token token, std::size_t i, std::size_t j, double e, double a) {
      scores_.row(token, i)[j] = std::log(e) + std::log(a);
      route(token, i, j)[0] = static_cast<std::int8_t>(i);
    });
    std::vector<std::int8_t> middles(layout.stride());
    for (const Joint& word : words.joints()) join(word, middles);
  }

  std::size_t most_steps(std::size_t positions) const override {
    return positions / words_.length() + words_.length();
  }

  std::int8_t* advance(const Block& block, std::span<double> carried,
                       std::int8_t* sources) override {
    const Layout layout = layout_;
    Row scores = layout.row(), next = layout.row();
    copy_row(layout, carried.data(), scores.data());
    const double* table = scores_.row(0, 0);
    for (const Token token : words_.read(block)) {
      layout.maximise(scores.data(), table + token * cells(layout), sources,
                      into<Layout>(next.data()));
      std::swap(scores, next);
      sources += layout.states();
    }
    copy_row(layout, scores.data(), carried.data());
    return sources;
  }

  Trail<std::int8_t> trace(const Block& block, Trail<std::int8_t> trail,
                           std::int8_t* path) override {
    const auto tokens = words_.read(block);
    const std::size_t states = layout_.states(), length = words_.length();
    const std::size_t whole = words_.whole_words(block);
    const Route* routes = routes_.data();
    const auto cross = [&](std::size_t step) {
      const std::size_t to = trail.state, from = trail.step_back(states);
      return routes[(tokens[step] * states + from) * states + to].data();
    };
    path += block.begin;
    for (std::size_t step = tokens.size(); step-- > whole;) {
      path[whole * length + step - whole] = *cross(step);
    }
    for (std::size_t step = whole; step-- > 0;) {
      const std::int8_t* states_on_route = cross(step);
      std::memcpy(path + step * length, states_on_route, 2);
      if (length == 4) std::memcpy(path + step * length + 2, states_on_route + 2, 2);
    }
    return trail;
  }

 private:
  using Route = std::array<std::int8_t, 4>;  // the state at each letter

  Route& route(Token token, std::size_t from, std::size_t to) {
    return routes_[(token * layout_.states() + from) * layout_.states() + to];
  }

  void join(const Joint& word, std::span<std::int8_t> middles) {
    for (std::size_t i = 0; i < layout_.states(); ++i) {
      layout_.maximise(scores_.row(word.left, i), scores_.row(word.right, 0), middles.data(),
                       into<Layout>(scores_.row(word.token, i)));
      for (std::size_t j = 0; j < layout_.states(); ++j) {
        const std::size_t middle = static_cast<std::uint8_t>(middles[j]);
        const Route left = route(word.left, i, middle), right = route(word.right, middle, j);
        route(word.token, i, j) = word.length == 2 ? Route{left[0], right[0]}
                                                   : Route{left[0], left[1], right[0], right[1]};
      }
    }
  }

  Layout layout_;
  Words words_;
  Matrices<Layout> scores_;
  std::vector<Route> routes_;
};

template <class State>
class Viterbi {
 public:
  template <class Layout>
  Viterbi(Layout layout, const Problem& problem)
      : problem_(problem),
        steps_(fastest_steps(layout, problem)),
        start_(tabulate(layout, 1, kLogZero,
                        [&](auto, auto j) { return std::log(problem.chain.start[j]); })),
        scores_(start_.size()),
        sources_(
            new State[steps_->most_steps(problem.longest()) * layout.states() + start_.size()]),
        pacer_(problem.cost()) {}

  // Fills the sequence's part of `path`, or returns false if the sequence is impossible.
  bool run(std::size_t sequence, std::span<State> path) {
    const std::size_t begin = problem_.begin(sequence), end = problem_.end(sequence);
    std::ranges::copy(start_, scores_.begin());
    State* sources = sources_.get();
    const bool possible = all_blocks(begin, end, [&](const Block& block) {
      sources = steps_->advance(block, scores_, sources);
      pacer_.passed(block.count);
      // Scores stay near 0, where they are most precise.
      const double top = std::ranges::max(scores_);
      for (double& score : scores_) score -= top;
      return top > kLogZero;
    });
    if (!possible) return false;
    const auto best = std::ranges::max_element(scores_) - scores_.begin();
    Trail<State> trail{sources, static_cast<std::size_t>(best)};
    blocks_in_reverse(begin, end, [&](const Block& block) {
      trail = steps_->trace(block, trail, path.data());
      pacer_.passed(block.count);
    });
    return true;
  }

 private:
  template <class Layout>
  static std::unique_ptr<BestSteps<State>> fastest_steps(Layout layout, const Problem& problem) {
    if constexpr (std::is_same_v<State, std::int8_t>) {
      if (const auto words = Words::worthwhile(problem, layout.stride())) {
        return std::make_unique<BestByWord<Layout>>(layout, problem.chain, *words);
      }
    }
    return std::make_unique<BestByPosition<Layout, State>>(layout, problem);
  }

  Problem problem_;
  std::unique_ptr<BestSteps<State>> steps_;
  Buffer start_, scores_;
  std::unique_ptr<State[]> sources_;  // A vector would spend a pass on zeroing it.
  jobs::Pacer pacer_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
