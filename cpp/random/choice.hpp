// Distinct indices, in the order in which they are drawn.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"

namespace randcore::random {

// The start of a shuffle of 0 to n - 1, in time and memory proportional to the indices drawn.
void choose_distinct(Engine& engine, std::int64_t n, std::span<std::int64_t> indices);

// Each draw follows the weights of the indices that are left; enough weights must be positive.
// Repeats are passed over, and the table is built again, in O(n), when they become common.
void choose_distinct(Engine& engine, std::span<const double> weights,
                     std::span<std::int64_t> indices);

}  // namespace randcore::random
