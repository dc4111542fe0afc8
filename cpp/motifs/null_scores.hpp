// The distribution of a query's best score against a target of random columns, by its width.
//
// The score of an alignment is a sum over a span of the query's columns, so its distribution is a
// convolution of theirs. Every span is grown from the last by one column, and is at once folded
// into the chance that any span of its kind reaches each score.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/comparison.hpp"

namespace randcore::motifs {

class NullScores {
 public:
  // Each column of the query has its counts and median. No score below `lowest`, and no width
  // outside the two, will be asked for.
  NullScores(std::span<const DistanceCounts> counts, std::span<const std::int16_t> medians,
             int lowest, std::size_t narrowest, std::size_t widest);

  // Element k is the chance of a score of at least lowest + k, on one strand. Widths must not
  // decrease from call to call, and each call ends the life of the last one's result.
  std::span<const double> tail(std::size_t width);

 private:
  using Tail = std::vector<double>;

  // By length: the spans that touch an end of the query, as in a target that overhangs; and all.
  std::vector<Tail> at_ends_;
  std::vector<Tail> anywhere_;
  Tail folded_;
  Tail result_;
  std::size_t folded_to_ = 0;
};

}  // namespace randcore::motifs
