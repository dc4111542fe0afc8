#include "motifs/scanner.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

#include "jobs/checkpoint.hpp"
#include "motifs/score_tail.hpp"

namespace randcore::motifs {
namespace {

// Patterns to sift on a tile between two checkpoints.
constexpr std::uint32_t kPatternsPerCheckpoint = 64;

// Scores exactly the windows of the tile that the sieve passed.
void check(const Penalties& penalties, std::int64_t over_limit, std::span<const std::uint8_t> tile,
           std::span<const std::uint32_t> positions, Match origin, std::vector<Match>& matches) {
  for (const std::uint32_t position : positions) {
    if (position + penalties.width() > tile.size()) return;
    std::int64_t penalty = 0;
    for (std::size_t column = 0; column < penalties.width(); ++column) {
      const std::uint8_t code = tile[position + column];
      penalty += code < penalties.letters() ? penalties.column(column)[code] : over_limit;
    }
    if (penalty >= over_limit) continue;
    matches.push_back(
        {origin.position + position, origin.pattern, static_cast<std::uint32_t>(penalty)});
  }
}

}  // namespace

Scanner::Scanner(std::span<const double> background)
    : background_(background.begin(), background.end()) {
  if (background.empty()) throw std::invalid_argument("the background has no letters");
}

double Scanner::add(std::span<const std::int32_t> scores, double p_value, std::size_t granted,
                    bool both_strands) {
  const Penalties penalties(scores, background_.size());
  if (penalties.width() == 0 || penalties.width() > kMaxWidth) {
    throw std::invalid_argument("the motif is empty or too wide to scan");
  }
  const auto number = static_cast<std::uint32_t>(2 * motifs_.size());
  motifs_.push_back({penalties.width(), penalties.best_score(),
                     score_tail(penalties, background_, p_value, granted)});
  const auto& tail = motifs_.back().tail;
  if (tail.empty()) return 0;
  const auto add_pattern = [&](const Penalties& strand, std::uint32_t pattern) {
    auto lookups = plan_sieve(strand, std::ssize(tail) - 1, background_, tail.back());
    patterns_.push_back({strand, std::move(lookups), pattern});
  };
  add_pattern(penalties, number);
  if (both_strands) add_pattern(penalties.reverse_complement(), number + 1);
  return tail.back();
}

std::vector<Match> Scanner::scan(const Stretch& stretch) const {
  Workspace work;
  std::vector<Match> matches;
  auto end = stretch.bounds.begin() + 1;  // Of the sequence that holds the current candidate.
  for (std::size_t first = 0; first < stretch.starts; first += kTileSize) {
    const std::size_t windows = std::min(kTileSize, stretch.starts - first);
    const auto candidates = scan_tile(stretch.codes, first, windows, work);
    std::sort(candidates.begin(), candidates.end(), [](Match left, Match right) {
      const auto key = [](Match m) { return std::uint64_t{m.position} << 32U | m.pattern; };
      return key(left) < key(right);
    });
    for (const Match match : candidates) {
      const std::int64_t position = match.position;
      if (position >= *end) end = std::upper_bound(end, stretch.bounds.end() - 1, position);
      const auto width = static_cast<std::int64_t>(motifs_[match.motif()].width);
      if (position + width <= *end) matches.push_back(match);
    }
    jobs::checkpoint(windows);
  }
  return matches;
}

std::span<Match> Scanner::scan_tile(std::span<const std::uint8_t> codes, std::size_t first,
                                    std::size_t windows, Workspace& work) const {
  if (codes.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw std::invalid_argument("a stretch is too long for its positions");
  }
  const auto tile = codes.subspan(first, std::min(kPlaneSize, codes.size() - first));
  work.planes.resize(plane_count(letters()) * kPlaneSize);
  work.passed.resize(kTileSize);
  work.matches.clear();
  simd::dispatch<Sieve>([&](auto sieve) {
    sieve.fill_planes(tile, windows, letters(), work.planes);
    std::uint32_t done = 0;
    for (const Pattern& pattern : patterns_) {
      const std::size_t count = sieve.sift(pattern.lookups, work.planes, windows, work.passed);
      const Match origin{static_cast<std::uint32_t>(first), pattern.number, 0};
      check(pattern.penalties, std::ssize(motifs_[origin.motif()].tail), tile,
            std::span(work.passed).first(count), origin, work.matches);
      if (++done % kPatternsPerCheckpoint == 0) jobs::checkpoint();
    }
  });
  return work.matches;
}

}  // namespace randcore::motifs
