#include "resampling/resampled_sums.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "resampling/tile.hpp"
#include "resampling/weights.hpp"

namespace randcore::resampling {
namespace {

// Sums against a tile of counts, which takes 32 n bytes.
class ByCounts final : public ResampledSums {
 public:
  ByCounts(random::Engine& engine, Columns columns)
      : counts_(engine, columns.size),
        values_(columns.values),
        tile_(columns.size * kTile),
        sums_(values_.size() / columns.size * kTile) {}

  const double* next() override {
    counts_.draw(tile_);
    simd::dispatch<Tiles>([&](auto tiles) { tiles.sums(tile_, values_, sums_); });
    return sums_.data();
  }

 private:
  BootstrapCounts counts_;
  std::span<const double> values_;
  std::vector<std::uint8_t> tile_;
  std::vector<double> sums_;
};

// A small sample's counts would need too many single draws. Its values are instead drawn two at a
// time, from a table of the sums of all n^2 pairs. A row's table serves many tiles at once.
template <std::size_t Width>
class ByPairs final : public ResampledSums {
 public:
  ByPairs(random::Engine& engine, Columns columns, std::size_t count)
      : engine_(engine),
        values_(columns.values),
        size_(static_cast<std::uint32_t>(columns.size)),
        tiles_(std::min<std::size_t>(count / kTile + 1, 32)),
        used_(tiles_),
        sums_a_tile_(values_.size() / size_ * kTile),
        pairs_((columns.size + 1) / 2 * (kTile / 2) * tiles_),
        table_(columns.size * columns.size),
        sums_(sums_a_tile_ * tiles_) {}

  const double* next() override {
    if (used_ == tiles_) {
      simd::dispatch<Weights>([&](auto weights) { weights.pairs(engine_, size_, pairs_); });
      for (std::size_t row = 0; row < values_.size() / (Width * size_); ++row) sum_row(row);
      used_ = 0;
    }
    return &sums_[used_++ * sums_a_tile_];
  }

 private:
  using Entry = std::array<double, Width>;

  static Entry added(Entry sum, Entry more) {
    for (std::size_t k = 0; k < Width; ++k) sum[k] += more[k];
    return sum;
  }

  void sum_row(std::size_t row) {
    std::array<Entry, kMostPaired> singles;
    for (std::size_t k = 0; k < Width; ++k) {
      for (std::size_t i = 0; i < size_; ++i)
        singles[i][k] = values_[(row * Width + k) * size_ + i];
    }
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < size_; ++j) table_[i * size_ + j] = added(singles[i], singles[j]);
    }
    const std::uint32_t* words = pairs_.data();
    for (std::size_t first = 0; first < tiles_ * kTile; first += 4) {
      // Four resamples at once, so that no addition waits for the one before.
      Entry a{};
      Entry b{};
      Entry c{};
      Entry d{};
      const auto draw = [&](const auto& entry) {
        std::uint64_t four = 0;
        std::memcpy(&four, words, sizeof four);
        words += 2;
        a = added(a, entry(four & 0xFFFF));
        b = added(b, entry(four >> 16 & 0xFFFF));
        c = added(c, entry(four >> 32 & 0xFFFF));
        d = added(d, entry(four >> 48));
      };
      for (std::size_t i = 0; i < size_ / 2; ++i)
        draw([&](std::size_t pair) { return table_[pair]; });
      if (size_ % 2 == 1)
        draw([&](std::size_t pair) { return singles[static_cast<std::uint32_t>(pair) % size_]; });
      double* sums = &sums_[first / kTile * sums_a_tile_ + row * Width * kTile + first % kTile];
      for (std::size_t k = 0; k < Width; ++k)
        std::ranges::copy(std::array{a[k], b[k], c[k], d[k]}, sums + k * kTile);
    }
  }

  random::Engine& engine_;
  std::span<const double> values_;
  std::uint32_t size_;
  std::size_t tiles_;
  std::size_t used_;
  std::size_t sums_a_tile_;
  std::vector<std::uint32_t> pairs_;
  std::vector<Entry> table_;
  std::vector<double> sums_;
};

}  // namespace

std::unique_ptr<ResampledSums> ResampledSums::of(random::Engine& engine, Columns columns,
                                                 std::size_t count) {
  if (columns.size > kMostPaired || columns.width > 2)
    return std::make_unique<ByCounts>(engine, columns);
  if (columns.width == 1) return std::make_unique<ByPairs<1>>(engine, columns, count);
  return std::make_unique<ByPairs<2>>(engine, columns, count);
}

}  // namespace randcore::resampling
