// Von Neumann's rejection step: one uniform and O(1) time for each proposal.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "random/engine.hpp"

namespace randcore::sampling {

// The indices i for which ln U < log_ratios[i] - log_bound, with log_ratios[i] = ln p - ln q.
std::vector<std::int64_t> accept(random::Engine& engine, std::span<const double> log_ratios,
                                 double log_bound);

}  // namespace randcore::sampling
