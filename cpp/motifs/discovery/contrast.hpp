// Whether more of one set of sequences hold a motif than of another.
//
// A sequence holds a motif if it is likelier with one site than with none: its windows' likelihood
// ratios average more than 1. By the Neyman-Pearson lemma no other rule puts the two sets' shares
// further apart, and it leaves no threshold to fit.
#pragma once

#include <cstddef>

#include "motifs/discovery/em.hpp"

namespace randcore::motifs::discovery {

struct Share {
  std::size_t holders = 0;
  std::size_t sequences = 0;  // Those with room for a site.
  double places = 0;          // For a site, in all of them.
};

// Takes one pass over the text.
Share count_holders(const Problem& problem, const Candidate& motif);

// The log of the one-sided p-value of Fisher's exact test that `first` is the larger share.
// If its sequences have more places each, they count as that many times more sequences, so that
// it cannot gain by being longer or less masked.
double log_fisher_tail(Share first, Share second);

}  // namespace randcore::motifs::discovery
