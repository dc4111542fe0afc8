// How alike two motifs are, to keep a search from following or reporting one motif twice.
#pragma once

#include <span>

#include "motifs/discovery/em.hpp"

namespace randcore::motifs::discovery {

// The largest cosine between the motif and any other, each less the background, at any offset and
// strand. It is 1 for equal motifs, and about 0.7 for a dimer and one of its halves.
double similarity(const Problem& problem, const Candidate& motif,
                  std::span<const Candidate* const> others);

}  // namespace randcore::motifs::discovery
