// The optimum with a given number of changes: one pass of the programme for each change.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "segmentation/programme.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

template <class Model>
Optimum fixed_optimum(const Model& model, std::size_t changes, std::size_t min_size,
                      std::span<const std::int64_t> places) {
  const std::size_t count = places.empty() ? model.values.size() + 1 : places.size() + 2;
  if (count < changes + 2) throw std::invalid_argument("the changes do not fit");
  Programme programme(model, min_size);
  auto& table = programme.table();
  auto& matcher = programme.matcher();
  const Points points = places.empty() ? table.fill(0, count) : table.fill(places);
  matcher.set_tolerance(table.tolerance());
  const Starts starts = programme.fresh_starts(points);
  const Ends ends = programme.fresh_ends(points);
  for (std::size_t tile = 0; tile < points.tiles; ++tile) {
    store(Vector(-kInfinity), starts.scores, tile);
    matcher.count_work(1);
  }
  matcher.offer(points.front(), 0, ends);

  // The segment after change k ends at one of `band` points from k + 1, to leave room for the
  // rest.
  const std::size_t band = count - 1 - changes;
  std::vector<std::vector<std::uint32_t>> winners;
  for (std::size_t change = 1; change <= changes; ++change) {
    const std::size_t begin = change / kLanes;
    const std::size_t end = tiles_for(change + 1 + band);
    for (std::size_t index = begin * kLanes; index < end * kLanes; ++index) {
      starts.scores[index] = std::exchange(ends.best[index], -kInfinity);
    }
    const std::size_t wanted = change < changes ? begin : end - 1;
    matcher.match(starts.slice(begin, wanted), ends.slice(wanted, end));
    programme.solve(starts.slice(wanted, end), ends.slice(wanted, end),
                    table.ceilings() + wanted * kLanes, std::nullopt);
    std::ranges::transform(std::span(ends.winners + change + 1, band),
                           winners.emplace_back(band).begin(),
                           [](double winner) { return static_cast<std::uint32_t>(winner); });
  }

  Optimum optimum{std::vector<std::int64_t>(changes), ends.best[count - 1]};
  if (optimum.log_likelihood == -kInfinity) throw std::invalid_argument("the changes do not fit");
  std::size_t index = count - 1;
  for (std::size_t change = changes; change > 0; --change) {
    const std::int64_t place = winners[change - 1][index - change - 1];
    optimum.changes[change - 1] = place;
    index = places.empty() ? place : std::ranges::lower_bound(places, place) - places.begin() + 1;
  }
  return optimum;
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
