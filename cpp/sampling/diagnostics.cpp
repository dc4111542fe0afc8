#include "sampling/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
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

void sort_by_key(std::span<const double> values, std::span<Item> items, std::span<Item> other) {
  static_assert(kDigits % 2 == 0, "the result must end up in `items`");
  const Keys key_of(values);
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i] = {key_of(values[i]), static_cast<std::uint32_t>(i)};
  }
  for (unsigned shift = 0; shift < kDigits * kDigitBits; shift += kDigitBits) {
    std::array<std::uint32_t, kRadix> places{};
    for (const Item item : items) ++places[(item.key >> shift) % kRadix];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Item item : items) other[places[(item.key >> shift) % kRadix]++] = item;
    std::swap(items, other);
  }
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

// Merges the lower half, backwards, with the upper half. Each step waits for the one before, so the
// merge runs inwards from the extremes and outwards from the median at the same time.
void fold(std::span<const double> sorted, std::span<const Item> items, std::span<double> distances,
          std::span<Item> order) {
  const std::size_t half = sorted.size() / 2;
  const double median = (sorted[half - 1] + sorted[half]) / 2;
  std::size_t outer_low = 0;  // how many have been taken from the bottom
  std::size_t inner_low = 0;  // and from just below the median
  for (std::size_t step = 0; step < half; ++step) {
    const std::size_t last = sorted.size() - 1 - step;
    const std::size_t outer[] = {last + outer_low, outer_low};
    const auto outer_is_low =
        static_cast<std::size_t>(median - sorted[outer[1]] > sorted[outer[0]] - median);
    distances[last] = std::abs(sorted[outer[outer_is_low]] - median);
    order[last] = items[outer[outer_is_low]];
    outer_low += outer_is_low;

    const std::size_t inner[] = {half + step - inner_low, half - 1 - inner_low};
    const auto inner_is_low =
        static_cast<std::size_t>(median - sorted[inner[1]] <= sorted[inner[0]] - median);
    distances[step] = std::abs(sorted[inner[inner_is_low]] - median);
    order[step] = items[inner[inner_is_low]];
    inner_low += inner_is_low;
  }
}

// Replaces sorted values by their scores, in the order from before the sort. Ties are as common as
// rejections, so their ends are found by arithmetic, without a branch.
void score(std::span<double> values, std::span<Item> items, std::span<const double> lower_scores) {
  const auto n = static_cast<std::uint32_t>(values.size());
  std::uint32_t first = 0;
  items[0].key = 0;
  for (std::uint32_t i = 1; i < n; ++i) {
    first = std::max(first, i * static_cast<std::uint32_t>(values[i] > values[i - 1]));
    items[i].key = first;
  }
  std::uint32_t last = n - 1;
  for (std::uint32_t i = n; i-- > 0;) {
    const std::size_t twice_rank = std::size_t{items[i].key} + last;
    const std::size_t mirrored = 2 * std::size_t{n - 1} - twice_rank;
    const double side = static_cast<double>(twice_rank) - (n - 1);
    values[items[i].index] = std::copysign(lower_scores[std::min(twice_rank, mirrored)], side);
    last -= (last - i + 1) * static_cast<std::uint32_t>(items[i].key == i);
  }
}

}  // namespace

void normal_scores(std::span<const double> values, std::span<const double> lower_scores,
                   std::span<double> sorted, std::span<double> bulk, std::span<double> folded) {
  std::vector<Item> by_value(values.size());
  std::vector<Item> by_distance(values.size());
  sort_by_key(values, by_value, by_distance);
  finish_sort(values, by_value, sorted);
  std::ranges::copy(sorted, bulk.begin());
  fold(bulk, by_value, folded, by_distance);
  score(bulk, by_value, lower_scores);
  score(folded, by_distance, lower_scores);
}

void read_off(std::span<const double> knots, std::span<const double> scores,
              std::span<const double> values, std::span<double> out) {
  constexpr std::size_t kTogether = 64;  // binary searches, whose loads then overlap
  for (std::size_t start = 0; start < values.size(); start += kTogether) {
    const std::size_t count = std::min(kTogether, values.size() - start);
    std::array<std::size_t, kTogether> places{};
    for (std::size_t left = knots.size(); left > 1; left -= left / 2) {
      for (std::size_t i = 0; i < count; ++i) {
        const bool further = knots[places[i] + left / 2] <= values[start + i];
        places[i] += left / 2 * static_cast<std::size_t>(further);
      }
    }
    for (std::size_t i = 0; i < count; ++i) out[start + i] = scores[places[i]];
  }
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
