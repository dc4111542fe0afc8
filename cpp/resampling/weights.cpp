#include "resampling/weights.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "random/integers.hpp"

namespace randcore::resampling {
namespace {

PerLane<std::uint32_t> totals_of(Tile tile) {
  return simd::dispatch<Tiles>([&](auto tiles) { return tiles.totals(tile); });
}

// Sets uniform weights of one lane to `mark`, until `changes` of them were not `mark` before.
void mark_more(Places& places, std::uint8_t* lane, std::uint8_t mark, std::size_t changes) {
  while (changes > 0) {
    const auto unused = places.unused();
    std::size_t tries = 0;
    for (; changes > 0 && tries < unused.size(); ++tries) {
      std::uint8_t& weight = lane[unused[tries] * kTile];
      changes -= weight ^ mark;
      weight = mark;
    }
    places.use(tries);
  }
}

// `shares` are in 4096ths. The cell with least to place is filled up from the one with most.
PoissonCells alias_table(std::array<int, 16> shares) {
  PoissonCells cells;
  std::array<std::uint8_t, 16> order{};
  std::iota(order.begin(), order.end(), 0);
  for (auto open = order.begin(); open != order.end(); ++open) {
    const auto [least, most] = std::ranges::minmax_element(
        open, order.end(), {}, [&](std::uint8_t cell) { return shares[cell]; });
    cells.thresholds[*least] = static_cast<std::uint8_t>(shares[*least]);
    cells.aliases[*least] = shares[*least] == 256 ? *least : *most;
    shares[*most] -= 256 - shares[*least];
    std::iter_swap(open, least);
  }
  return cells;
}

// The mean that leaves the fewest single draws, near enough: the total is z deviations below n.
double poisson_mean(std::size_t size) {
  const auto n = static_cast<double>(size);
  const double z = std::sqrt(std::max(1.0, std::log(n) - 2));
  return std::max(0.25, 1 - z / std::sqrt(n + z * std::sqrt(n)));
}

}  // namespace

std::span<const std::uint64_t> Places::unused() {
  if (used_ == batch_.size()) {
    simd::dispatch<random::Integers>(
        [&](auto draw) { draw.between(engine_, 0, size_ - 1, batch_); });
    used_ = 0;
  }
  return std::span(batch_).subspan(used_);
}

void draw_subsets(random::Engine& engine, Places& places, std::size_t chosen,
                  std::span<std::uint8_t> tile) {
  // The coin marks the smaller group, and errs towards too few: more members are soon found.
  const std::size_t size = tile.size() / kTile;
  const bool invert = 2 * chosen > size;
  const auto threshold = static_cast<std::uint8_t>(256 * (invert ? size - chosen : chosen) / size);
  simd::dispatch<Weights>([&](auto weights) { weights.tosses(engine, threshold, invert, tile); });
  const auto totals = totals_of(tile);
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    const auto lacking = static_cast<std::int64_t>(chosen) - totals[lane];
    mark_more(places, &tile[lane], lacking > 0 ? 1 : 0, std::abs(lacking));
  }
}

BootstrapCounts::BootstrapCounts(random::Engine& engine, std::size_t size)
    : engine_(engine), places_(engine, size) {
  const double mean = poisson_mean(size);
  std::array<int, 16> shares{};
  double share = 4096 * std::exp(-mean);  // of count k
  double leftover = 0;
  for (std::size_t k = 0; k < leftover_.size(); ++k) {
    const int whole = k < PoissonCells::kLeftover ? shares[k] = static_cast<int>(share) : 0;
    leftover_[k] = leftover += share - whole;
    share *= mean / static_cast<double>(k + 1);
  }
  shares[PoissonCells::kLeftover] = 4096 - std::reduce(shares.begin(), shares.end());
  cells_ = alias_table(shares);
}

void BootstrapCounts::draw(std::span<std::uint8_t> tile) {
  draw_poisson(tile);
  auto totals = totals_of(tile);
  if (const std::size_t size = tile.size() / kTile; std::ranges::max(totals) > size) {
    PerLane<std::uint8_t> kept;
    for (std::size_t lane = 0; lane < kTile; ++lane) {
      kept[lane] = totals[lane] > size ? 0 : 0xFF;
      totals[lane] *= kept[lane] & 1;
    }
    for (std::size_t i = 0; i < tile.size(); i += kTile) {
      for (std::size_t lane = 0; lane < kTile; ++lane) tile[i + lane] &= kept[lane];
    }
  }
  draw_singly(totals, tile);
}

// One list of all the lanes' draws avoids a mispredicted branch at the end of each lane's.
void BootstrapCounts::draw_singly(const PerLane<std::uint32_t>& totals,
                                  std::span<std::uint8_t> tile) {
  constexpr std::size_t kRun = 64;
  const std::size_t draws = tile.size() - std::reduce(totals.begin(), totals.end(), std::size_t{0});
  lanes_.resize(std::max(lanes_.size(), draws + kRun));
  std::uint8_t* next = lanes_.data();
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    const std::size_t lacking = tile.size() / kTile - totals[lane];
    for (std::size_t i = 0; i < lacking; i += kRun)
      std::memset(next + i, static_cast<int>(lane), kRun);
    next += lacking;
  }
  // A byte holds any count: the chance of 256 draws of one value is below 1 / 256!.
  for (std::span lanes(lanes_.data(), draws); !lanes.empty();) {
    const auto unused = places_.unused();
    const std::size_t count = std::min(lanes.size(), unused.size());
    for (std::size_t i = 0; i < count; ++i) ++tile[unused[i] * kTile + lanes[i]];
    places_.use(count);
    lanes = lanes.subspan(count);
  }
}

void BootstrapCounts::draw_poisson(std::span<std::uint8_t> tile) {
  simd::dispatch<Weights>([&](auto weights) {
    random::in_parts(tile, weights.kPoissonBatch, [&](std::span<std::uint8_t> part) {
      weights.poisson(engine_, cells_, part);
      while (void* found = std::memchr(part.data(), PoissonCells::kLeftover, part.size())) {
        auto* count = static_cast<std::uint8_t*>(found);
        *count = draw_leftover();
        part = part.subspan(count + 1 - part.data());
      }
    });
  });
}

std::uint8_t BootstrapCounts::draw_leftover() {
  const double level = engine_.uniform() * leftover_.back();
  return static_cast<std::uint8_t>(
      std::ranges::count_if(leftover_, [level](double sum) { return sum < level; }));
}

}  // namespace randcore::resampling
