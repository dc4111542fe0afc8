// Old starts that can still win, kept as scores alone, in blocks.
//
// A block that ends at b stores M, the largest score(s) + F(b - s) of its starts. None of them can
// then exceed M + F(p - b) + F(t - p) at an end t, for any p in between. Only blocks that this
// fails to rule out have their points made again. So a long stretch without a change takes 8 bytes
// a value, and the search stays in the cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "segmentation/matcher.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

template <class Model>
class Archive {
 public:
  explicit Archive(const Model& model) : cost_(model), table_(model) {}

  bool empty() const { return blocks_.empty(); }

  // How many starts the last match() had to look at.
  std::size_t opened() const { return opened_; }

  // Rounding error that the archived stretch has added to scores.
  double tolerance() const { return tolerance_; }

  // Takes in `starts`, which `next` follows.
  void add(const Starts& starts, Point next, double tolerance) {
    Block& block = blocks_.emplace_back();
    block.scores.assign(starts.scores, starts.scores + starts.points.tiles * kLanes);
    for (std::size_t k = 0; k < starts.points.coordinates; ++k) {
      block.first.push_back(starts.points.front().at(k));
      block.end.push_back((starts.points.back().at(k) + next.at(k)) / 2);
    }
    Vector highest(-kInfinity);
    for (std::size_t tile = 0; tile < starts.points.tiles; ++tile) {
      const Vector tail = log_likelihood(cost_, starts.points.tile(tile), Point{block.end.data()});
      highest = xsimd::max(highest, load(starts.scores, tile) + tail);
    }
    block.highest = xsimd::reduce_max(highest);
    tolerance_ += tolerance;
  }

  // From now on, sums count from `origin` and scores are lower by `shift`.
  void rebase(Point origin, double shift) {
    for (Block& block : blocks_) {
      block.shift += shift;
      for (std::size_t k = 1; k < block.first.size(); ++k) {
        block.first[k] -= origin.at(k);
        block.end[k] -= origin.at(k);
      }
    }
  }

  // Has the effect of offering every start to every end. `rival` is a later start, at least
  // min_size before the ends, and blocks that reach it with less than `bar` are dropped for good.
  void match(Matcher<Cost<Model>>& matcher, const Ends& ends, Point rival, double bar) {
    for (Block& block : blocks_) {
      const double tail = log_likelihood(cost_, Point{block.end.data()}, rival).get(0);
      block.reach = block.highest - block.shift + tail;
    }
    std::erase_if(blocks_, [&](const Block& block) { return block.reach < bar; });
    opened_ = 0;
    if (blocks_.empty()) {
      tolerance_ = 0;
      return;
    }

    const auto favourite = std::ranges::max_element(blocks_, {}, &Block::reach);
    open(matcher, {favourite, 1}, ends);
    favourite->reach = -kInfinity;
    const double lowest = matcher.lowest_bar_from(rival, ends);
    for (auto begin = blocks_.begin(); begin != blocks_.end();) {
      auto end = begin;
      while (end != blocks_.end() && end->reach > lowest && (end == begin || touch(end[-1], *end)))
        ++end;
      if (end != begin) open(matcher, {begin, end}, ends);
      begin = std::max(end, begin + 1);
    }
  }

 private:
  struct Block {
    std::vector<double> scores;
    std::vector<double> first;  // The point of its first start.
    std::vector<double> end;    // b, halfway from its last start to the next.
    double highest = 0;         // M.
    double shift = 0;           // What has yet to be taken off `scores` and `highest`.
    double reach = 0;           // M + F(p - b), for the latest rival p.
  };

  static bool touch(const Block& left, const Block& right) {
    return right.first[0] < left.end[0] + 1;
  }

  // Matches a run of neighbouring blocks as one, so that they share the passes over the ends.
  void open(Matcher<Cost<Model>>& matcher, std::span<const Block> run, const Ends& ends) {
    const std::size_t count = run.size() * run.front().scores.size();
    const Points points = table_.fill(Point{run.front().first.data()}, count);
    const Starts starts{points, reserve(scores_, points.tiles)};
    double* score = starts.scores;
    for (const Block& block : run) {
      for (const double stored : block.scores) *score++ = stored - block.shift;
    }
    matcher.match(starts, ends);
    opened_ += count;
  }

  Cost<Model> cost_;
  PointTable<Model> table_;
  Buffer scores_;
  std::vector<Block> blocks_;
  std::size_t opened_ = 0;
  double tolerance_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
