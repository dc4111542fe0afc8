// Poisson, binomial and negative binomial counts, exact up to a mean of 10^15, in O(1) time a draw.
//
// Many draws with the same parameters come from a table of the probabilities. Otherwise a mean
// below 10 is drawn by inversion, and a larger one by Hörmann's (1993) transformed rejection, PTRS
// or BTRS. The negative binomial is then a Poisson whose mean is a gamma.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "random/parameter.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct Counts {
  static void poisson(Engine& engine, Parameter& mean, std::span<std::int64_t> out);
  static void binomial(Engine& engine, Parameter& n, Parameter& p, std::span<std::int64_t> out);

  // The failures before n successes.
  static void negative_binomial(Engine& engine, Parameter& n, Parameter& p,
                                std::span<std::int64_t> out);
};

// Draws from the distribution with P(k + 1) / P(k) = (a - b k) / (k + 1), as all three have
// (Katz 1965). Returns false, having drawn nothing, if its table would be too long to pay.
bool draw_from_table(Engine& engine, double a, double b, std::span<std::int64_t> out);

// Shares out n trials among the `categories` of each row of `out`. `p` gives a row of chances for
// each, or only the first if `same_chances`; the last category gets what the others leave. A row
// takes O(categories) time: its trials are split between halves, then quarters, and so on.
void multinomial(Engine& engine, Parameter& n, Parameter& p, bool same_chances,
                 std::size_t categories, std::span<std::int64_t> out);

}  // namespace randcore::random
