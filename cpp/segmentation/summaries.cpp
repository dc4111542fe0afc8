#include "segmentation/summaries.hpp"

#include <algorithm>
#include <vector>

#include "jobs/checkpoint.hpp"

namespace randcore::segmentation {

void count_letters(std::span<const std::uint8_t> codes, std::span<const std::int64_t> bounds,
                   std::size_t letters, std::span<double> counts) {
  // Neighbours go to different tallies, so that a run of one letter does not wait on itself.
  constexpr std::size_t kTallies = 4;
  std::vector<std::int64_t> tallies((letters + 1) * kTallies);
  for (std::size_t segment = 0; segment + 1 < bounds.size(); ++segment) {
    std::ranges::fill(tallies, 0);
    const auto end = static_cast<std::size_t>(bounds[segment + 1]);
    for (auto index = static_cast<std::size_t>(bounds[segment]); index < end; ++index) {
      ++tallies[std::min<std::size_t>(codes[index], letters) * kTallies + index % kTallies];
      if (index % (1U << 22U) == 0) jobs::checkpoint();
    }
    for (std::size_t letter = 0; letter < letters; ++letter) {
      const std::int64_t* const tally = &tallies[letter * kTallies];
      counts[segment * letters + letter] =
          static_cast<double>(tally[0] + tally[1] + tally[2] + tally[3]);
    }
  }
}

}  // namespace randcore::segmentation
