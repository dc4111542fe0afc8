// Finds every window whose score for a motif has a p-value at or below that motif's threshold.
//
// The sequences are taken a tile at a time. For each motif and strand the sieve discards most of
// the tile's windows, and the few that are left are scored exactly. Time is O(length * total width)
// with a small constant, and memory beyond the matches does not depend on the length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/penalties.hpp"
#include "motifs/sieve.hpp"

namespace randcore::motifs {

// A stretch of sequences laid end to end. Sequence i is [bounds[i], bounds[i + 1]), which may reach
// beyond the codes at either side. Only the first `starts` positions start a window: the other
// codes are there to finish those windows.
struct Stretch {
  std::span<const std::uint8_t> codes;
  std::span<const std::int64_t> bounds;
  std::size_t starts;
};

struct Match {
  std::int64_t sequence;
  std::int64_t start;  // Within the sequence.
  double p_value;
  std::int32_t score;
  std::int32_t motif;
  std::int32_t width;
  bool minus_strand;
};

class Scanner {
 public:
  // Codes from background.size() up are missing letters, and no match includes one. Both strands
  // need the letters ACGT and a background that is the same on either.
  Scanner(std::span<const double> background, bool both_strands);

  // Adds a motif, given as a row of scores a column. Returns the chance that a random window
  // matches on one strand, which is 0 if `p_value` is out of the motif's reach.
  double add(std::span<const std::int32_t> scores, double p_value);

  // The matches in order of position, then motif, then strand.
  [[nodiscard]] std::vector<Match> scan(const Stretch& stretch) const;

 private:
  // One motif on one strand.
  struct Pattern {
    Penalties penalties;
    std::vector<Lookup> lookups;
    std::int32_t motif;
    bool minus_strand;
  };

  // A window that matches, unless it runs from one sequence into the next.
  struct Candidate {
    std::uint32_t position;  // Within the tile.
    std::uint32_t pattern;
    std::int64_t penalty;
  };

  void check(std::uint32_t pattern, std::span<const std::uint8_t> tile,
             std::span<const std::uint32_t> positions, std::vector<Candidate>& candidates) const;
  void place(std::span<const Candidate> candidates, std::size_t tile_start,
             std::span<const std::int64_t> bounds, std::vector<Match>& matches) const;

  std::vector<double> background_;
  bool both_strands_;
  std::vector<Pattern> patterns_;
  std::vector<std::vector<double>> tails_;  // By motif: the p-value of each penalty that matches.
};

}  // namespace randcore::motifs
