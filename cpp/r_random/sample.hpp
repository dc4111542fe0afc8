// R's sample(), as it has been since R 3.6.0, from an engine that makes R's uniforms.
// Indices count from 0. A draw takes O(1) time, or O(log n) with weights and no replacement.
#pragma once

#include <cstdint>
#include <span>

#include "random/mt19937.hpp"

namespace randcore::random {

// Without replacement, `indices` is no longer than n.
void r_sample(Mt19937& engine, std::int64_t n, bool replace, std::span<std::int64_t> indices);

// Without replacement, `indices` is no longer than the number of positive weights.
void r_sample_weighted(Mt19937& engine, std::span<const double> weights, bool replace,
                       std::span<std::int64_t> indices);

}  // namespace randcore::random
