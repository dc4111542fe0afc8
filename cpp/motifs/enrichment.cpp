#include "motifs/enrichment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "jobs/checkpoint.hpp"
#include "math/log_gamma.hpp"

namespace randcore::motifs {
namespace {

struct Site {
  std::uint32_t penalty = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t position = 0;

  // Equal matches are ordered by a hash, so that no part of a sequence is favoured.
  [[nodiscard]] std::uint64_t rank() const {
    std::uint32_t hash = position * 0x9E3779B1U;
    hash = (hash ^ hash >> 15U) * 0x85EBCA6BU;
    return std::uint64_t{penalty} << 32U | (hash ^ hash >> 13U);
  }
};

// By motif, and then by sequence.
std::vector<Site> best_sites(const Scanner& scanner, std::span<const std::uint8_t> codes,
                             std::span<const std::int64_t> bounds) {
  const std::size_t sequences = bounds.size() - 1;
  std::vector<Site> best(scanner.motifs().size() * sequences);
  std::vector<std::uint32_t> owners(kTileSize);
  Scanner::Workspace work;
  std::uint32_t sequence = 0;
  for (std::size_t first = 0; first < codes.size(); first += kTileSize) {
    const std::size_t windows = std::min(kTileSize, codes.size() - first);
    for (std::size_t window = 0; window < windows; ++window) {
      while (static_cast<std::int64_t>(first + window) >= bounds[sequence + 1]) ++sequence;
      owners[window] = sequence;
    }
    for (const Match match : scanner.scan_tile(codes, first, windows, work)) {
      const Site site{match.penalty, match.position};
      Site& known = best[match.motif() * sequences + owners[match.position - first]];
      known = site.rank() < known.rank() ? site : known;
    }
    jobs::checkpoint();
  }
  return best;
}

double log_choose(double n, double k) {
  return math::log_gamma(n + 1) - math::log_gamma(k + 1) - math::log_gamma(n - k + 1);
}

// Fisher's one-sided test of `hits` in `size` against `other_hits` in `other_size`. It gives p = 1
// for a share that is not the larger.
double log_fisher(double hits, double size, double other_hits, double other_size) {
  if (hits * other_size <= other_hits * size) return 0;
  const double log_first = log_choose(size, hits) + log_choose(other_size, other_hits) -
                           log_choose(size + other_size, hits + other_hits);
  double sum = 1;
  double term = 1;
  while (term > 1e-17 * sum) {
    term *= (size - hits) * other_hits / ((hits + 1) * (other_size - other_hits + 1));
    sum += term;
    hits += 1;
    other_hits -= 1;
  }
  return std::min(log_first + std::log(sum), 0.0);
}

// The number of sites with each penalty or less.
std::vector<double> cumulative_counts(std::span<const Site> sites, std::size_t levels) {
  std::vector<std::uint32_t> counts(levels + 1);
  for (const Site site : sites) ++counts[std::min<std::size_t>(site.penalty, levels)];
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return {counts.begin(), counts.end() - 1};
}

// Fills in the test against the controls, and returns the number of penalties that make a site.
std::size_t climb_ladder(std::span<const Site> sites, std::span<const Site> controls,
                         std::span<const double> p_values, Enrichment& result) {
  const auto hits = cumulative_counts(sites, p_values.size());
  const auto control_hits = cumulative_counts(controls, p_values.size());
  std::size_t passing = 0;
  double rungs = 0;
  double most = std::numeric_limits<double>::infinity();
  for (std::size_t penalty = p_values.size(); penalty-- > 0;) {
    const double pooled = hits[penalty] + control_hits[penalty];
    const double stricter = penalty == 0 ? 0 : hits[penalty - 1] + control_hits[penalty - 1];
    if (pooled == stricter || p_values[penalty] > most) continue;
    most = p_values[penalty] / std::numbers::sqrt2;
    const double log_p = log_fisher(hits[penalty], static_cast<double>(sites.size()),
                                    control_hits[penalty], static_cast<double>(controls.size()));
    if (++rungs > 1 && log_p >= result.log_p_value) continue;
    result = {log_p, p_values[penalty], hits[penalty], control_hits[penalty]};
    passing = penalty + 1;
  }
  result.log_p_value = std::min(result.log_p_value + std::log(std::max(rungs, 1.0)), 0.0);
  return passing;
}

// The stretches of each sequence that have no missing letter.
class Runs {
 public:
  Runs(std::span<const std::uint8_t> codes, std::span<const std::int64_t> bounds,
       std::size_t letters) {
    for (std::size_t sequence = 0; sequence + 1 < bounds.size(); ++sequence) {
      firsts_.push_back(runs_.size());
      std::int64_t begin = bounds[sequence];
      for (std::int64_t at = begin; at < bounds[sequence + 1]; ++at) {
        if (codes[at] < letters) continue;
        if (at > begin) runs_.push_back({begin, at});
        begin = at + 1;
      }
    }
    firsts_.push_back(runs_.size());
  }

