#include "motifs/discovery/background.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace randcore::motifs::discovery {
namespace {

constexpr double kPseudocountPerLetter = 30;
constexpr std::size_t kNeighbours = 200;  // On each side.
constexpr float kPseudoneighboursPerLetter = 100;

std::size_t power(std::size_t base, int exponent) {
  return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

std::size_t reverse_complement(std::size_t word, int length) {
  std::size_t result = 0;
  for (int index = 0; index < length; ++index, word /= 4) {
    result = result * 4 + complement(static_cast<int>(word % 4));
  }
  return result;
}

std::vector<double> count_words(const Text& text, std::span<const Range> runs, int length) {
  const std::size_t size = power(text.letters, length);
  std::vector<double> counts(size);
  for (const Range run : runs) {
    std::size_t word = 0;
    for (std::size_t position = run.begin; position < run.end; ++position) {
      checkpoint_at(position);
      word = word * text.letters + text.codes[position];
      if (position >= run.begin + length) word -= size * text.codes[position - length];
      if (position + 1 >= run.begin + length) ++counts[word];
    }
  }
  if (!text.both_strands) return counts;
  std::vector<double> both(size);
  for (std::size_t word = 0; word < size; ++word) {
    both[word] = counts[word] + counts[reverse_complement(word, length)];
  }
  return both;
}

// How much more common each letter is near a position than in the training text, up to a factor.
class Neighbourhood {
 public:
  Neighbourhood(const Text& text, std::span<const double> frequencies)
      : text_(text), steps_(frequencies.size()), tilts_(frequencies.size()) {
    std::ranges::transform(frequencies, steps_.begin(), [](double share) { return 1 / share; });
  }

  void start(Range run) {
    run_ = run;
    std::ranges::fill(tilts_, kPseudoneighboursPerLetter * static_cast<float>(text_.letters));
    for (std::size_t offset = 0; offset < kNeighbours; ++offset) count(run.begin + offset, 1);
  }

  // Positions come in order. A letter is not its own neighbour.
  std::span<const double> move_to(std::size_t position) {
    count(position - kNeighbours - 1, -1);
    count(position - 1, 1);
    count(position, -1);
    count(position + kNeighbours, 1);
    return tilts_;
  }

 private:
  void count(std::size_t position, double sign) {
    if (position - run_.begin >= run_.size()) return;
    const std::uint8_t letter = text_.codes[position];
    tilts_[letter] += sign * steps_[letter];
  }

  Text text_;
  Range run_;
  std::vector<double> steps_;
  std::vector<double> tilts_;
};

}  // namespace

MarkovChain::MarkovChain(const Text& training, int order, double shrinkage)
    : frequencies_(letter_frequencies(training)) {
  const std::vector<Range> runs = unbroken_runs(training);
  const auto letters = static_cast<std::size_t>(training.letters);
  tables_.emplace_back(frequencies_.begin(), frequencies_.end());
  for (int length = 2; length <= order + 1; ++length) {
    const std::vector<double> counts = count_words(training, runs, length);
    const double pseudocount =
        kPseudocountPerLetter * training.letters * std::pow(shrinkage, length - 2);
    const std::vector<float>& below = tables_.back();
    std::vector<float> table(counts.size());
    for (std::size_t row = 0; row < counts.size(); row += letters) {
      const double total = std::accumulate(&counts[row], &counts[row] + letters, pseudocount);
      for (std::size_t word = row; word < row + letters; ++word) {
        const double smoothed = counts[word] + pseudocount * below[word % below.size()];
        table[word] = static_cast<float>(smoothed / total);
      }
    }
    tables_.push_back(std::move(table));
  }
}

void MarkovChain::predict(const Text& text, std::span<float> probabilities) const {
  std::ranges::fill(probabilities, 1.0F);
  const std::size_t order = tables_.size() - 1;
  const std::size_t contexts = power(text.letters, static_cast<int>(order));
  Neighbourhood neighbourhood(text, frequencies_);
  for (const Range run : unbroken_runs(text)) {
    neighbourhood.start(run);
    std::size_t context = 0;
    for (std::size_t position = run.begin; position < run.end; ++position) {
      checkpoint_at(position);
      const std::size_t known = position - run.begin;
      const float* row = &tables_[std::min(known, order)][context * text.letters];
      const std::span<const double> tilts = neighbourhood.move_to(position);
      const std::uint8_t letter = text.codes[position];
      const double total = std::inner_product(tilts.begin(), tilts.end(), row, 0.0);
      probabilities[position] = static_cast<float>(row[letter] * tilts[letter] / total);
      context = context * text.letters + letter;
      if (known >= order) context -= contexts * text.codes[position - order];
    }
  }
}

}  // namespace randcore::motifs::discovery
