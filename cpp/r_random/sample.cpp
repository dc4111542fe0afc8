#include "r_random/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "r_random/stream.hpp"
#include "random/sparse_array.hpp"
#include "random/tables.hpp"

namespace randcore::r_random {
namespace {

using namespace randcore::random;

// One attempt at an index below n: just enough bits, taken 16 at a time from the tops of uniforms.
std::int64_t attempt_index(Stream& stream, std::int64_t n) {
  // Above 2^48, R's floating-point logarithm can round down to a whole number.
  const int bits = n >> 40 == 0 ? 64 - std::countl_zero(static_cast<std::uint64_t>(n - 1))
                                : static_cast<int>(std::ceil(std::log2(static_cast<double>(n))));
  std::uint64_t value = 0;
  for (int taken = 0; taken <= bits; taken += 16) {
    value = value << 16 | static_cast<std::uint32_t>(stream.uniform() * 65536);
  }
  return static_cast<std::int64_t>(value & ((std::uint64_t{1} << bits) - 1));
}

// Above 2^31, a second uniform fills in the digits that the first lacks.
std::int64_t rounded_index(Stream& stream, std::int64_t n) {
  double u = stream.uniform();
  if (n > INT32_MAX) u = (std::floor(0x1p25 * u) + stream.uniform()) * 0x1p-25;
  return std::min(static_cast<std::int64_t>(static_cast<double>(n) * u), n - 1);
}

// Fills `out` with indices below n, n - shrink, n - 2 shrink, ... Up to half of all attempts are
// rejected, so the loop does not branch on that.
void draw_indices(Engine& engine, Indexing indexing, std::int64_t n, std::int64_t shrink,
                  std::span<std::int64_t> out) {
  Stream stream(engine);
  for (std::size_t done = 0; done < out.size();) {
    stream.expect(out.size() - done);
    const std::int64_t index =
        indexing == Indexing::kRounding ? rounded_index(stream, n) : attempt_index(stream, n);
    const auto accepted = static_cast<std::int64_t>(index < n);
    out[done] = index;
    done += accepted;
    n -= accepted & shrink;
  }
}

// Each drawn item is replaced by the pool's last.
template <class Pool>
void draw_from_pool(Engine& engine, Indexing indexing, Pool& pool, std::int64_t n,
                    std::span<std::int64_t> out) {
  interruptibly(out, [&](std::span<std::int64_t> part) {
    draw_indices(engine, indexing, n, 1, part);
    for (std::int64_t& index : part) {
      const auto last = pool[--n];
      index = std::exchange(pool[index], last);
    }
  });
}

// R's way with a small share of a huge population: draw again after a repeat.
void draw_until_distinct(Engine& engine, Indexing indexing, std::int64_t n,
                         std::span<std::int64_t> out) {
  SparseArray unseen(out.size());
  while (!out.empty()) {
    jobs::checkpoint();
    const auto part = out.first(std::min(out.size(), kBetweenCheckpoints));
    draw_indices(engine, indexing, n, 0, part);
    std::size_t kept = 0;
    for (const std::int64_t index : part) {
      if (std::exchange(unseen[index], -1) >= 0) part[kept++] = index;
    }
    out = out.subspan(kept);
  }
}

struct Item {
  double probability;
  std::int64_t index;
};

// Heapsort, most probable first. It is not stable, and R's results depend on where it leaves ties.
std::vector<Item> ranked(std::span<const double> probabilities) {
  std::vector<Item> items;
  items.reserve(probabilities.size());
  for (const double probability : probabilities) items.push_back({probability, std::ssize(items)});

  const auto sift_down = [&](std::size_t parent, std::size_t end) {
    const Item moving = items[parent];
    for (std::size_t child = 2 * parent + 1; child < end; child = 2 * parent + 1) {
      if (child + 1 < end) child += items[child].probability > items[child + 1].probability ? 1 : 0;
      if (moving.probability <= items[child].probability) break;
      items[parent] = items[child];
      parent = child;
    }
    items[parent] = moving;
  };
  for (std::size_t parent = items.size() / 2; parent-- > 0;) sift_down(parent, items.size());
  for (std::size_t end = items.size(); end-- > 1;) {
    if (end % kBetweenCheckpoints == 0) jobs::checkpoint();
    std::swap(items.front(), items[end]);
    sift_down(0, end);
  }
  return items;
}

// R walks along the remaining items until their running sum reaches a target: O(n) a draw. A tree
// of sums finds the same item in O(log n), unless the target is so near a boundary that the order
// of the additions could matter. Only then is R's walk needed.
class Urn {
 public:
  explicit Urn(std::vector<Item> items)
      : items_(std::move(items)), leaves_(std::bit_ceil(items_.size())), sums_(2 * leaves_) {
    for (std::size_t i = 0; i < items_.size(); ++i) sums_[leaves_ + i] = items_[i].probability;
    for (std::size_t node = leaves_; node-- > 1;) add_children(node);
  }

