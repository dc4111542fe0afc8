// R's sample(), from an engine that makes R's uniforms.
// Indices count from 0. A draw takes O(1) time, or O(log n) with weights and no replacement.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"

namespace randcore::r_random {

// How an index is drawn: R's `sample.kind`. Rounding, used before R 3.6.0, is not quite uniform.
enum class Indexing { kRejection, kRounding };

// Without replacement, `indices` is no longer than n.
void sample(random::Engine& engine, Indexing indexing, std::int64_t n, bool replace,
            std::span<std::int64_t> indices);

// Without replacement, `indices` is no longer than the number of positive weights.
void sample_weighted(random::Engine& engine, Indexing indexing, std::span<const double> weights,
                     bool replace, std::span<std::int64_t> indices);

}  // namespace randcore::r_random
