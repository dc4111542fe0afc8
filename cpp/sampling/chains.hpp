// The state of Markov chains, and what is kept of their steps.
#pragma once

#include <cstddef>
#include <span>

namespace randcore::sampling {

// One row of `points` for each chain. Both spans are updated in place.
struct Chains {
  std::span<double> points;
  std::span<double> log_densities;
};

// The state after every `thin` steps, laid out as (chain, draw, coordinate) and (chain, draw).
struct Record {
  std::size_t thin;
  std::span<double> points;
  std::span<double> log_densities;  // may be empty
  std::span<double> gradients;      // likewise; only Hamiltonian steps fill it
};

}  // namespace randcore::sampling
