// Finds, for each end t, the start s that maximises score(s) + F(t - s), without trying every pair.
//
// Take a run of starts, a later run of ends, and any point p on the straight line from the last
// start to the first end. Since F(t - s) <= F(p - s) + F(t - p), a start can win an end only if
//
//   score(s) + F(p - s)  >  best(t) - F(t - p).
//
// The left side depends on the start alone and the right on the end alone, so one pass over each
// run discards every start below the lowest right side, and every end above the highest left side.
// What survives is halved and tested again. The bound tightens as the runs get short beside the
// distance between them, so near-ties and gradual drift cost a few more passes, not a quadratic
// number.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "segmentation/points.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

// Where segments may start, with the score of what comes before: minus infinity if nothing can.
struct Starts {
  Points points;
  double* scores;
  Starts slice(std::size_t begin, std::size_t end) const {
    return {points.slice(begin, end), scores + begin * kLanes};
  }
};

// Where segments may end, with the best score so far and the position of the start that gave it.
struct Ends {
  Points points;
  double* best;
  double* winners;
  Ends slice(std::size_t begin, std::size_t end) const {
    return {points.slice(begin, end), best + begin * kLanes, winners + begin * kLanes};
  }
};

template <class Cost>
class Matcher {
 public:
  Matcher(const Cost& cost, std::size_t min_size)
      : cost_(cost), min_size_(static_cast<double>(min_size)), pivot_(cost.statistics() + 1) {}

  void set_tolerance(double tolerance) { tolerance_ = tolerance; }

  // Tries one start against every end.
  void offer(Point start, double score, Ends ends) const {
    const Cost cost = cost_;
    const Vector margin(tolerance_);
    const Vector position = start[0];
    const Vector nearest = position + min_size_;
    for (std::size_t index = 0; index < ends.points.tiles; ++index) {
      const Tile end = ends.points.tile(index);
      const Vector total = score + log_likelihood(cost, start, end);
      const Vector best = load(ends.best, index);
      const auto close = (total + margin > best) & (end[0] >= nearest);
      if (xsimd::none(close)) continue;
      const Vector winner = load(ends.winners, index);
      const auto wins = close & ((total - margin > best) | (position < winner));
      store(xsimd::select(wins, total, best), ends.best, index);
      store(xsimd::select(wins, position, winner), ends.winners, index);
    }
  }

  void offer_each(const Starts& starts, const Ends& ends) {
    for (std::size_t index = 0; index < starts.points.tiles * kLanes; ++index) {
      if (starts.scores[index] == -kInfinity) continue;
      offer(starts.points.point(index), starts.scores[index], ends);
      count_work(ends.points.tiles);
    }
  }

  // Has the effect of offering every start to every end. All starts lie before all ends.
  void match(Starts starts, Ends ends, std::size_t depth = 0) {
    if (starts.points.tiles == 0) return;
    place_pivot(starts.points, ends.points);
    const double highest = rate_starts(starts, ends);
    count_work(starts.points.tiles + ends.points.tiles);
    if (highest == -kInfinity) return;
    if (highest + tolerance_ <= rate_ends(Point{pivot_.data()}, ends)) return;

    // The most promising start raises the bars for the others.
    const std::size_t favourite = first_above(highest - tolerance_, starts.points.tiles);
    count_work(ends.points.tiles);
    offer(starts.points.point(favourite), starts.scores[favourite], ends);
    count_work(ends.points.tiles);
    ratings_.data()[favourite] = -kInfinity;
    const double lowest = lowest_bar(starts, ends);
    const std::size_t survivors = keep_starts_above(lowest, starts, depth);
    if (survivors == 0) return;
    keep_ends_below(highest, ends);

    const std::size_t start_tiles = starts.points.tiles;
    const std::size_t end_tiles = ends.points.tiles;
    if (survivors <= kFewStarts || end_tiles == 1 || survivors * end_tiles <= Cost::kCheapTiles) {
      offer_each(starts, ends);
    } else if (start_tiles > 1 && starts.points.extent() > ends.points.extent()) {
      match(starts.slice(0, start_tiles / 2), ends, depth + 1);
      match(starts.slice(start_tiles / 2, start_tiles), ends, depth + 1);
    } else {
      match(starts, ends.slice(0, end_tiles / 2), depth + 1);
      match(starts, ends.slice(end_tiles / 2, end_tiles), depth + 1);
    }
  }

  // What a start must exceed at `pivot` to have a chance at any of the ends.
  double lowest_bar_from(Point pivot, const Ends& ends) {
    return rate_ends(pivot, ends) - tolerance_;
  }

  // Lets Ctrl-C through after about a millisecond's worth of tiles.
  void count_work(std::size_t tiles) {
    work_ += tiles * pivot_.size();
    if (work_ < 65536) return;
    work_ = 0;
    jobs::checkpoint();
  }

 private:
  static constexpr std::size_t kFewStarts = 4;

  // Each run's scatter about the line loosens the bound by about its extent over its distance from
  // the pivot. The square roots minimise the sum of the two.
  void place_pivot(const Points& starts, const Points& ends) {
    const Point from = starts.back();
    const Point to = ends.front();
    const bool touching = to.at(0) - from.at(0) <= 1;
    const double share =
        touching ? 0.5 : 1 / (1 + std::sqrt((ends.extent() + 1) / (starts.extent() + 1)));
    for (std::size_t k = 0; k < pivot_.size(); ++k) {
      pivot_[k] = from.at(k) + share * (to.at(k) - from.at(k));
    }
  }

