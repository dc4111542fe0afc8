// Counts a scan's matches by motif and penalty, which is all that their q-values depend on. So a
// scan of any length gets Benjamini and Hochberg's q-values, for each motif over all its windows,
// without sorting or even keeping its matches.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "motifs/scanner.hpp"

namespace randcore::motifs {

struct Hit {
  std::size_t motif;
  std::size_t sequence;
  std::int64_t start;  // Within the sequence.
  std::int64_t end;
  bool minus_strand;
  std::int64_t score;
  double p_value;
  double q_value;
};

class Tally {
 public:
  // The scanner must outlive the tally.
  explicit Tally(const Scanner& scanner);

  void add(std::span<const Match> matches);

  // Ends the counting, given the windows tested for each motif. Returns each motif's matches.
  std::vector<std::int64_t> finish(std::span<const double> tests);

  // After finish(), the hits of matches whose positions count from `origin`, in sequences with
  // these bounds.
  [[nodiscard]] std::vector<Hit> hits(std::span<const Match> matches, std::int64_t origin,
                                      std::span<const std::int64_t> bounds) const;

 private:
  const Scanner* scanner_;
  std::vector<std::vector<double>> levels_;  // By motif and penalty: a count, and then a q-value.
};

}  // namespace randcore::motifs
