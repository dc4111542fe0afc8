// Simple repeats, which make real sequences look alike without a motif.
#pragma once

#include <span>

#include "motifs/discovery/text.hpp"

namespace randcore::motifs::discovery {

// Raises the background probability of letters inside simple repeats, so that they are little
// evidence for a motif but can still be part of a site.
//
// Each kind of repeat (periods 1 to 6, and for DNA the tracts rich in A or in T) is a two-state
// hidden Markov model against the background. A forward and a backward pass give the chance that a
// letter lies in a repeat, and its log probability moves that far towards the repeat's.
void discount_repeats(const Text& text, bool is_dna, std::span<float> probabilities);

}  // namespace randcore::motifs::discovery
