// Sequencing reads: copies of stretches of transcripts, with substitution errors, and their FASTQ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "random/engine.hpp"

namespace randcore::simulate {

// Where a read comes from. `start` is in forward coordinates on either strand.
struct Origin {
  std::int64_t transcript;
  std::int64_t start;
  std::int32_t errors;
  bool minus;
};

// Items laid end to end: item i is all[offsets[i]] up to all[offsets[i + 1]].
struct Packed {
  std::span<const std::uint8_t> all;
  std::span<const std::int64_t> offsets;
};

// Gives each read, whose transcript is set, a uniform start; and a strand, if `both_strands`.
void place_reads(random::Engine& engine, Packed transcripts, std::size_t length, bool both_strands,
                 std::span<Origin> origins);

// Writes each placed read's letters, and counts its errors. `transcripts` has codes from 0 to 4,
// for ACGTN. Letter j of a read becomes one of the three other bases with probability
// error_rates[j]; N stays. The gaps between errors are drawn, so the letters in between cost no
// random numbers.
void sequence_reads(random::Engine& engine, Packed transcripts, std::span<const double> error_rates,
                    std::span<Origin> origins, std::span<std::uint8_t> letters);

// Records numbered from `first`, with the truth in their headers. All have the same qualities.
struct Fastq {
  std::span<const Origin> origins;
  std::span<const std::uint8_t> letters;
  Packed names;
  std::string_view qualities;
  std::uint64_t first;

  [[nodiscard]] std::size_t most_bytes() const;

  // Returns the number of bytes written.
  std::ptrdiff_t write(char* text) const;
};

}  // namespace randcore::simulate
