// Scores every window of a sequence against a motif, on both strands at once, and keeps the few
// that matter. The scores of a column, or for DNA of two, sit in a register, so a vector of
// windows costs one load and one permutation for each of those and each strand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/discovery/problem.hpp"
#include "simd/dispatch.hpp"

namespace randcore::motifs::discovery {

struct Hit {
  std::uint32_t position = 0;
  bool reverse = false;
  float score = 0;   // The log of the likelihood ratio, motif against background.
  float weight = 0;  // The posterior probability of being a site.
};

// A motif's log probabilities, as one padded row for each of the problem's groups of columns.
class ScoreTable {
 public:
  ScoreTable(const Problem& problem, std::span<const double> log_probabilities);

  int width;
  std::size_t rows;
  std::size_t stride;
  std::vector<float> forward;
  std::vector<float> reverse;  // Empty for one strand.
};

template <simd::Target>
struct Windows {
  static void scan(const Problem& problem, const ScoreTable& table, Range sequence, float threshold,
                   std::vector<Hit>& hits);
};

// Appends the windows of `sequence`, or of any range of whole sequences, that score above
// `threshold`, in order of position.
inline void scan_windows(const Problem& problem, const ScoreTable& table, Range sequence,
                         float threshold, std::vector<Hit>& hits) {
  simd::dispatch<Windows>(
      [&](auto windows) { windows.scan(problem, table, sequence, threshold, hits); });
}

// The same for every sequence, with the place in `hits` where each one's windows end. No window
// spans the missing code between two sequences, so short ones are scanned many at a time.
void scan_sequences(const Problem& problem, const ScoreTable& table, float threshold,
                    std::vector<Hit>& hits, std::vector<std::size_t>& ends);

}  // namespace randcore::motifs::discovery
