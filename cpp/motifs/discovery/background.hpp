// The background that a motif must beat: the probability of each letter where it stands.
//
// A Markov chain predicts a letter from the few before it, and the prediction is tilted towards the
// composition of the 400 letters around it, so that a GC-rich peak or a hydrophobic stretch is less
// of a surprise. Time is linear in the text.
#pragma once

#include <span>
#include <vector>

#include "motifs/discovery/text.hpp"

namespace randcore::motifs::discovery {

class MarkovChain {
 public:
  // Counts words of up to `order` + 1 letters. Each order is shrunk towards the one below, by
  // pseudocounts that are `shrinkage` times those of that one.
  MarkovChain(const Text& training, int order, double shrinkage);

  // Writes the probability of each letter of `text`, and 1 for each missing code.
  void predict(const Text& text, std::span<float> probabilities) const;

 private:
  std::vector<double> frequencies_;
  // tables_[k][context * letters + letter], for contexts of k letters.
  std::vector<std::vector<float>> tables_;
};

}  // namespace randcore::motifs::discovery
