#include "motifs/scanner.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "jobs/checkpoint.hpp"
#include "motifs/score_tail.hpp"

namespace randcore::motifs {
namespace {

// Patterns to sift on a tile between two checkpoints.
constexpr std::uint32_t kPatternsPerCheckpoint = 64;

}  // namespace

Scanner::Scanner(std::span<const double> background, bool both_strands)
    : background_(background.begin(), background.end()), both_strands_(both_strands) {
  if (background.empty()) throw std::invalid_argument("the background has no letters");
}

double Scanner::add(std::span<const std::int32_t> scores, double p_value) {
  const Penalties penalties(scores, background_.size());
  if (penalties.width() == 0 || penalties.width() > kMaxWidth) {
    throw std::invalid_argument("the motif is empty or too wide to scan");
  }
  const auto motif = static_cast<std::int32_t>(tails_.size());
  const auto& tail = tails_.emplace_back(score_tail(penalties, background_, p_value));
  if (tail.empty()) return 0;
  const auto add_pattern = [&](const Penalties& strand, bool minus_strand) {
    auto lookups = plan_sieve(strand, std::ssize(tail) - 1, background_, tail.back());
    patterns_.push_back({strand, std::move(lookups), motif, minus_strand});
  };
  add_pattern(penalties, false);
  if (both_strands_) add_pattern(penalties.reverse_complement(), true);
  return tail.back();
}

std::vector<Match> Scanner::scan(const Stretch& stretch) const {
  std::vector<std::uint8_t> planes(plane_count(background_.size()) * kPlaneSize);
  std::vector<std::uint32_t> passed(kTileSize);
  std::vector<Candidate> candidates;
  std::vector<Match> matches;
  for (std::size_t first = 0; first < stretch.starts; first += kTileSize) {
    const auto tile =
        stretch.codes.subspan(first, std::min(kPlaneSize, stretch.codes.size() - first));
    const std::size_t windows = std::min(kTileSize, stretch.starts - first);
    candidates.clear();
    simd::dispatch<Sieve>([&](auto sieve) {
      sieve.fill_planes(tile, windows, background_.size(), planes);
      for (std::uint32_t pattern = 0; pattern < patterns_.size(); ++pattern) {
        const std::size_t count = sieve.sift(patterns_[pattern].lookups, planes, windows, passed);
        check(pattern, tile, std::span(passed).first(count), candidates);
        if ((pattern + 1) % kPatternsPerCheckpoint == 0) jobs::checkpoint();
      }
    });
    std::sort(candidates.begin(), candidates.end(), [](Candidate left, Candidate right) {
      const auto key = [](Candidate c) { return std::uint64_t{c.position} << 32U | c.pattern; };
      return key(left) < key(right);
    });
    place(candidates, first, stretch.bounds, matches);
    jobs::checkpoint(windows);
  }
  return matches;
}

void Scanner::check(std::uint32_t pattern, std::span<const std::uint8_t> tile,
                    std::span<const std::uint32_t> positions,
                    std::vector<Candidate>& candidates) const {
  const Penalties& penalties = patterns_[pattern].penalties;
  const std::int64_t over_limit = std::ssize(tails_[patterns_[pattern].motif]);
  for (const std::uint32_t position : positions) {
    if (position + penalties.width() > tile.size()) return;
    std::int64_t penalty = 0;
    for (std::size_t column = 0; column < penalties.width(); ++column) {
      const std::uint8_t code = tile[position + column];
      penalty += code < penalties.letters() ? penalties.column(column)[code] : over_limit;
    }
    if (penalty < over_limit) candidates.push_back({position, pattern, penalty});
  }
}

void Scanner::place(std::span<const Candidate> candidates, std::size_t tile_start,
                    std::span<const std::int64_t> bounds, std::vector<Match>& matches) const {
  auto end = bounds.begin() + 1;  // Of the sequence that holds the current candidate.
  for (const Candidate& candidate : candidates) {
    const Pattern& pattern = patterns_[candidate.pattern];
    const auto position = static_cast<std::int64_t>(tile_start + candidate.position);
    if (position >= *end) end = std::upper_bound(end, bounds.end() - 1, position);
    const auto width = static_cast<std::int32_t>(pattern.penalties.width());
    if (position + width > *end) continue;
    const std::int64_t score = pattern.penalties.best_score() - candidate.penalty;
    matches.push_back({.sequence = end - 1 - bounds.begin(),
                       .start = position - *(end - 1),
                       .p_value = tails_[pattern.motif][candidate.penalty],
                       .score = static_cast<std::int32_t>(score),
                       .motif = pattern.motif,
                       .width = width,
                       .minus_strand = pattern.minus_strand});
  }
}

}  // namespace randcore::motifs
