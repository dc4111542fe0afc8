// What a scan needs to know of its sequences beforehand: the letter frequencies, for the
// background, and the number of windows, for the hits that chance would give. One pass, in
// O(letters) time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::motifs {

// A run is a stretch of one sequence with no missing letter.
struct Census {
  std::vector<std::int64_t> letter_counts;
  std::vector<std::int64_t> windows;      // By width, up to the widest: those that lie in a run.
  std::vector<std::int64_t> longest_run;  // By sequence.
};

// Sequence i is codes[bounds[i]] to codes[bounds[i + 1]], and the code `letters` is missing.
Census take_census(std::span<const std::uint8_t> codes, std::span<const std::int64_t> bounds,
                   std::size_t letters, std::size_t widest);

template <simd::Target>
struct LetterCounter {
  // Adds the number of each code below counts.size().
  static void add(std::span<const std::uint8_t> codes, std::span<std::int64_t> counts);
};

}  // namespace randcore::motifs
