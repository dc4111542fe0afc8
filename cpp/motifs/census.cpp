#include "motifs/census.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>

#include "jobs/checkpoint.hpp"

namespace randcore::motifs {
namespace {

constexpr std::int64_t kBlock = 65'536;

// Follows the runs of sequences that are laid end to end, from left to right.
class Runs {
 public:
  Runs(std::span<const std::int64_t> bounds, Census& census) : bounds_(bounds), census_(census) {}

  // Ends a run at each gap in `block`, which starts at position `first`.
  void skip_missing(std::span<const std::uint8_t> block, std::int64_t first) {
    const std::string_view text(reinterpret_cast<const char*>(block.data()), block.size());
    const auto missing = static_cast<char>(census_.letter_counts.size());
    for (std::size_t gap = text.find(missing); gap < text.size(); gap = text.find(missing, gap)) {
      interrupt(first + static_cast<std::int64_t>(gap));
      gap = std::min(text.find_first_not_of(missing, gap), text.size());
      begin_ = first + static_cast<std::int64_t>(gap);
    }
  }

  // Ends the runs of the sequences before `position`, and the one that has reached it.
  void interrupt(std::int64_t position) {
    for (; sequence_ + 1 < bounds_.size(); ++sequence_) {
      const std::int64_t end = bounds_[sequence_ + 1];
      record(std::min(end, position) - begin_);
      if (end > position) break;
      begin_ = std::max(begin_, end);
    }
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
    if (total() - before < size) runs.skip_missing(codes.subspan(first, size), first);
    jobs::checkpoint();
  }
  runs.interrupt(std::ssize(codes));
  return census;
}

}  // namespace randcore::motifs
