#include "motifs/discovery/repeats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace randcore::motifs::discovery {
namespace {

constexpr std::size_t kPeriods = 6;
constexpr std::size_t kKinds = kPeriods + 2;
constexpr float kEnter = 0.001F;
constexpr float kLeave = 0.12F;
constexpr float kSame = 0.88F;  // The chance that a repeat goes on as expected.
constexpr std::size_t kBlock = 8192;

using Odds = std::array<float, kKinds>;

// The odds of being in each repeat, one letter further on.
Odds step_on(const Odds& odds, const Odds& ratios) {
  Odds next;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    const float seen = odds[kind] * ratios[kind];
    next[kind] = (seen * (1 - kLeave) + kEnter) / (1 + seen * kLeave);
  }
  return next;
}

// How much likelier each repeat makes a letter than the background does.
Odds emission_ratios(const Text& text, bool is_dna, Range run, std::size_t position,
                     float probability) {
  const std::array<float, 2> ratio = {
      (1 - kSame) / static_cast<float>(text.letters - 1) / probability, kSame / probability};
  const std::uint8_t letter = text.codes[position];
  Odds ratios{};
  for (std::size_t period = 1; period <= std::min(kPeriods, position - run.begin); ++period) {
    ratios[period - 1] = ratio[text.codes[position - period] == letter];
  }
  if (is_dna) {
    ratios[kPeriods] = ratio[letter == 0];
    ratios[kPeriods + 1] = ratio[letter == 3];
  }
  return ratios;
}

}  // namespace

void discount_repeats(const Text& text, bool is_dna, std::span<float> probabilities) {
  std::vector<Odds> ratios(std::min(kBlock, text.codes.size()));
  std::vector<Odds> forward(ratios.size());
  Odds outside;
  outside.fill(kEnter);
  for (const Range run : unbroken_runs(text)) {
    Odds before = outside;
    for (std::size_t begin = run.begin; begin < run.end; begin += kBlock) {
      jobs::checkpoint();
      const std::span<float> block =
          probabilities.subspan(begin, std::min(kBlock, run.end - begin));
      for (std::size_t index = 0; index < block.size(); ++index) {
        ratios[index] = emission_ratios(text, is_dna, run, begin + index, block[index]);
        forward[index] = before;
        before = step_on(before, ratios[index]);
      }
      // The chain is reversible, so the backward pass is the forward one, less the prior odds.
      Odds after = outside;
      for (std::size_t index = block.size(); index-- > 0;) {
        float odds = 0;
        for (std::size_t kind = 0; kind < kKinds; ++kind) {
          odds += forward[index][kind] * ratios[index][kind] * after[kind];
        }
        odds *= kLeave / kEnter;
        after = step_on(after, ratios[index]);
        if (odds > 0.1F && block[index] < kSame) {
          block[index] *= std::pow(kSame / block[index], odds / (1 + odds));
        }
      }
    }
  }
}

}  // namespace randcore::motifs::discovery
