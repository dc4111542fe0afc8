// Inference in a hidden Markov model of K states on n positions, in O(n K^2) time.
#pragma once

#include <cstdint>
#include <span>

#include "hmm/model.hpp"
#include "simd/dispatch.hpp"

namespace randcore::hmm {

template <simd::Target>
struct Inference {
  // One value a sequence, -inf where it is impossible. Memory does not grow with n.
  static void log_likelihoods(const Problem& problem, std::span<double> results);

  // Fills (position, state) probabilities. A wider `window` than 1 instead adds each position's
  // row to row position / window.
  static Impossible posterior(const Problem& problem, std::size_t window,
                              std::span<double> probabilities);

  // Adds to `statistics`. Takes K / 64 bytes a position.
  static Impossible expect(const Problem& problem, const Statistics& statistics,
                           double& log_likelihood);

  // The most probable path. Takes one path element for each state and position.
  static Impossible viterbi(const Problem& problem, std::span<std::int8_t> path);
  static Impossible viterbi(const Problem& problem, std::span<std::int16_t> path);
};

}  // namespace randcore::hmm
