// Sequences as motif discovery reads them: letter codes, end to end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "jobs/checkpoint.hpp"

namespace randcore::motifs::discovery {

// Letters are 0 to `letters` - 1, and any larger code is missing. Every sequence ends with a
// missing code, so nothing that avoids missing codes crosses into the next one. With both strands
// the letters are ACGT.
struct Text {
  std::span<const std::uint8_t> codes;
  int letters = 4;
  bool both_strands = false;

  [[nodiscard]] bool has_letter(std::size_t position) const {
    return position < codes.size() && codes[position] < letters;
  }
};

constexpr std::uint8_t kMissing = 255;

constexpr int complement(int letter) { return 3 - letter; }

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

// The longest stretches without a missing code, in order.
std::vector<Range> unbroken_runs(const Text& text);

// Each letter's share of the text, never zero, and the same on both strands if both count.
std::vector<double> letter_frequencies(const Text& text);

// Lets the user stop a loop over positions.
inline void checkpoint_at(std::size_t position) {
  if (position % 65536 == 65535) jobs::checkpoint();
}

}  // namespace randcore::motifs::discovery
