// The Gibbs site sampler (Lawrence et al. 1993): take out one sequence's sites, estimate the motif
// from those of the others, and draw its sites afresh. A sweep does that for every sequence.
#pragma once

#include "motifs/discovery/em.hpp"
#include "random/engine.hpp"

namespace randcore::motifs::discovery {

// Draws the first sites from `start`, and returns the motif of the mean counts in the second half
// of the sweeps.
Candidate run_gibbs(const Problem& problem, const Candidate& start, int sweeps,
                    random::Engine& engine);

}  // namespace randcore::motifs::discovery
