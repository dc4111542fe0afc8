// Whether more of some sequences than of their controls have a site of a motif, and whether the
// sites crowd the sequences' centres.
//
// Each sequence is scored by its best match. A ladder of thresholds is chosen among these scores,
// blind to which set has which: each rung's site p-value is below the last by a factor of sqrt(2)
// or more.
// Fisher's exact test is made at every rung, and the least p-value is multiplied by their number.
// Time is that of a scan, and memory is O(motifs * sequences).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/scanner.hpp"

namespace randcore::motifs {

constexpr std::size_t kProfileBins = 15;

struct Enrichment {
  double log_p_value = 0;
  double threshold = 0;  // The p-value that a site has at most, at the best rung.
  double with_site = 0;
  double controls_with_site = 0;
  // Of the sites' mean distance from the centre, against equal chances for every window.
  double central_p_value = 1;
  std::array<double, kProfileBins> profile{};  // The sites, from one end to the other.
};

// Sequence i is codes[bounds[i]] to codes[bounds[i + 1]], and ends with a missing letter. Those
// from `first_control` on are the controls. The result has an element for each motif.
std::vector<Enrichment> test_enrichment(const Scanner& scanner, std::span<const std::uint8_t> codes,
                                        std::span<const std::int64_t> bounds,
                                        std::size_t first_control);

}  // namespace randcore::motifs
