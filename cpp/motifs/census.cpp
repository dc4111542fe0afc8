#include "motifs/census.hpp"

#include <algorithm>
#include <numeric>

#include "jobs/checkpoint.hpp"

namespace randcore::motifs {
namespace {

constexpr std::int64_t kBlock = 1 << 16;

// Follows the runs of sequences that are laid end to end, from left to right.
class Runs {
 public:
  Runs(std::span<const std::int64_t> bounds, Census& census) : bounds_(bounds), census_(census) {}

  // Ends the runs of the sequences before `position`, and the one that has reached it.
  void interrupt(std::int64_t position) {
    for (; sequence_ + 1 < bounds_.size(); ++sequence_) {
      const std::int64_t end = bounds_[sequence_ + 1];
      record(std::min(end, position) - begin_);
      if (end > position) break;
      begin_ = end;
    }
    begin_ = position + 1;
  }

 private:
  void record(std::int64_t length) {
    const auto widest = std::min<std::int64_t>(length, std::ssize(census_.windows) - 1);
    for (std::int64_t width = 1; width <= widest; ++width) {
      census_.windows[width] += length - width + 1;
    }
    census_.longest_run[sequence_] = std::max(census_.longest_run[sequence_], length);
  }

  std::span<const std::int64_t> bounds_;
  Census& census_;
  std::size_t sequence_ = 0;
  std::int64_t begin_ = 0;
};

}  // namespace

Census take_census(std::span<const std::uint8_t> codes, std::span<const std::int64_t> bounds,
                   std::size_t letters, std::size_t widest) {
  Census census{std::vector<std::int64_t>(letters), std::vector<std::int64_t>(widest + 1),
                std::vector<std::int64_t>(bounds.size() - 1)};
  auto& counts = census.letter_counts;
  const auto total = [&] { return std::accumulate(counts.begin(), counts.end(), std::int64_t{0}); };
  Runs runs(bounds, census);
  for (std::int64_t first = 0; first < std::ssize(codes); first += kBlock) {
    const std::int64_t size = std::min<std::int64_t>(kBlock, std::ssize(codes) - first);
    const std::int64_t before = total();
    simd::dispatch<LetterCounter>(
        [&](auto counter) { counter.add(codes.subspan(first, size), counts); });
    if (total() - before < size) {
      for (std::int64_t position = first; position < first + size; ++position) {
        if (codes[position] >= letters) runs.interrupt(position);
      }
    }
    jobs::checkpoint();
  }
  runs.interrupt(std::ssize(codes));
  return census;
}

}  // namespace randcore::motifs
