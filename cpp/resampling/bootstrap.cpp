#include "resampling/bootstrap.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "resampling/tile.hpp"
#include "resampling/weights.hpp"

namespace randcore::resampling {

void bootstrap_sums(random::Engine& engine, std::span<const double> columns, std::size_t size,
                    std::span<double> sums) {
  const std::size_t width = columns.size() / size;
  const std::size_t count = sums.size() / width;
  BootstrapCounts counts(engine, size);
  std::vector<std::uint8_t> tile(size * kTile);
  std::vector<double> tile_sums(width * kTile);
  Pacer pacer;
  for (std::size_t first = 0; first < count; first += kTile) {
    counts.draw(tile);
    simd::dispatch<Tiles>([&](auto tiles) { tiles.sums(tile, columns, tile_sums); });
    const std::size_t lanes = std::min(kTile, count - first);
    for (std::size_t c = 0; c < width; ++c) {
      std::copy_n(&tile_sums[c * kTile], lanes, &sums[c * count + first]);
    }
    pacer.worked(columns.size() * kTile, lanes);
  }
}

}  // namespace randcore::resampling
