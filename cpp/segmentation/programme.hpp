// The dynamic programmes, over any cost: best(t) = max over s of score(s) + F(t - s).
//
// With a penalty, score(s) is best(s) less the penalty (optimal partitioning). With a number of
// changes, it is best(s) with one change fewer (segment neighbourhoods). Either way a stretch is
// solved by solving its first half, matching that half's starts with the second half's ends, and
// solving the second half. A pass typically takes O(n log n) evaluations of F.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "segmentation/matcher.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

template <class Model>
class Programme {
 public:
  Programme(const Model& model, std::size_t min_size)
      : values_(model.values),
        cost_(model),
        min_size_(min_size),
        matcher_(cost_, min_size),
        table_(model) {}

  // Works through the series a window at a time, and holds points only for the window and for the
  // earlier starts that can still win. Sums and scores count from the first point held, which keeps
  // rounding error in proportion to a segment instead of the series.
  Optimum penalised(double penalty, std::span<double> prefix_scores, bool report) {
    const std::size_t size = values_.size();
    const std::unique_ptr<std::uint32_t[]> winners(new std::uint32_t[size + 1]);
    std::vector<double> live_scores;
    double origin = 0;  // What has been subtracted from the scores.
    for (std::size_t done = 0;;) {
      const std::size_t live = live_scores.size();
      const std::size_t first = done - live;
      const std::size_t leader = done == 0 ? 0 : std::max<std::size_t>(winners[done - 1], first);
      const Points points = open_window(first, live, leader - first, penalty);
      const std::size_t count = std::min(points.tiles * kLanes - live, size + 1 - done);
      const Starts starts{points, reserve(scores_, points.tiles)};
      const Starts window = starts.slice(live / kLanes, points.tiles);
      const Ends ends = fresh_ends(window.points);
      std::ranges::copy(live_scores, starts.scores);
      if (done == 0) ends.best[0] = penalty;  // The first segment is free.

      matcher_.match(starts.slice(0, live / kLanes), ends);
      solve(window, ends, table_.ceilings() + live, penalty);

      for (std::size_t index = 0; index < count; ++index) {
        winners[done + index] = static_cast<std::uint32_t>(ends.winners[index]);
      }
      for (std::size_t index = 0; index < count && !prefix_scores.empty(); ++index) {
        prefix_scores[done + index] = origin + ends.best[index];
      }
      if (report) jobs::checkpoint(done == 0 ? count - 1 : count);
      done += count;
      if (done > size) {
        Optimum optimum{trace(winners.get(), size), origin + ends.best[count - 1]};
        optimum.log_likelihood += penalty * static_cast<double>(optimum.changes.size());
        return optimum;
      }

      live_scores.assign(starts.scores + dead_tiles(starts) * kLanes, starts.scores + live + count);
      const double shift = live_scores.front() == -kInfinity ? 0 : live_scores.front();
      for (double& score : live_scores) score -= shift;
      origin += shift;
    }
  }

