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

// Small, since a scan may keep 10^8 of them.
struct Match {
  std::uint32_t position;  // Within the stretch.
  std::uint32_t pattern;   // Twice the motif's number, plus 1 on the minus strand.
  std::uint32_t penalty;

  [[nodiscard]] std::size_t motif() const { return pattern / 2; }
};

class Scanner {
 public:
  struct Motif {
    std::size_t width;
    std::int64_t best_score;
    std::vector<double> tail;  // The p-value of each penalty that matches.
  };

  // Codes from background.size() up are missing letters, and no match includes one.
  explicit Scanner(std::span<const double> background);

  // Adds a motif, given as a row of scores a column. Penalties below `granted` match whatever their
  // p-value. Both strands need the letters ACGT and a background that is the same on either.
  // Returns the chance that a random window matches on one strand, which is 0 if none can.
  double add(std::span<const std::int32_t> scores, double p_value, std::size_t granted,
             bool both_strands);

  [[nodiscard]] std::size_t letters() const { return background_.size(); }
  [[nodiscard]] const std::vector<Motif>& motifs() const { return motifs_; }

  // The matches in order of position, then motif, then strand.
  [[nodiscard]] std::vector<Match> scan(const Stretch& stretch) const;

  // Memory that is kept from tile to tile.
  struct Workspace {
    std::vector<std::uint8_t> planes;
    std::vector<std::uint32_t> passed;
    std::vector<Match> matches;
  };

  // The matches, pattern by pattern, that start in the `windows` positions from `first`,
  // of which there are at most kTileSize. It knows no bounds between sequences.
  std::span<Match> scan_tile(std::span<const std::uint8_t> codes, std::size_t first,
                             std::size_t windows, Workspace& work) const;

 private:
  // One motif on one strand.
  struct Pattern {
    Penalties penalties;
    std::vector<Lookup> lookups;
    std::uint32_t number;
  };

  std::vector<double> background_;
  std::vector<Pattern> patterns_;
  std::vector<Motif> motifs_;
};

}  // namespace randcore::motifs
