// A hidden Markov model and its observations, as views of arrays that the caller has checked.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <variant>

namespace randcore::hmm {

constexpr double kLogZero = -std::numeric_limits<double>::infinity();

// Every pass works through a sequence in blocks of this many positions, which stay in the cache.
constexpr std::size_t kBlock = 512;

struct Block {
  std::size_t begin, count;
  bool last;  // of its sequence
};

// Calls `visit` on the blocks of [begin, end) in order, until it returns false.
template <class Visit>
bool all_blocks(std::size_t begin, std::size_t end, const Visit& visit) {
  for (; begin < end; begin += kBlock) {
    const std::size_t count = std::min(kBlock, end - begin);
    if (!visit(Block{begin, count, begin + count == end})) return false;
  }
  return true;
}

// Calls `visit` on the same blocks, from last to first.
template <class Visit>
void blocks_in_reverse(std::size_t begin, std::size_t end, const Visit& visit) {
  for (std::size_t stop = end; stop > begin;) {
    const std::size_t count = (stop - begin - 1) % kBlock + 1;
    visit(Block{stop - count, count, stop == end});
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

// A code past the last letter is missing.
struct Categorical {
  std::span<const std::uint8_t> codes;
  std::span<const double> probabilities;  // (state, letter)
};

// In both numeric kinds, NaN is missing.
struct Normal {
  std::span<const double> values;
  std::span<const double> means;
  std::span<const double> sigmas;
};

struct Poisson {
  std::span<const double> values;
  std::span<const double> means;
};

using Emissions = std::variant<Categorical, Normal, Poisson>;

// The sequences lie end to end: number s covers the positions [bounds[s], bounds[s + 1]).
struct Problem {
  Chain chain;
  Emissions emissions;
  std::span<const std::int64_t> bounds;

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
  // For letters, (state, letter) counts. For numbers, (state, 3): the posterior-weighted sums of
  // 1, d and d^2, where d is the value less the state's mean.
  std::span<double> emissions;
};

// The first position that no path can reach, if there is one.
using Impossible = std::optional<std::size_t>;

}  // namespace randcore::hmm
