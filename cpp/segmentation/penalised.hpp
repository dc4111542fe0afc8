// The optimum with a penalty for each change, found a window of ends at a time.
//
// Points exist only for the window and for the "live" starts just before it. Starts that can never
// win again are dropped, and old ones that can are archived. Sums and scores count from the first
// live start, which keeps rounding error in proportion to a segment instead of the series.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "segmentation/archive.hpp"
#include "segmentation/programme.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

template <class Model>
class PenalisedSearch {
 public:
  PenalisedSearch(const Model& model, const Penalised& options)
      : size_(model.values.size()),
        options_(options),
        cost_(model),
        programme_(model, options.min_size),
        archive_(model) {}

  Optimum run() {
    for (;;) {
      const std::size_t live = live_scores_.size();
      const Starts starts = programme_.fresh_starts(open_window());
      std::ranges::copy(live_scores_, starts.scores);
      const Ends ends = solve_window(starts);
      const std::size_t count = std::min(ends.points.tiles * kLanes, size_ + 1 - done());
      record(ends, count);
      if (done() > size_) return trace(origin_ + ends.best[count - 1]);
      retire(starts, live + count);
    }
  }

 private:
  // Where the last segment starts, for a run of ends. Between changes a run is very long.
  struct Winner {
    std::uint32_t first_end = 0;
    std::uint32_t start = 0;
  };

  std::size_t done() const { return done_; }

  // Makes the points of the live starts and of the next window. Each window passes once over the
  // starts that are in play, so it grows with them. It stops short at an evident change, since
  // beyond that the contest among earlier starts would be close, and soon overruled.
  Points open_window() {
    const std::size_t live = live_scores_.size();
    const std::size_t first = done() - live;
    const std::size_t in_play = archive_.empty() ? live : live + archive_.opened();
    const std::size_t wanted = std::bit_floor(std::max<std::size_t>(in_play, 128));
    const Points points =
        programme_.table().fill(first, std::min(live + wanted, size_ + 1 - first));
    tolerance_ = programme_.table().tolerance() + archive_.tolerance();
    programme_.matcher().set_tolerance(tolerance_);
    if (live == 0) return points;

    const std::size_t leader = std::max<std::size_t>(winners_.back().start, first) - first;
    const Point start = points.point(leader);
    const Point split = points.point(live - 1);
    const Vector before = leader + 1 < live ? log_likelihood(cost_, start, split) : Vector(0.0);
    const std::size_t least = (live + std::max(wanted / 32, kDirect)) / kLanes;
    for (std::size_t tiles = least; tiles < points.tiles; tiles += kDirect / kLanes) {
      const Tile end = points.tile(tiles - 1);
      const Vector gain =
          before + log_likelihood(cost_, split, end) - log_likelihood(cost_, start, end);
      if (xsimd::any(gain > options_.penalty)) return points.slice(0, tiles);
    }
    return points;
  }

  Ends solve_window(const Starts& starts) {
    const std::size_t live = live_scores_.size();
    const Starts window = starts.slice(live / kLanes, starts.points.tiles);
    const Ends ends = programme_.fresh_ends(window.points);
    if (done() == 0) ends.best[0] = options_.penalty;  // The first segment is free.
    if (!archive_.empty()) {
      const std::size_t rival = live - options_.min_size;
      archive_.match(programme_.matcher(), ends, starts.points.point(rival),
                     starts.scores[rival] - tolerance_);
    }
    programme_.matcher().match(starts.slice(0, live / kLanes), ends);
    programme_.solve(window, ends, programme_.table().ceilings() + live, options_.penalty);
    return ends;
  }

  void record(const Ends& ends, std::size_t count) {
    const std::size_t first = done();
    done_ += count;
    for (std::size_t index = 0; index < count; ++index) {
      const auto start = static_cast<std::uint32_t>(ends.winners[index]);
      if (start != winners_.back().start)
        winners_.push_back({static_cast<std::uint32_t>(first + index), start});
    }
    for (std::size_t index = 0; index < count && !options_.prefix_scores.empty(); ++index) {
      options_.prefix_scores[first + index] = origin_ + ends.best[index];
    }
    if (options_.report) jobs::checkpoint(first == 0 ? count - 1 : count);
  }

  // Drops or archives the oldest of the `count` starts, and keeps the rest live.
  void retire(const Starts& starts, std::size_t count) {
    const std::size_t block = options_.block;
    std::size_t kept = dead_tiles(starts, count) * kLanes;
    for (; kept + block + std::max(block, options_.min_size) <= count; kept += block) {
      const double share = static_cast<double>(block) / static_cast<double>(count);
      archive_.add(starts.slice(kept / kLanes, (kept + block) / kLanes),
                   starts.points.point(kept + block), share * programme_.table().tolerance());
    }
    live_scores_.assign(starts.scores + kept, starts.scores + count);
    const double shift = live_scores_.front() == -kInfinity ? 0 : live_scores_.front();
    for (double& score : live_scores_) score -= shift;
    archive_.rebase(starts.points.point(kept), shift);
    origin_ += shift;
  }

  // Counts the leading tiles whose starts can never win again. A start that reaches a point with
  // less than that point's own score loses to it wherever both may end (the rule of PELT). The
  // point must therefore be min_size before every end still to come.
  std::size_t dead_tiles(const Starts& starts, std::size_t count) const {
    if (count <= options_.min_size) return 0;
    const std::size_t rival = count - options_.min_size;
    const Vector bar(starts.scores[rival] - tolerance_);
    std::size_t dead = 0;
    for (; dead < rival / kLanes; ++dead) {
      const Vector tail =
          log_likelihood(cost_, starts.points.tile(dead), starts.points.point(rival));
      if (xsimd::any(load(starts.scores, dead) + tail >= bar)) break;
    }
    return dead;
  }

  Optimum trace(double score) const {
    Optimum optimum;
    for (auto run = winners_.rbegin(); run->start > 0;) {
      const std::uint32_t end = run->start;
      optimum.changes.push_back(end);
      while (run->first_end > end) ++run;
    }
    std::ranges::reverse(optimum.changes);
    optimum.log_likelihood = score + options_.penalty * static_cast<double>(optimum.changes.size());
    return optimum;
  }

  std::size_t size_;
  Penalised options_;
  Cost<Model> cost_;
  Programme<Model> programme_;
  Archive<Model> archive_;
  std::size_t done_ = 0;
  std::deque<Winner> winners_{Winner{}};
  std::vector<double> live_scores_;
  double origin_ = 0;  // What has been subtracted from the scores.
  double tolerance_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
