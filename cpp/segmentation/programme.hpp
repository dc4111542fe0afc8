// The dynamic programmes, over any cost: best(t) = max over s of score(s) + F(t - s).
//
// With a penalty, score(s) is best(s) less the penalty (optimal partitioning). With a number of
// changes, it is best(s) with one change fewer (segment neighbourhoods). Either way a stretch is
// solved by solving its first half, matching that half's starts with the second half's ends, and
// solving the second half. A pass typically takes O(n log n) evaluations of F.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "segmentation/matcher.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

template <class Model>
class Programme {
 public:
  Programme(const Model& model, std::size_t min_size)
      : values_(model.values), cost_(model), min_size_(min_size), matcher_(cost_, min_size) {}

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
      const std::size_t count = std::min(window_after(live), size + 1 - done);
      const Points points = load(live + count, [&](std::size_t index) { return first + index; });
      const Starts starts{points, scores_.reserve(points.tiles)};
      const Starts window = starts.slice(live / kLanes, points.tiles);
      const Ends ends = fresh_ends(window.points);
      std::ranges::copy(live_scores, starts.scores);
      if (done == 0) ends.best[0] = penalty;  // The first segment is free.

      matcher_.match(starts.slice(0, live / kLanes), ends);
      solve(window, ends, penalty);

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
    const Points points = load(count, [&](std::size_t index) -> std::size_t {
      if (places.empty() || index == 0) return index;
      return index + 1 == count ? values_.size() : places[index - 1];
    });
    const Starts starts{points, scores_.reserve(points.tiles)};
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
      solve(starts.slice(wanted, end), ends.slice(wanted, end), std::nullopt);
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
    std::vector<double> end(start);
    end[0] = static_cast<double>(size);
    for (const auto value : values_) cost_.add(value, end.data() + 1);
    const Point from{start.data()};
    const Point to{end.data()};
    const Vector whole = log_likelihood(cost_, from, to);
    double* const piece = scores_.reserve(tiles_for(kPiece + 1));
    for (std::size_t first = 0; first < size; first += kPiece) {
      const std::size_t count = std::min(kPiece, size - first);
      const Points points = load(count + 1, [&](std::size_t index) { return first + index; });
      for (std::size_t index = 0; index < points.tiles; ++index) {
        const Tile cut = points.tile(index);
        const Vector both = log_likelihood(cost_, from, cut) + log_likelihood(cost_, cut, to);
        (both - whole).store_aligned(piece + index * kLanes);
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
  static constexpr std::size_t kDirectTiles = Cost<Model>::kDirect / kLanes;

  // Each window passes over the live starts once, so it grows with them.
  static std::size_t window_after(std::size_t live) {
    return std::bit_floor(std::max<std::size_t>(live, 256));
  }

  template <class PositionOf>
  Points load(std::size_t count, PositionOf position_of) {
    const Points points = table_.fill(cost_, values_, count, position_of);
    matcher_.set_tolerance(table_.tolerance());
    return points;
  }

  Ends fresh_ends(const Points& points) {
    const Ends ends{points, best_.reserve(points.tiles), winners_.reserve(points.tiles)};
    for (std::size_t index = 0; index < points.tiles; ++index) {
      Vector(-kInfinity).store_aligned(ends.best + index * kLanes);
      Vector(0.0).store_aligned(ends.winners + index * kLanes);
      matcher_.count_work(1);
    }
    return ends;
  }

  // Offers each point of a stretch to the later ones. With a penalty, it also sets their scores.
  void solve(const Starts& starts, const Ends& ends, std::optional<double> penalty) {
    const std::size_t tiles = ends.points.tiles;
    if (tiles > kDirectTiles) {
      const std::size_t half = std::bit_floor(tiles - 1);
      solve(starts.slice(0, half), ends.slice(0, half), penalty);
      matcher_.match(starts.slice(0, half), ends.slice(half, tiles));
      solve(starts.slice(half, tiles), ends.slice(half, tiles), penalty);
      return;
    }
    for (std::size_t index = 0; index < tiles * kLanes; ++index) {
      if (penalty) starts.scores[index] = ends.best[index] - *penalty;
      matcher_.offer(starts.points.point(index), starts.scores[index],
                     ends.slice((index + 1) / kLanes, tiles));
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
          Vector::load_aligned(starts.scores + dead * kLanes) +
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
  PointTable table_;
  Buffer scores_;
  Buffer best_;
  Buffer winners_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