  // The number of whole windows in the sequence that start before `limit`.
  [[nodiscard]] double windows(std::size_t sequence, std::int64_t width, std::int64_t limit) const {
    std::int64_t count = 0;
    for (std::size_t run = firsts_[sequence]; run < firsts_[sequence + 1]; ++run) {
      const auto [begin, end] = runs_[run];
      count += std::max<std::int64_t>(std::min(end - width + 1, limit) - begin, 0);
    }
    return static_cast<double>(count);
  }

 private:
  std::vector<std::array<std::int64_t, 2>> runs_;
  std::vector<std::size_t> firsts_;
};

// Shares one site among the bins that its part of the sequence overlaps. Counting it whole would
// make a comb of evenly spread sites, since some bins hold one window more than others.
void add_to_profile(double from, double to, std::array<double, kProfileBins>& profile) {
  for (auto bin = static_cast<std::size_t>(from * kProfileBins); bin < kProfileBins; ++bin) {
    const double left = static_cast<double>(bin) / kProfileBins;
    if (left >= to) break;
    profile[bin] += (std::min(to, left + 1.0 / kProfileBins) - std::max(from, left)) / (to - from);
  }
}

// A site's distance from the centre, as a share of the way to either end, is nearly uniform by
// chance. The sum of such distances has lighter tails than the normal that it is compared with.
void test_centrality(std::span<const Site> sites, std::size_t passing, std::int64_t width,
                     const Runs& runs, Enrichment& result) {
  double shortfall = 0;
  double variance = 0;
  for (std::size_t sequence = 0; sequence < sites.size(); ++sequence) {
    if (sites[sequence].penalty >= passing) continue;
    const double count = runs.windows(sequence, width, std::numeric_limits<std::int64_t>::max());
    const double place = (runs.windows(sequence, width, sites[sequence].position) + 0.5) / count;
    const double grain = 1 / (count * count);
    const double mean = static_cast<std::int64_t>(count) % 2 == 0 ? 0.5 : (1 - grain) / 2;
    shortfall += mean - std::abs(2 * place - 1);
    variance += (1 - grain) / 3 - mean * mean;
    add_to_profile(place - 0.5 / count, place + 0.5 / count, result.profile);
  }
  if (variance > 0) result.central_p_value = std::erfc(shortfall / std::sqrt(2 * variance)) / 2;
}

}  // namespace

std::vector<Enrichment> test_enrichment(const Scanner& scanner, std::span<const std::uint8_t> codes,
                                        std::span<const std::int64_t> bounds,
                                        std::size_t first_control) {
  if (first_control + 1 >= bounds.size() || bounds.back() != std::ssize(codes)) {
    throw std::invalid_argument("the bounds must cover the codes, and include a control");
  }
  const std::size_t sequences = bounds.size() - 1;
  const std::vector<Site> best = best_sites(scanner, codes, bounds);
  const Runs runs(codes, bounds.first(first_control + 1), scanner.letters());
  std::vector<Enrichment> results(scanner.motifs().size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Scanner::Motif& motif = scanner.motifs()[index];
    const auto all = std::span(best).subspan(index * sequences, sequences);
    const auto sites = all.first(first_control);
    const std::size_t passing =
        climb_ladder(sites, all.subspan(first_control), motif.tail, results[index]);
    test_centrality(sites, passing, static_cast<std::int64_t>(motif.width), runs, results[index]);
    jobs::checkpoint();
  }
  return results;
}

}  // namespace randcore::motifs
