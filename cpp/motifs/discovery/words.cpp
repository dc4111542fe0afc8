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

class Packing {
 public:
  Packing(const Problem& problem, Shape shape)
      : bits_(std::bit_width(static_cast<unsigned>(problem.letters - 1))),
        shape_(shape),
        length_(shape.left + shape.right) {}

  [[nodiscard]] std::size_t size() const { return std::size_t{1} << (bits_ * length_); }

  [[nodiscard]] std::vector<std::uint8_t> unpack(std::uint32_t word) const {
    std::vector<std::uint8_t> codes(length_);
    for (int index = length_; index-- > 0; word >>= bits_) codes[index] = word & mask(1);
    codes.insert(codes.begin() + shape_.left, shape_.gap, kMissing);
    return codes;
  }

  // Calls `visit(position, word, its reverse complement)` for each window of a run.
  template <class Visit>
  void for_each_word(const Problem& problem, Range run, const Visit& visit) const {
    const std::size_t span = length_ + shape_.gap;
    if (run.size() < span) return;
    const std::uint8_t* letters = problem.text().codes.data();
    const unsigned right_bits = bits_ * shape_.right;
    const unsigned top = bits_ * (length_ - 1);
    const unsigned middle = bits_ * (shape_.left - 1);
    const std::uint32_t keep = mask(length_) & ~(mask(1) << right_bits);
    std::uint32_t word = 0;
    std::uint32_t reverse = 0;
    const auto push = [&](std::uint32_t left, std::uint32_t right) {
      word = ((word << bits_) & keep) | left << right_bits | right;
      reverse = ((reverse >> 2U) & ~(3U << middle)) | (3 - left) << middle | (3 - right) << top;
    };
    // Each half is full after as many letters as it holds.
    const std::size_t left_last = run.begin + shape_.left - 1;
    const std::size_t right_last = run.begin + span - 1;
    for (int back = std::max(shape_.left, shape_.right) - 1; back > 0; --back) {
      push(back < shape_.left ? letters[left_last - back] : 0, letters[right_last - back]);
    }
    for (std::size_t offset = 0; offset + span <= run.size(); ++offset) {
      push(letters[left_last + offset], letters[right_last + offset]);
      visit(run.begin + offset, word, reverse);
    }
  }

 private:
  [[nodiscard]] std::uint32_t mask(int letters) const { return (1U << (bits_ * letters)) - 1; }

  unsigned bits_;
  Shape shape_;
  int length_;
};

}  // namespace

std::vector<Word> enriched_words(const Problem& problem, Shape shape, std::size_t count) {
  const Packing packing(problem, shape);
  const int span = shape.left + shape.gap + shape.right;
  const bool both_strands = problem.both_strands;
  std::vector<Tally> tallies(packing.size());
  std::vector<std::uint32_t> repeated;
  std::vector<bool> is_palindrome(tallies.size());
  double windows = 0;
  for (const Range run : problem.runs) {
    windows += std::max(0.0, static_cast<double>(run.size()) - span + 1);
    packing.for_each_word(
        problem, run, [&](std::size_t position, std::uint32_t word, std::uint32_t reverse) {
          checkpoint_at(position);
          const std::uint32_t key = both_strands ? std::min(word, reverse) : word;
          Tally& tally = tallies[key];
          if (position < tally.free_from) return;
          tally.free_from = static_cast<std::uint32_t>(position + span);
          tally.surprisal += problem.surprisal(position, shape.left) +
                             problem.surprisal(position + span - shape.right, shape.right);
          if (++tally.count != 2) return;
          repeated.push_back(key);
          is_palindrome[key] = word == reverse;
        });
  }

  std::vector<std::pair<float, std::uint32_t>> ranked;
  for (const std::uint32_t key : repeated) {
    const auto seen = static_cast<float>(tallies[key].count);
    const auto places =
        static_cast<float>(both_strands && !is_palindrome[key] ? 2 * windows : windows);
    const float expected = places * std::exp(-tallies[key].surprisal / seen);
    if (seen > expected)
      ranked.emplace_back(seen * std::log(seen / expected) - seen + expected, key);
  }
  const auto best = std::span(ranked).first(std::min(count, ranked.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(best), std::greater());
  std::vector<Word> words;
  for (const auto& [enrichment, key] : best) words.push_back({packing.unpack(key), enrichment});
  return words;
}

}  // namespace randcore::motifs::discovery
