// Long copies, such as overlapping promoters or recent paralogues, which would count the same
// evidence twice. They are found from hashed words and extended without gaps, in linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "motifs/discovery/text.hpp"

namespace randcore::motifs::discovery {

// Marks as missing, in `masked`, each stretch that aligns with an earlier one on either strand for
// a score of `min_score`, at 1 for a match and -2 for a mismatch. A run of one letter scores only
// twice, since poly-A matches by chance. A stretch with `common` copies or more is what the
// sequences share, and is left alone.
void mask_copies(const Text& text, int min_score, std::size_t common,
                 std::span<std::uint8_t> masked);

}  // namespace randcore::motifs::discovery
