#include "simulate/pores.hpp"

#include <numeric>

namespace randcore::simulate {

Pores::Pores(std::span<const Point> centres, double angle, double reach)
    : rim_radius_(std::sin(angle)),
      rim_height_(std::cos(angle)),
      reach_(reach),
      cells_(std::clamp(static_cast<int>(2 / reach), 1, 128)),
      starts_(cell_at(cells_, 0, 0) + 1) {
  const double range = 2 * std::sin(angle / 2) + reach;  // from a pore's centre
  const auto for_cells_near = [&](Point centre, const auto& visit) {
    for (int i = index_of(centre.x - range); i <= index_of(centre.x + range); ++i) {
      for (int j = index_of(centre.y - range); j <= index_of(centre.y + range); ++j) {
        for (int k = index_of(centre.z - range); k <= index_of(centre.z + range); ++k) {
          visit(cell_at(i, j, k));
        }
      }
    }
  };
  // A counting sort, which leaves each cell's end moved back to its start.
  for (const Point centre : centres) {
    for_cells_near(centre, [&](std::size_t cell) { ++starts_[cell]; });
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  near_.resize(starts_.back());
  for (const Point centre : centres) {
    for_cells_near(centre, [&](std::size_t cell) { near_[--starts_[cell]] = centre; });
  }
}

}  // namespace randcore::simulate
