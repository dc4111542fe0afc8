#include "motifs/discovery/words.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace randcore::motifs::discovery {
namespace {

// The background differs from place to place, so a word's probability is taken to be its geometric
// mean over the places where it occurs.
struct Tally {
  std::uint32_t count = 0;
  std::uint32_t free_from = 0;
  float surprisal = 0;
};

struct Census {
  std::vector<Tally> tallies;           // The last takes the windows with a missing letter.
  std::vector<std::uint32_t> repeated;  // The words that occur twice or more.
  float windows = 0;
};

unsigned bits_of(const Problem& problem) {
  return std::bit_width(static_cast<unsigned>(problem.letters - 1));
}

Census count_words(const Problem& problem, Shape shape) {
  const auto size = std::uint32_t{1} << (bits_of(problem) * (shape.left + shape.right));
  const auto span = static_cast<std::uint32_t>(shape.left + shape.gap + shape.right);
  Census census{std::vector<Tally>(size + 1), {}};
  census.repeated.resize(std::min<std::size_t>(size, problem.size() / 2) + 2);
  std::size_t repeated = 0;
  Spelling spelling;
  for (std::size_t begin = 0; begin + span < problem.size(); begin += Spelling::kBlock) {
    checkpoint_at(begin + Spelling::kBlock - 1);
    simd::dispatch<Speller>([&](auto speller) { speller.spell(problem, shape, begin, spelling); });
    const std::size_t windows = std::min(Spelling::kBlock, problem.size() - span - begin);
    for (std::size_t index = 0; index < windows; ++index) {
      const auto position = static_cast<std::uint32_t>(begin + index);
      Tally& tally = census.tallies[spelling.words[index]];
      if (position < tally.free_from) continue;
      tally.free_from = position + span;
      tally.surprisal += spelling.surprisals[index];
      census.repeated[repeated] = spelling.words[index];
      repeated += static_cast<std::size_t>(++tally.count == 2);
    }
  }
  census.repeated.resize(repeated);
  std::erase(census.repeated, size);
  std::size_t windows = 0;
  for (const Range run : problem.runs)
    windows += run.size() - std::min<std::size_t>(run.size(), span - 1);
  census.windows = static_cast<float>(windows);
  return census;
}

bool is_palindrome(std::uint32_t word, int length) {
  std::uint32_t reverse = 0;
  for (std::uint32_t rest = ~word; length-- > 0; rest >>= 2U) reverse = reverse << 2U | (rest & 3U);
  return reverse == word;
}

std::vector<std::uint8_t> unpack(std::uint32_t word, Shape shape, unsigned bits) {
  std::vector<std::uint8_t> codes(shape.left + shape.right);
  for (std::size_t index = codes.size(); index-- > 0; word >>= bits) {
    codes[index] = word & ((1U << bits) - 1);
  }
  codes.insert(codes.begin() + shape.left, shape.gap, kMissing);
  return codes;
}

// The log likelihood ratio of a Poisson count's own mean against the expected one.
float poisson_gain(float seen, float expected) {
  return seen > 0 ? seen * std::log(seen / expected) - seen + expected : expected;
}

// Adds the words of a shape that belong among the `count` best, which `words` holds in order.
void add_words(const Problem& problem, const Problem* control, Shape shape, std::size_t count,
               std::vector<Word>& words) {
  const Census own = count_words(problem, shape);
  const Census other = control != nullptr ? count_words(*control, shape) : Census{};
  for (const std::uint32_t key : own.repeated) {
    const auto seen = static_cast<float>(own.tallies[key].count);
    const bool twice = problem.both_strands && !is_palindrome(key, shape.left + shape.right);
    const float expected =
        (twice ? 2 * own.windows : own.windows) * std::exp(-own.tallies[key].surprisal / seen);
    if (seen <= expected) continue;
    float gain = poisson_gain(seen, expected);
    if (other.windows > 0) {
      const auto elsewhere = static_cast<float>(other.tallies[key].count);
      const float rate = (seen + elsewhere) / (own.windows + other.windows);
      const float contrast =
          poisson_gain(seen, rate * own.windows) + poisson_gain(elsewhere, rate * other.windows);
      gain = std::min(gain, seen > rate * own.windows ? contrast : 0);
    }
    if (words.size() == count && gain <= words.back().enrichment) continue;
    words.insert(std::ranges::upper_bound(words, double{gain}, std::greater(), &Word::enrichment),
                 {unpack(key, shape, bits_of(problem)), gain});
    if (words.size() > count) words.pop_back();
  }
}

}  // namespace

std::vector<Word> enriched_words(const Problem& problem, const Problem* control,
                                 std::span<const Shape> shapes, std::size_t count) {
  std::vector<Word> words;
  for (const Shape shape : shapes) add_words(problem, control, shape, count, words);
  return words;
}

}  // namespace randcore::motifs::discovery
