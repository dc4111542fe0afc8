#include "motifs/sieve.hpp"

#include <algorithm>
#include <numeric>

namespace randcore::motifs {
namespace {

// Checking one window exactly costs about as much as one more look-up on this many.
constexpr double kWindowsPerCheck = 12000;

// One column of the motif, or two if letters are paired.
struct Group {
  std::size_t column;
  std::vector<std::uint8_t> costs;  // By letter, or by pair of letters.
  double mean_cost;
};

std::uint8_t scale(std::int64_t penalty, std::int64_t limit) {
  if (penalty > limit) return kRejected;
  return limit == 0 ? 0 : static_cast<std::uint8_t>(penalty * (kRejected - 1) / limit);
}

std::vector<double> pair_frequencies(std::span<const double> background) {
  std::vector<double> frequencies(kMaxPairedLetters * kMaxPairedLetters);
  for (std::size_t second = 0; second < background.size(); ++second) {
    for (std::size_t first = 0; first < background.size(); ++first) {
      frequencies[first + kMaxPairedLetters * second] = background[first] * background[second];
    }
  }
  return frequencies;
}

std::vector<std::uint8_t> pair_costs(const Penalties& penalties, std::size_t column,
                                     std::int64_t limit) {
  std::vector<std::uint8_t> costs(kMaxPairedLetters * kMaxPairedLetters);
  for (std::size_t second = 0; second < kMaxPairedLetters; ++second) {
    // The letter after an odd width's last column may be anything, even a missing one.
    const bool counts = column + 1 < penalties.width() && second < penalties.letters();
    const std::int64_t added = counts ? penalties.column(column + 1)[second] : 0;
    for (std::size_t first = 0; first < penalties.letters(); ++first) {
      costs[first + kMaxPairedLetters * second] =
          scale(penalties.column(column)[first] + added, limit);
    }
  }
  return costs;
}

std::vector<std::uint8_t> letter_costs(const Penalties& penalties, std::size_t column,
                                       std::int64_t limit) {
  std::vector<std::uint8_t> costs;
  for (const std::int32_t penalty : penalties.column(column))
    costs.push_back(scale(penalty, limit));
  return costs;
}

void append_lookups(const Group& group, std::size_t per_plane, std::vector<Lookup>& lookups) {
  std::size_t offset = kPlaneSize + group.column;
  for (std::size_t first = 0; first < group.costs.size(); first += per_plane) {
    Lookup lookup{{}, offset};
    const std::size_t count = std::min(per_plane, group.costs.size() - first);
    std::copy_n(&group.costs[first], count, lookup.table.begin());
    lookups.push_back(lookup);
    offset += kPlaneSize;
  }
}

// Roughly, the share of random windows that the groups so far let through. Only speed rests on it.
class PassRate {
 public:
  double add(const Group& group, std::span<const double> frequencies) {
    std::array<double, kBins> next{};
    for (std::size_t value = 0; value < group.costs.size(); ++value) {
      const std::size_t shift = (group.costs[value] + kBinSize / 2) / kBinSize;
      const double frequency = frequencies[value];
      for (std::size_t k = shift; k < kBins; ++k) next[k] += frequency * chances_[k - shift];
    }
    chances_ = next;
    return std::accumulate(next.begin(), next.end(), 0.0);
  }

 private:
  static constexpr std::size_t kBinSize = 4;
  static constexpr std::size_t kBins = 256 / kBinSize;
  std::array<double, kBins> chances_{1.0};
};

}  // namespace

std::vector<Lookup> plan_sieve(const Penalties& penalties, std::int64_t limit,
                               std::span<const double> background, double hit_rate) {
  const bool paired = penalties.letters() <= kMaxPairedLetters;
  const auto frequencies =
      paired ? pair_frequencies(background) : std::vector(background.begin(), background.end());

  std::vector<Group> groups;
  for (std::size_t column = 0; column < penalties.width(); column += paired ? 2 : 1) {
    auto costs = (paired ? pair_costs : letter_costs)(penalties, column, limit);
    const double mean = std::inner_product(costs.begin(), costs.end(), frequencies.begin(), 0.0);
    groups.push_back({column, std::move(costs), mean});
  }
  std::sort(groups.begin(), groups.end(),
            [](const Group& left, const Group& right) { return left.mean_cost > right.mean_cost; });

  std::vector<Lookup> lookups;
  PassRate pass_rate;
  for (const Group& group : groups) {
    append_lookups(group, paired ? group.costs.size() : kLettersInPlane, lookups);
    if (pass_rate.add(group, frequencies) - hit_rate < 1 / kWindowsPerCheck) break;
  }
  return lookups;
}

}  // namespace randcore::motifs