  Item take(double target) {
    const std::size_t place = find(target);
    sums_[leaves_ + place] = 0;
    for (std::size_t node = (leaves_ + place) / 2; node > 0; node /= 2) add_children(node);
    return std::exchange(items_[place], {0, -1});
  }

 private:
  void add_children(std::size_t node) { sums_[node] = sums_[2 * node] + sums_[2 * node + 1]; }

  [[nodiscard]] std::size_t find(double target) const {
    double rest = target;
    std::size_t node = 1;
    while (node < leaves_) {
      const double left = sums_[2 * node];
      const bool right = rest > left;
      rest -= left * static_cast<double>(right);
      node = 2 * node + static_cast<std::size_t>(right);
    }
    const double doubt = static_cast<double>(items_.size() + 128) * 0x1p-52 * sums_[1];
    return rest > doubt && rest < sums_[node] - doubt ? node - leaves_ : walk(target);
  }

  [[nodiscard]] std::size_t walk(double target) const {
    jobs::checkpoint();
    double sum = 0;
    std::size_t last = 0;
    for (std::size_t place = 0; place < items_.size(); ++place) {
      if (items_[place].index < 0) continue;
      last = place;
      sum += items_[place].probability;
      if (target <= sum) break;
    }
    return last;
  }

  std::vector<Item> items_;  // an index of -1 marks one that was taken
  std::size_t leaves_;
  std::vector<double> sums_;
};

void draw_from_urn(Engine& engine, Urn urn, std::span<std::int64_t> out) {
  double remaining = 1;
  interruptibly(out, [&](std::span<std::int64_t> part) {
    for (std::int64_t& index : part) {
      const Item item = urn.take(remaining * engine.uniform());
      index = item.index;
      remaining -= item.probability;
    }
  });
}

void draw_by_inversion(Engine& engine, const std::vector<Item>& items,
                       std::span<std::int64_t> out) {
  std::vector<double> cumulative;
  cumulative.reserve(items.size());
  double sum = 0;
  for (const Item& item : items) cumulative.push_back(sum += item.probability);
  cumulative.back() = std::max(sum, 1.0);
  const InverseTable table(std::move(cumulative), out.size());
  interruptibly(out, [&](std::span<std::int64_t> part) {
    table.sample(engine, part);
    for (std::int64_t& index : part) index = items[index].index;
  });
}

// R picks the cell as it picks any index, and spends one more uniform inside it. With rounding, one
// uniform gives both.
void draw_by_alias(Engine& engine, Indexing indexing, std::span<const double> shares,
                   std::span<std::int64_t> out) {
  const AliasTable table(shares);
  const std::int64_t n = std::ssize(shares);
  Stream stream(engine);
  interruptibly(out, [&](std::span<std::int64_t> part) {
    std::size_t left = part.size();
    for (std::int64_t& index : part) {
      stream.expect(left--);
      if (indexing == Indexing::kRounding) {
        const double place = stream.uniform() * static_cast<double>(n);
        index = table.resolve(static_cast<std::int64_t>(place), place);
        continue;
      }
      std::int64_t cell = n;
      while (cell >= n) cell = attempt_index(stream, n);
      index = table.resolve(cell, static_cast<double>(cell) + stream.uniform());
    }
  });
}

// Summed from left to right, as in R. Where that overflows, R's own answer is of no use.
std::vector<double> r_probabilities(std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (std::isinf(total)) return probabilities(weights);
  std::vector<double> shares(weights.begin(), weights.end());
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace

void sample(Engine& engine, Indexing indexing, std::int64_t n, bool replace,
            std::span<std::int64_t> indices) {
  const std::int64_t size = std::ssize(indices);
  if (replace) {
    interruptibly(
        indices, [&](std::span<std::int64_t> part) { draw_indices(engine, indexing, n, 0, part); });
  } else if (n > 10'000'000 && 2 * size <= n) {
    draw_until_distinct(engine, indexing, n, indices);
  } else {
    with_pool(n, 2 * indices.size(),
              [&](auto& pool) { draw_from_pool(engine, indexing, pool, n, indices); });
  }
}

void sample_weighted(Engine& engine, Indexing indexing, std::span<const double> weights,
                     bool replace, std::span<std::int64_t> indices) {
  const std::vector<double> shares = r_probabilities(weights);
  const auto n = static_cast<double>(shares.size());
  if (!replace) {
    draw_from_urn(engine, Urn(ranked(shares)), indices);
  } else if (std::ranges::count_if(shares, [n](double share) { return n * share > 0.1; }) > 200) {
    draw_by_alias(engine, indexing, shares, indices);
  } else {
    draw_by_inversion(engine, ranked(shares), indices);
  }
}

}  // namespace randcore::r_random
