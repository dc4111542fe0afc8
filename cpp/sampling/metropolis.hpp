// The Metropolis-Hastings loop (Metropolis et al. 1953; Hastings 1970), for many chains in step.
//
// A step proposes y from x, and accepts it if ln U < ln p(y) - ln p(x) + ln q(x | y) - ln q(y | x).
// Each `move` may be followed by jumps, whose proposals do not depend on x (Tierney 1994). They can
// be drawn ahead of time, so one call of the density serves a move and its jumps in every chain.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "random/engine.hpp"
#include "sampling/chains.hpp"
#include "sampling/proposals.hpp"
#include "sampling/target.hpp"

namespace randcore::sampling {

struct Jumps {
  StudentMixture* proposal = nullptr;
  double per_move = 0;  // on average: 0.25 puts one after every fourth move

  // No jump starts or ends where ln q is below the floor. That spares the density the far tails of
  // the proposal, and leaves the step reversible.
  double log_floor = 0;
};

// Counts over all chains.
struct Tally {
  std::uint64_t moves = 0;
  std::uint64_t accepted_moves = 0;
  std::uint64_t jumps = 0;
  std::uint64_t accepted_jumps = 0;
};

// Runs until `record` is full. A move draws its proposals, and then one uniform for each chain.
Tally metropolis(random::Engine& engine, Target& target, Proposal& move, const Jumps& jumps,
                 const Chains& chains, const Record& record);

}  // namespace randcore::sampling
