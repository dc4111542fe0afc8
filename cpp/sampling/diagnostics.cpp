#include "sampling/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "sampling/kernels.hpp"

namespace randcore::sampling {
namespace {

struct Item {
  std::uint32_t key;
  std::uint32_t index;
};

constexpr unsigned kDigitBits = 11;
constexpr unsigned kDigits = 2;
constexpr std::uint32_t kRadix = 1U << kDigitBits;

// A key that never falls as the value rises, and is about uniform on bell-shaped values.
class Keys {
 public:
  explicit Keys(std::span<const double> values) {
    std::array<double, 63> sample{};
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = values[i * values.size() / sample.size()];
    }
    std::ranges::sort(sample);
    centre_ = sample[31];
    spread_ = std::max(sample[55] - sample[7], 1e-300);
  }

  std::uint32_t operator()(double value) const {
    constexpr double kHalf = 1U << (kDigits * kDigitBits - 1);
    const double offset = value - centre_;
    const double share = 1 - spread_ / (spread_ + std::abs(offset));
    return static_cast<std::int32_t>(kHalf + (kHalf - 1) * std::copysign(share, offset));
  }

 private:
  double centre_;
  double spread_;
};

std::vector<Item> sorted_by_key(std::span<const double> values) {
  const Keys key_of(values);
  std::vector<Item> items(values.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i] = {key_of(values[i]), static_cast<std::uint32_t>(i)};
  }
  std::vector<Item> other(items.size());
  for (unsigned shift = 0; shift < kDigits * kDigitBits; shift += kDigitBits) {
    std::array<std::uint32_t, kRadix> places{};
    for (const Item item : items) ++places[(item.key >> shift) % kRadix];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Item item : items) other[places[(item.key >> shift) % kRadix]++] = item;
    items.swap(other);
  }
  return items;
}

// Orders the items that share a key, and writes out the values in that order.
void finish_sort(std::span<const double> values, std::span<Item> items, std::span<double> sorted) {
  for (std::size_t i = 0; i < items.size(); ++i) sorted[i] = values[items[i].index];
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (sorted[i - 1] <= sorted[i]) continue;
    std::size_t first = i - 1;
    std::size_t end = i + 1;
    while (first > 0 && items[first - 1].key == items[i].key) --first;
    while (end < items.size() && items[end].key == items[i].key) ++end;
    std::ranges::sort(items.subspan(first, end - first), {},
                      [&](Item item) { return values[item.index]; });
    for (std::size_t j = first; j < end; ++j) sorted[j] = values[items[j].index];
  }
}

// Merges the values below the median, backwards, with those above it.
void fold(std::span<const double> sorted, std::span<const Item> items, std::span<double> distances,
          std::span<Item> order) {
  const std::size_t n = sorted.size();
  const double median = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  std::size_t low = 0;
  std::size_t high = n - 1;
  for (std::size_t rank = n; rank-- > 0;) {
    const double below = median - sorted[low];
    const double above = sorted[high] - median;
    const auto from_low = static_cast<std::size_t>(below > above);
    distances[rank] = std::max(below, above);
    order[rank] = items[high + from_low * (low - high)];
    low += from_low;
    high -= 1 - from_low;
  }
}

// Ties are as common as rejections, so their ends are found by arithmetic, without a branch.
void score(std::span<const double> sorted, std::span<Item> items,
           std::span<const double> lower_scores, std::span<double> scores) {
  const auto n = static_cast<std::uint32_t>(sorted.size());
  std::uint32_t first = 0;
  items[0].key = 0;
  for (std::uint32_t i = 1; i < n; ++i) {
    first = std::max(first, i * static_cast<std::uint32_t>(sorted[i] > sorted[i - 1]));
    items[i].key = first;
  }
  std::uint32_t last = n - 1;
  for (std::uint32_t i = n; i-- > 0;) {
    const std::size_t twice_rank = std::size_t{items[i].key} + last;
    const std::size_t mirrored = 2 * std::size_t{n - 1} - twice_rank;
    const double side = static_cast<double>(twice_rank) - (n - 1);
    scores[items[i].index] = std::copysign(lower_scores[std::min(twice_rank, mirrored)], side);
    last -= (last - i + 1) * static_cast<std::uint32_t>(items[i].key == i);
  }
}

}  // namespace

void normal_scores(std::span<const double> values, std::span<const double> lower_scores,
                   std::span<double> bulk, std::span<double> folded) {
  std::vector<Item> items = sorted_by_key(values);
  const std::span<double> sorted = folded;  // borrowed until the last line
  finish_sort(values, items, sorted);
  score(sorted, items, lower_scores, bulk);
  std::vector<double> distances(values.size());
  std::vector<Item> order(values.size());
  fold(sorted, items, distances, order);
  score(distances, order, lower_scores, folded);
}

void lagged_products(std::span<const double> series, std::span<double> means,
                     std::span<double> sums) {
  const std::size_t length = series.size() / means.size();
  std::ranges::fill(sums, 0);
  with_kernels([&](auto kernels) {
    for (std::size_t row = 0; row < means.size(); ++row) {
      means[row] = kernels.add_lagged_products(series.subspan(row * length, length), sums);
    }
  });
}

}  // namespace randcore::sampling
