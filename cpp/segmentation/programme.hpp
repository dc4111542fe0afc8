// The dynamic programme, over any cost: best(t) = max over s of score(s) + F(t - s).
//
// With a penalty, score(s) is best(s) less the penalty (optimal partitioning). With a number of
// changes, it is best(s) with one change fewer (segment neighbourhoods). Either way a stretch is
// solved by solving its first half, matching that half's starts with the second half's ends, and
// solving the second half. A pass typically takes O(n log n) evaluations of F.
#pragma once

#include <bit>
#include <cstddef>
#include <optional>

#include "segmentation/matcher.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

constexpr std::size_t kDirect = 32;  // The points in a stretch that is not halved again.

template <class Model>
class Programme {
 public:
  Programme(const Model& model, std::size_t min_size)
      : matcher_(Cost<Model>(model), min_size), table_(model) {}

  Matcher<Cost<Model>>& matcher() { return matcher_; }
  PointTable<Model>& table() { return table_; }

  // These two have room for the scores of one set of points at a time.
  Starts fresh_starts(const Points& points) { return {points, reserve(scores_, points.tiles)}; }

  Ends fresh_ends(const Points& points) {
    const Ends ends{points, reserve(best_, points.tiles), reserve(winners_, points.tiles)};
    for (std::size_t index = 0; index < points.tiles; ++index) {
      store(Vector(-kInfinity), ends.best, index);
      store(Vector(0.0), ends.winners, index);
      matcher_.count_work(1);
    }
    return ends;
  }

  // Offers each point of a stretch to the later ones. With a penalty, it also sets their scores.
  void solve(const Starts& starts, const Ends& ends, const double* ceilings,
             std::optional<double> penalty) {
    const std::size_t tiles = ends.points.tiles;
    if (tiles <= kDirect / kLanes) return solve_directly(starts, ends, ceilings, penalty);
    const std::size_t half = std::bit_floor(tiles - 1);
    solve(starts.slice(0, half), ends.slice(0, half), ceilings, penalty);
    matcher_.match(starts.slice(0, half), ends.slice(half, tiles));
    solve(starts.slice(half, tiles), ends.slice(half, tiles), ceilings + half * kLanes, penalty);
  }

 private:
  // A short segment seldom repays its penalty even at its ceiling, which rules out most pairs of
  // tiles.
  void solve_directly(Starts starts, Ends ends, const double* ceilings,
                      std::optional<double> penalty) {
    const auto leads = [&](std::size_t tile) {
      return load(starts.scores, tile) - load(ceilings, tile);
    };
    Vector lead(-kInfinity);
    for (std::size_t tile = 0; tile < ends.points.tiles; ++tile) {
      const Vector best = load(ends.best, tile);
      if (penalty) store(best - *penalty, starts.scores, tile);
      const double bar = xsimd::reduce_min(best - load(ceilings, tile)) - table_.tolerance();
      if (xsimd::any(xsimd::max(lead, leads(tile)) > bar)) {
        const Ends these = ends.slice(tile, tile + 1);
        for (std::size_t earlier = 0; earlier < tile; ++earlier) {
          if (xsimd::any(leads(earlier) > bar))
            matcher_.offer_each(starts.slice(earlier, earlier + 1), these);
        }
        for (std::size_t index = tile * kLanes; index < (tile + 1) * kLanes; ++index) {
          if (penalty) starts.scores[index] = ends.best[index] - *penalty;
          if (starts.scores[index] - ceilings[index] <= bar) continue;
          matcher_.offer(starts.points.point(index), starts.scores[index], these);
        }
      }
      lead = xsimd::max(lead, leads(tile));
    }
  }

  Matcher<Cost<Model>> matcher_;
  PointTable<Model> table_;
  Buffer scores_;
  Buffer best_;
  Buffer winners_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
