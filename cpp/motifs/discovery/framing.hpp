// The moves that EM cannot make: shifting a motif, changing its width, and tying it as a
// palindrome.
//
// With the sites held still, each column in or near the motif has its own gain in evidence, so the
// best frame is the run of columns with the largest sum.
#pragma once

#include "motifs/discovery/em.hpp"
#include "random/engine.hpp"

namespace randcore::motifs::discovery {

// Takes a candidate of any width to an allowed one, and improves it by turns of at most `steps`
// steps of EM and of reframing, for at most `turns` turns. Given an engine, Gibbs sampling takes
// the place of EM.
Candidate refine(const Problem& problem, Candidate candidate, int steps, int turns,
                 random::Engine* engine);

}  // namespace randcore::motifs::discovery