  // Stores the left side of the inequality for each start, and returns the highest.
  double rate_starts(Starts starts, const Ends& ends) {
    const Cost cost = cost_;
    double* const ratings = reserve(ratings_, starts.points.tiles);
    const Point pivot{pivot_.data()};
    const Vector latest(ends.points.back().at(0) - min_size_);
    Vector highest(-kInfinity);
    for (std::size_t index = 0; index < starts.points.tiles; ++index) {
      const Tile start = starts.points.tile(index);
      const Vector total = load(starts.scores, index) + log_likelihood(cost, start, pivot);
      const Vector rating = xsimd::select(start[0] <= latest, total, Vector(-kInfinity));
      store(rating, ratings, index);
      highest = xsimd::max(highest, rating);
    }
    return xsimd::reduce_max(highest);
  }

  // Stores F(t - p) for each end, and returns the lowest right side, ignoring ties and min_size.
  double rate_ends(Point pivot, Ends ends) {
    const Cost cost = cost_;
    double* const tails = reserve(tails_, ends.points.tiles);
    Vector lowest(kInfinity);
    for (std::size_t index = 0; index < ends.points.tiles; ++index) {
      const Vector tail = log_likelihood(cost, pivot, ends.points.tile(index));
      store(tail, tails, index);
      lowest = xsimd::min(lowest, load(ends.best, index) - tail);
    }
    return xsimd::reduce_min(lowest);
  }

  // The right side of the inequality. A tie is enough where the winner is later than some start.
  XSIMD_INLINE Vector bars(const Ends& ends, std::size_t index) const {
    const Vector margin = xsimd::select(load(ends.winners, index) > earliest_, Vector(-tolerance_),
                                        Vector(tolerance_));
    const Vector bar = load(ends.best, index) + margin - load(tails_.data(), index);
    const auto reachable = ends.points.tile(index)[0] >= earliest_ + min_size_;
    return xsimd::select(reachable, bar, Vector(kInfinity));
  }

  double lowest_bar(const Starts& starts, const Ends& ends) {
    earliest_ = starts.points.front().at(0);
    Vector lowest(kInfinity);
    for (std::size_t index = 0; index < ends.points.tiles; ++index) {
      lowest = xsimd::min(lowest, bars(ends, index));
    }
    return xsimd::reduce_min(lowest);
  }

  // One bit for each start in the tile that is rated above `bar`.
  std::uint64_t above(double bar, std::size_t tile) const {
    return (load(ratings_.data(), tile) > bar).mask();
  }

  std::size_t first_above(double bar, std::size_t tiles) const {
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const std::uint64_t lanes = (load(ratings_.data(), tile) >= bar).mask();
      if (lanes != 0) return tile * kLanes + std::countr_zero(lanes);
    }
    return 0;
  }

  // Narrows `starts` to those rated above `bar`, and returns how many it still holds.
  std::size_t keep_starts_above(double bar, Starts& starts, std::size_t depth) {
    std::size_t begin = 0;
    std::size_t end = starts.points.tiles;
    while (begin < end && above(bar, begin) == 0) ++begin;
    while (begin < end && above(bar, end - 1) == 0) --end;
    std::size_t count = 0;
    for (std::size_t tile = begin; tile < end; ++tile) count += std::popcount(above(bar, tile));
    if (count == 0) return 0;
    if (count > kLanes && 2 * count > (end - begin) * kLanes) {  // Too many to be worth copying.
      starts = starts.slice(begin, end);
      return (end - begin) * kLanes;
    }

    while (copies_.size() <= depth) copies_.emplace_back();
    const std::size_t tiles = tiles_for(count);
    const std::size_t coordinates = cost_.statistics() + 1;
    double* const scores = reserve(copies_[depth], tiles * (coordinates + 1));
    double* const points = scores + tiles * kLanes;
    std::size_t slot = 0;
    const auto append = [&](std::size_t source, double score) {
      const Point from = starts.points.point(source);
      double* const to = points + slot / kLanes * coordinates * kLanes + slot % kLanes;
      for (std::size_t k = 0; k < coordinates; ++k) to[k * kLanes] = from.at(k);
      scores[slot++] = score;
    };
    std::size_t source = 0;
    for (std::size_t tile = begin; tile < end; ++tile) {
      for (std::uint64_t lanes = above(bar, tile); lanes != 0; lanes &= lanes - 1) {
        source = tile * kLanes + std::countr_zero(lanes);
        append(source, starts.scores[source]);
      }
    }
    while (slot < tiles * kLanes) append(source, -kInfinity);
    starts = {{points, coordinates, tiles}, scores};
    return count;
  }

  void keep_ends_below(double rating, Ends& ends) const {
    std::size_t begin = 0;
    std::size_t end = ends.points.tiles;
    while (begin < end && xsimd::none(bars(ends, begin) < rating)) ++begin;
    while (begin < end && xsimd::none(bars(ends, end - 1) < rating)) --end;
    ends = ends.slice(begin, end);
  }

  Cost cost_;
  double min_size_;
  double tolerance_ = 0;
  std::size_t work_ = 0;

  // These describe the latest pair of runs, and are spent before match() recurses.
  std::vector<double> pivot_;
  double earliest_ = 0;
  Buffer ratings_;
  Buffer tails_;

  std::deque<Buffer> copies_;  // The surviving starts at each depth of the recursion.
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
