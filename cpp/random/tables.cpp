#include "random/tables.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace randcore::random {

AliasTable::AliasTable(std::span<const double> probabilities) : cells_(probabilities.size()) {
  // `order` lists the underfull cells from its front and the others from its back. Each cell in
  // turn is topped up from the first donor, and a donor that becomes underfull waits for its turn.
  const std::size_t n = cells_.size();
  std::vector<std::uint32_t> order(n);
  std::size_t underfull = 0;
  std::size_t donor = n;
  for (std::uint32_t i = 0; i < n; ++i) {
    cells_[i] = {probabilities[i] * static_cast<double>(n), i};
    order[cells_[i].threshold < 1 ? underfull++ : --donor] = i;
  }
  for (std::size_t turn = 0; turn < donor && donor < n; ++turn) {
    Cell& taker = cells_[order[turn]];
    Cell& giver = cells_[order[donor]];
    taker.alias = order[donor];
    giver.threshold += taker.threshold - 1;
    if (giver.threshold < 1) ++donor;
  }
  for (std::size_t i = 0; i < n; ++i) cells_[i].threshold += static_cast<double>(i);
}

void AliasTable::sample(Engine& engine, std::span<std::int64_t> indices) const {
  const auto n = static_cast<double>(cells_.size());
  from_uniforms(engine, indices, [&](std::span<double> uniforms, std::span<std::int64_t> part) {
    for (std::size_t i = 0; i < part.size(); ++i) {
      const double scaled = n * uniforms[i];
      part[i] = resolve(static_cast<std::int64_t>(scaled), scaled);
    }
  });
}

// Up to here, comparing a vector of levels with every bound is quicker than any look-up.
constexpr std::size_t kFewValues = 16;

InverseTable::InverseTable(std::vector<double> cumulative, std::size_t draws)
    : cumulative_(std::move(cumulative)) {
  // Several cells a value leave most cells with no boundary inside, while they fit in the cache.
  const std::size_t n = cumulative_.size();
  const std::size_t wanted =
      std::clamp<std::size_t>(4 * n, 1024, std::max<std::size_t>(n, 1 << 16));
  const std::size_t cells = std::bit_ceil(std::min(wanted, draws));
  cells_ = static_cast<double>(cells);

  // guide_[k] counts the cumulatives that are below k / cells, or are 0.
  guide_.assign(cells + 2, 0);
  for (std::uint32_t i = 0; i + 1 < n; ++i) {
    const double share = std::min(cumulative_[i], 1.0);
    guide_[share == 0 ? 0 : static_cast<std::int64_t>(share * cells_) + 1] = i + 1;
  }
  std::inclusive_scan(guide_.begin(), guide_.end(), guide_.begin(),
                      [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); });
}

inline std::int64_t InverseTable::find(double level) const {
  const auto cell = static_cast<std::int64_t>(level * cells_);
  const double* const first = cumulative_.data();
  std::int64_t index = guide_[cell];
  index += static_cast<std::int64_t>(level > first[index]);
  if (level <= first[index]) return index;
  return std::lower_bound(first + index + 1, first + guide_[cell + 1], level) - first;
}

void InverseTable::quantiles(std::span<const double> levels,
                             std::span<std::int64_t> indices) const {
  if (cumulative_.size() <= kFewValues) {
    const auto bounds = std::span(cumulative_).first(cumulative_.size() - 1);
    return simd::dispatch<Weights>(
        [&](auto kernel) { kernel.count_below(bounds, levels, indices); });
  }
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = find(levels[i]);
}

void InverseTable::sample(Engine& engine, std::span<std::int64_t> indices) const {
  from_uniforms(engine, indices, [&](std::span<double> uniforms, std::span<std::int64_t> part) {
    if (cumulative_.size() <= kFewValues) {
      for (double& uniform : uniforms) uniform = above_zero(uniform);
      return quantiles(uniforms, part);
    }
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = find(above_zero(uniforms[i]));
  });
}

}  // namespace randcore::random
