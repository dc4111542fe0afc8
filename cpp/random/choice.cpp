#include "random/choice.hpp"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "random/shuffle.hpp"
#include "random/sparse_array.hpp"
#include "random/tables.hpp"

namespace randcore::random {

void choose_distinct(Engine& engine, std::int64_t n, std::span<std::int64_t> indices) {
  const std::size_t count = indices.size();
  with_pool(n, count, [&]<class Pool>(Pool& pool) {
    if constexpr (std::is_same_v<Pool, SparseArray>) {
      // The first places of the array are `indices` itself, which halves what the pool stores.
      std::iota(indices.begin(), indices.end(), std::int64_t{0});
      shuffle_places(engine, n, count, [&](std::size_t i, std::size_t j) {
        std::swap(indices[i], j < count ? indices[j] : pool[static_cast<std::int64_t>(j)]);
      });
    } else {
      shuffle(engine, std::span(pool), count);
      std::copy_n(pool.begin(), count, indices.begin());
    }
  });
}

void choose_distinct(Engine& engine, std::span<const double> weights,
                     std::span<std::int64_t> indices) {
  std::vector<double> left(weights.begin(), weights.end());
  while (!indices.empty()) {
    const InverseTable table(cumulative_probabilities(left), 4 * indices.size());
    // A new table's first draw is never a repeat, so this ends even on a stuck engine.
    for (std::size_t repeats = 0; !indices.empty() && repeats <= left.size();) {
      jobs::checkpoint();
      const auto part = indices.first(std::min(indices.size(), 8 * kBatch));
      table.sample(engine, part);
      std::size_t kept = 0;
      for (const std::int64_t index : part) {
        part[kept] = index;
        kept += std::exchange(left[index], 0.0) > 0 ? 1 : 0;
      }
      indices = indices.subspan(kept);
      repeats += part.size() - kept + 16;  // A round costs as much as some draws.
    }
  }
}

}  // namespace randcore::random
