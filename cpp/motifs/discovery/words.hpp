// Starting points for a search: words that occur more often than the background expects.
#pragma once

#include <cstdint>
#include <vector>

#include "motifs/discovery/problem.hpp"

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

// The `count` most enriched words of one shape, best first. A word and its reverse complement count
// as one if both strands do, and overlapping occurrences count once. Time is linear in the text.
std::vector<Word> enriched_words(const Problem& problem, Shape shape, std::size_t count);

}  // namespace randcore::motifs::discovery
