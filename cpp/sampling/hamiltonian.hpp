// Hamiltonian Monte Carlo (Duane et al. 1987; Neal 2011) for many chains, with delayed rejection.
//
// A step draws a normal momentum and follows it for a random number of leapfrog steps. If the
// energy along the way varies by more than a tolerance, the leapfrog was unstable, and the same
// path is tried again with shorter steps (Modi, Barnett and Carpenter 2024). Such a proposal is
// accepted only if the way back is also unstable at every longer step, which keeps the chain
// reversible. A path that is unstable even at the shortest step is a divergence.
//
// The chains do not wait for each other: one call of the density takes each a leapfrog step further
// along whatever path it is on. That step costs O(d (1 + rank of the metric)) besides the call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "sampling/chains.hpp"
#include "sampling/kernels.hpp"
#include "sampling/target.hpp"

namespace randcore::sampling {

struct Leapfrog {
  Metric metric;
  double step_size;
  std::size_t fewest_steps;
  std::size_t most_steps;

  // For chains that are still far from the mass: energy may fall freely, the way back is not tried,
  // and failures of the density are not looked into. Such steps do not preserve the density.
  bool approaching;
};

// How far the paths have gone after each `stride` leapfrog steps. Row k of `squares` sums each
// coordinate's squared displacement over the counts[k] paths that got so far. Both may be empty.
struct Displacements {
  std::size_t stride;
  std::span<double> squares;
  std::span<double> counts;
};

// Counts over all chains.
struct PathTally {
  std::uint64_t accepted = 0;
  std::uint64_t divergences = 0;
  std::uint64_t first_tries = 0;  // that did not leave the density's support
  double first_chances = 0;       // the sum of their chances of acceptance
};

// Runs until `record` is full. A step draws its momentum, and then one uniform for its length and
// one for its acceptance.
PathTally hamiltonian(random::Engine& engine, Target& target, const Leapfrog& leapfrog,
                      const Chains& chains, const Record& record,
                      const Displacements& displacements);

}  // namespace randcore::sampling
