// The plain lines of a delimited table, in one pass. A line is plain if it has the expected cells,
// and each one that is wanted is an ordinary name, position or number. Any other line is only
// noted, for the caller to read with a full CSV parser.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace randcore::sequences {

// What a column holds, as one letter.
enum class Role : char { kName = 'n', kPosition = 'p', kValue = 'v', kSkipped = '-' };

struct TrackLines {
  // For each line, plain or not, the cells that are not skipped. A name is its index in `names`.
  std::vector<double> cells;
  std::vector<std::string_view> names;
  std::vector<std::int64_t> others;  // the indices of the lines that are not plain
};

// Each line of `text` ends in "\n". `roles` has a letter for each column. A space as `separator`
// stands for any run of spaces. "NA" is a missing value.
TrackLines parse_track(std::string_view text, char separator, std::string_view roles);

}  // namespace randcore::sequences
