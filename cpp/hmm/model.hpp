// A hidden Markov model and its observations, as views of arrays that the caller has checked.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

namespace randcore::hmm {

constexpr double kLogZero = -std::numeric_limits<double>::infinity();

// Every pass works through a sequence in blocks of this many positions, which stay in the cache.
constexpr std::size_t kBlock = 512;

struct Block {
  std::size_t begin, count;
  bool first, last;  // of its sequence
};

// Calls `visit` on the blocks of [begin, end) in order, until it returns false.
template <class Visit>
bool all_blocks(std::size_t begin, std::size_t end, const Visit& visit) {
  for (std::size_t at = begin; at < end; at += kBlock) {
    const std::size_t count = std::min(kBlock, end - at);
    if (!visit(Block{at, count, at == begin, at + count == end})) return false;
  }
  return true;
}

// Calls `visit` on the same blocks, from last to first.
template <class Visit>
void blocks_in_reverse(std::size_t begin, std::size_t end, const Visit& visit) {
  for (std::size_t stop = end; stop > begin;) {
    const std::size_t count = (stop - begin - 1) % kBlock + 1;
    visit(Block{stop - count, count, stop - count == begin, stop == end});
    stop -= count;
  }
}

// What a forward-backward pass is run for.
enum class Goal { kLikelihood, kPosterior, kStatistics };

struct Chain {
  std::span<const double> start;
  std::span<const double> transitions;  // (from, to); each row sums to 1

  std::size_t states() const { return start.size(); }
};

// A code past the last letter is missing. With order 1, a letter's context is the code before it,
// which at the start of a sequence is that of a missing letter. With order 0 there is one context.
struct Letters {
  std::span<const std::uint8_t> codes;
  std::span<const double> probabilities;  // (state, context, letter)
  std::size_t letters, order;

  std::size_t contexts() const { return order == 0 ? 1 : letters + 1; }
  std::size_t code(std::size_t position) const {
    return std::min<std::size_t>(codes[position], letters);
  }
  std::size_t context(const Block& block, std::size_t t) const {
    if (order == 0) return 0;
    return block.first && t == 0 ? letters : code(block.begin + t - 1);
  }

  // A symbol is a context and a code, as context * (letters + 1) + code.
  std::size_t symbols() const { return contexts() * (letters + 1); }

  // Where a symbol stands in `probabilities` and in the statistics, unless its letter is missing.
  std::optional<std::size_t> cell(std::size_t state, std::size_t symbol) const {
    const std::size_t before = symbol / (letters + 1), letter = symbol % (letters + 1);
    if (letter == letters) return std::nullopt;
    return (state * contexts() + before) * letters + letter;
  }
  double probability(std::size_t state, std::size_t symbol) const {
    const auto place = cell(state, symbol);
    return place ? probabilities[*place] : 1.0;
  }
};

// Columns of numbers, which are independent given the state. NaN is missing.
struct Numbers {
  std::string_view family;             // the name of a type in families.hpp
  std::span<const double> values;      // (position, column)
  std::span<const double> parameters;  // (state, column, parameter)
  std::size_t columns;
};

using Emissions = std::variant<Letters, Numbers>;

// The sequences lie end to end: number s covers the positions [bounds[s], bounds[s + 1]).
struct Problem {
  Chain chain;
  Emissions emissions;
  std::span<const std::int64_t> bounds;
  // Empty, or each position's state, with -1 where it is not known. Other paths are ruled out.
  std::span<const std::int16_t> known;

  // Roughly the number of operations that a pass spends on one position.
  std::size_t cost() const {
    const auto* numbers = std::get_if<Numbers>(&emissions);
    return 2 * chain.states() * (chain.states() + (numbers != nullptr ? numbers->columns : 0));
  }
  std::size_t sequences() const { return bounds.size() - 1; }
  std::size_t begin(std::size_t sequence) const {
    return static_cast<std::size_t>(bounds[sequence]);
  }
  std::size_t end(std::size_t sequence) const { return begin(sequence + 1); }
  std::size_t positions() const { return begin(sequences()); }
  std::size_t longest() const {
    std::size_t length = 0;
    for (std::size_t s = 0; s < sequences(); ++s) length = std::max(length, end(s) - begin(s));
    return length;
  }
};

// The expectations that one step of Baum-Welch needs, summed over all sequences.
struct Statistics {
  std::span<double> starts;
  std::span<double> transitions;  // (from, to)
  // For letters, (state, context, letter) counts. For numbers, (state, column, statistic): the
  // posterior-weighted sums of 1 and then of each of the family's statistics.
  std::span<double> emissions;
};

// The first position that no path can reach, if there is one.
using Impossible = std::optional<std::size_t>;

}  // namespace randcore::hmm