  Optimum fixed(std::size_t changes, std::span<const std::int64_t> places) {
    const std::size_t count = places.empty() ? values_.size() + 1 : places.size() + 2;
    if (count < changes + 2) throw std::invalid_argument("the changes do not fit");
    const Points points = use(places.empty() ? table_.fill(0, count) : table_.fill(places));
    const Starts starts{points, reserve(scores_, points.tiles)};
    const Ends ends = fresh_ends(points);
    std::fill_n(starts.scores, points.tiles * kLanes, -kInfinity);
    matcher_.offer(points.front(), 0, ends);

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
      matcher_.match(starts.slice(begin, wanted), ends.slice(wanted, end));
      solve(starts.slice(wanted, end), ends.slice(wanted, end), table_.ceilings() + wanted * kLanes,
            std::nullopt);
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

  void profile(std::span<double> gains) {
    constexpr std::size_t kPiece = 4096;
    const std::size_t size = values_.size();
    // The two ends of the series, with sums that count from the piece in hand.
    std::vector<double> start(cost_.statistics() + 1);
    std::vector<double> end(Cost<Model>::kMostStatistics + 1);
    end[0] = static_cast<double>(size);
    for (const auto value : values_) cost_.add(value, end.data() + 1);
    const Point from{start.data()};
    const Point to{end.data()};
    const Vector whole = log_likelihood(cost_, from, to);
    double* const piece = reserve(scores_, tiles_for(kPiece + 1));
    for (std::size_t first = 0; first < size; first += kPiece) {
      const std::size_t count = std::min(kPiece, size - first);
      const Points points = table_.fill(first, count + 1);
      for (std::size_t index = 0; index < points.tiles; ++index) {
        const Tile cut = points.tile(index);
        const Vector both = log_likelihood(cost_, from, cut) + log_likelihood(cost_, cut, to);
        store(both - whole, piece, index);
      }
      std::copy_n(piece, count, gains.data() + first);
      for (std::size_t k = 1; k < start.size(); ++k) {
        start[k] -= points.back().at(k);
        end[k] -= points.back().at(k);
      }
      matcher_.count_work(points.tiles);
    }
    gains.front() = gains.back() = 0;
  }

 private:
  static constexpr std::size_t kDirect = 32;  // The points in a stretch that is not halved again.

  // Makes the points of the live starts and of the next window. Each window passes over the live
  // starts once, so it grows with them. It stops short at an evident change, since beyond that the
  // contest among earlier starts would be close, and soon overruled.
  Points open_window(std::size_t first, std::size_t live, std::size_t leader, double penalty) {
    const std::size_t wanted = std::bit_floor(std::max<std::size_t>(live, 128));
    const std::size_t count = std::min(live + wanted, values_.size() + 1 - first);
    const Points points = use(table_.fill(first, count));
    if (live == 0) return points;
    const Point start = points.point(leader);
    const Point split = points.point(live - 1);
    const Vector before = leader + 1 < live ? log_likelihood(cost_, start, split) : Vector(0.0);
    const std::size_t least = (live + std::max(wanted / 32, kDirect)) / kLanes;
    for (std::size_t tiles = least; tiles < points.tiles; tiles += kDirect / kLanes) {
      const Tile end = points.tile(tiles - 1);
      const Vector gain =
          before + log_likelihood(cost_, split, end) - log_likelihood(cost_, start, end);
      if (xsimd::any(gain > penalty)) return points.slice(0, tiles);
    }
    return points;
  }

  Points use(const Points& points) {
    matcher_.set_tolerance(table_.tolerance());
    return points;
  }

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

  // Counts the leading tiles whose starts can never win again. A start that reaches a point with
  // less than that point's own score loses to it wherever both may end (the rule of PELT). The
  // point must therefore be min_size before every end still to come.
  std::size_t dead_tiles(const Starts& starts) const {
    const std::size_t count = starts.points.tiles * kLanes;
    if (count <= min_size_) return 0;
    const std::size_t rival = count - min_size_;
    const Vector bar(starts.scores[rival] - table_.tolerance());
    std::size_t dead = 0;
    for (; dead < rival / kLanes; ++dead) {
      const Vector reach =
          load(starts.scores, dead) +
          log_likelihood(cost_, starts.points.tile(dead), starts.points.point(rival));
      if (xsimd::any(reach >= bar)) break;
    }
    return dead;
  }

  static std::vector<std::int64_t> trace(const std::uint32_t* winners, std::size_t size) {
    std::vector<std::int64_t> changes;
    for (std::size_t end = winners[size]; end > 0; end = winners[end]) {
      changes.push_back(static_cast<std::int64_t>(end));
    }
    std::ranges::reverse(changes);
    return changes;
  }

  decltype(Model::values) values_;
  Cost<Model> cost_;
  std::size_t min_size_;
  Matcher<Cost<Model>> matcher_;
  PointTable<Model> table_;
  Buffer scores_;
  Buffer best_;
  Buffer winners_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
