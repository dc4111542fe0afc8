// NumPy's uniform integers, choices and shuffle. Generator's integers use Lemire's multiplication.
// The rest mask a word down to the bits of the largest value, and draw again if it is too large.
#pragma once

#include <cstdint>
#include <span>

#include "numpy_random/stream.hpp"
#include "random/shuffle.hpp"

namespace randcore::numpy_random {

// From `low` to low + largest, in two's complement. `largest` is positive.
void integers(Stream& stream, std::uint64_t low, std::uint64_t largest,
              std::span<std::uint64_t> out);

// The first index at which the running sum of `p`, over its total, is above a uniform.
void choice(Stream& stream, std::span<const double> p, std::span<std::int64_t> out);

// From the last item down, swaps each with one up to itself. There are at most 2^32 items.
void shuffle(Stream& stream, random::Strided items);

}  // namespace randcore::numpy_random
