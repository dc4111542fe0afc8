// Starting points for a search: words that occur more often than the background expects.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/discovery/problem.hpp"
#include "simd/dispatch.hpp"

namespace randcore::motifs::discovery {

// Two runs of letters with `gap` free places between them.
struct Shape {
  int left = 0;
  int gap = 0;
  int right = 0;
};

struct Word {
  std::vector<std::uint8_t> codes;  // kMissing in the gap.
  double enrichment = 0;            // A Poisson log likelihood ratio.
};

// The `count` most enriched words of these shapes, best first. A word and its reverse complement
// count as one if both strands do, and overlapping occurrences count once. Time is linear in the
// text. Given a control, a word is only as enriched as it is against that too.
std::vector<Word> enriched_words(const Problem& problem, const Problem* control,
                                 std::span<const Shape> shapes, std::size_t count);

// The words of a block of windows, as numbers with the first letter highest, and their surprisals.
// A window with a missing letter spells the number after the last word.
struct Spelling {
  static constexpr std::size_t kBlock = 128;

  std::array<std::uint32_t, kBlock> words{};
  std::array<float, kBlock> surprisals{};
};

template <simd::Target>
struct Speller {
  static void spell(const Problem& problem, Shape shape, std::size_t begin, Spelling& spelling);
};

}  // namespace randcore::motifs::discovery
