// The plain lines of a track, in one pass: a number alone, or a bedGraph's name, start, end and
// value with one kind of separator. Any other line is only noted, for the caller to judge.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace randcore::sequences {

struct TrackLines {
  // One or four for each line, plain or not. A name stands as its index in `names`.
  std::vector<double> cells;
  std::vector<std::string_view> names;  // one for each run of lines that share it
  std::vector<std::int64_t> others;     // the indices of the lines that are not plain
};

// Each line of `text` ends in "\n". "NA" is a missing value.
TrackLines parse_track(std::string_view text, bool intervals);

}  // namespace randcore::sequences
