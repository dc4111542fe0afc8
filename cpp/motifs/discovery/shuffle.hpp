// Sequences with no motif, but otherwise like the given ones.
//
// Each stretch between missing codes is replaced by one drawn uniformly from those with the same
// first letters and the same count of every word of k + 1 letters, by a random Euler path (Kandel
// et al. 1996). Any Markov chain of order up to k makes all of those equally likely. The order k is
// the highest that leaves several letters for each context, of which there are at most 64: for DNA
// it is 1 from 24 letters, 2 from 96 and 3 from 384. Expected time is about linear.
#pragma once

#include <cstdint>
#include <span>

#include "motifs/discovery/text.hpp"
#include "random/engine.hpp"

namespace randcore::motifs::discovery {

// `shuffled` starts as a copy of the text, and k is at most `most_order`.
void shuffle_keeping_words(const Text& text, int most_order, random::Engine& engine,
                           std::span<std::uint8_t> shuffled);

}  // namespace randcore::motifs::discovery
