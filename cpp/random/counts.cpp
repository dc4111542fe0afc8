#include "random/counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "random/tables.hpp"

namespace randcore::random {
namespace {

void read_chances(Parameter& p, std::span<double> chances) {
  p.read(chances);
  CompensatedSum others;
  for (const double chance : chances.first(chances.size() - 1)) others.add(chance);
  chances.back() = std::max(0.0, 1 - others.high - others.low);
}

// Each category i but the first starts the later part of one split, and that part is as long as
// the lowest set bit of i. Replaces each chance with its later part's share of its split.
void chances_to_shares(std::span<double> chances) {
  for (std::size_t length = 1; length < chances.size(); length *= 2) {
    for (std::size_t later = length; later < chances.size(); later += 2 * length) {
      const double total = chances[later - length] += chances[later];
      if (total > 0) chances[later] /= total;
    }
  }
}

// Splits the trials, which start in the first category of each row. `shares` has one row or all.
void split_trials(Engine& engine, std::span<const double> shares, std::size_t categories,
                  std::span<std::int64_t> rows) {
  double trials[kBatch];
  double chances[kBatch];
  std::size_t places[kBatch];
  std::int64_t moved[kBatch];
  for (std::size_t length = std::bit_floor(categories - 1); length > 0; length /= 2) {
    std::size_t count = 0;
    const auto flush = [&] {
      Parameter n(std::span<const double>(trials, count));
      Parameter p(std::span<const double>(chances, count));
      simd::dispatch<Counts>([&](auto draw) { draw.binomial(engine, n, p, {moved, count}); });
      for (std::size_t i = 0; i < count; ++i) {
        rows[places[i]] = moved[i];
        rows[places[i] - length] -= moved[i];
      }
      count = 0;
    };
    for (std::size_t row = 0; row < rows.size(); row += categories) {
      const auto own_shares = shares.subspan(shares.size() == categories ? 0 : row);
      for (std::size_t later = length; later < categories; later += 2 * length) {
        trials[count] = static_cast<double>(rows[row + later - length]);
        chances[count] = own_shares[later];
        places[count] = row + later;
        if (++count == kBatch) flush();
      }
    }
    if (count > 0) flush();
  }
}

// With few trials, it is quicker to place each by itself.
void place_trials(Engine& engine, std::size_t trials, std::span<const double> chances,
                  std::span<std::int64_t> out) {
  const AliasTable table(chances);
  const std::size_t categories = chances.size();
  const std::size_t rows_at_once = std::max<std::size_t>(1, kBatch / std::max(trials, categories));
  std::vector<std::int64_t> drawn(rows_at_once * trials);
  in_parts(out, rows_at_once * categories, [&](std::span<std::int64_t> rows) {
    if ((rows.data() - out.data()) % kBetweenCheckpoints < rows.size()) jobs::checkpoint();
    std::ranges::fill(rows, 0);
    table.sample(engine, std::span(drawn).first(rows.size() / categories * trials));
    const std::int64_t* next = drawn.data();
    for (std::size_t row = 0; row < rows.size(); row += categories) {
      for (std::size_t trial = 0; trial < trials; ++trial) ++rows[row + *next++];
    }
  });
}

}  // namespace

bool draw_from_table(Engine& engine, double a, double b, std::span<std::int64_t> out) {
  // An entry costs about as much as the table saves on 4 draws. It spans 19 standard deviations
  // or more, to where the probabilities are too small for any uniform to reach.
  constexpr double kNegligible = 0x1p-70;
  const std::size_t longest = out.size() / 4;
  if (20 + 19 * std::sqrt(a) / (1 + b) > static_cast<double>(longest)) return false;

  const auto ratio = [a, b](std::int64_t k) {
    return std::max(0.0, a - b * static_cast<double>(k)) / static_cast<double>(k + 1);
  };
  const auto mode = static_cast<std::int64_t>(a < 1 ? 0 : (a - 1) / (1 + b) + 1);
  std::vector<double> weights{1.0};
  std::int64_t first = mode;
  while (first > 0 && weights.back() > kNegligible) {
    weights.push_back(weights.back() * (1 / ratio(--first)));
  }
  std::ranges::reverse(weights);
  for (std::int64_t k = mode; weights.back() > kNegligible; ++k) {
    if (weights.size() > longest) return false;
    weights.push_back(weights.back() * ratio(k));
  }
  const InverseTable table(cumulative_probabilities(weights), out.size() / 4);
  in_parts(out, kBatch, [&](std::span<std::int64_t> part) {
    table.sample(engine, part);
    if (first == 0) return;
    for (std::int64_t& count : part) count += first;
  });
  return true;
}

void multinomial(Engine& engine, Parameter& n, Parameter& p, bool same_chances,
                 std::size_t categories, std::span<std::int64_t> out) {
  if (out.empty()) return;
  const std::size_t rows_at_once =
      std::clamp<std::size_t>(4096 / categories, 1, out.size() / categories);
  std::vector<double> shares(categories * (same_chances ? 1 : rows_at_once));
  if (same_chances) {
    read_chances(p, shares);
    // A split costs about as much as placing 4 trials, and each round of splits 150 more.
    const std::size_t rows = out.size() / categories;
    const std::size_t few = 4 * categories + 150 * std::bit_width(categories - 1) / rows;
    if (n.constant() && n.value() <= static_cast<double>(few)) {
      return place_trials(engine, static_cast<std::size_t>(n.value()), shares, out);
    }
    chances_to_shares(shares);
  }
  in_parts(out, rows_at_once * categories, [&](std::span<std::int64_t> rows) {
    if (rows.data() != out.data()) jobs::checkpoint();
    for (std::size_t row = 0; row < rows.size(); row += categories) {
      double trials = 0;
      n.read({&trials, 1});
      rows[row] = static_cast<std::int64_t>(trials);
      if (same_chances) continue;
      read_chances(p, std::span(shares).subspan(row, categories));
      chances_to_shares(std::span(shares).subspan(row, categories));
    }
    split_trials(engine, shares, categories, rows);
  });
}

}  // namespace randcore::random
