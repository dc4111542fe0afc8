// R's random tables of counts. Each fills `out` with as many as it holds, one after another.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"

namespace randcore::r_random {

// rmultinom(): each category takes a binomial share of the trials that are left.
void multinomials(random::Engine& engine, double trials, std::span<const double> weights,
                  std::span<std::int64_t> out);

// r2dtable(): Patefield's (1981) algorithm AS 159 for tables with given margins, row by row.
// The margins have the same total, and at least two entries each.
void contingency_tables(random::Engine& engine, std::span<const std::int64_t> rows,
                        std::span<const std::int64_t> columns, std::span<std::int64_t> out);

}  // namespace randcore::r_random
