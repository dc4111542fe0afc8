// Backward elimination: drops the weakest change, tests its neighbours again, and so on until all
// pass. It takes at most three tests for each change.
#pragma once

#include <algorithm>
#include <cstddef>
#include <queue>
#include <utility>
#include <vector>

#include "jobs/pacer.hpp"
#include "segmentation/windows.hpp"

namespace randcore::segmentation {

// A change at `middle`, between its neighbours, in a series of `size` values.
struct Step {
  double start;
  double middle;
  double end;
  double size;
};

// Returns what is left of `changes` in the series between `bounds`. One fails if margin(step) < 0.
template <class Margin>
Times eliminate(const Times& bounds, const Times& changes, const Margin& margin) {
  struct Link {
    double time;
    double size;  // 0 at a bound.
    std::size_t before = 0;
    std::size_t after = 0;
    double margin = 0;
  };
  std::vector<Link> links;
  links.reserve(bounds.size() + changes.size());
  auto change = changes.begin();
  for (auto bound = bounds.begin(); bound != bounds.end(); ++bound) {
    for (; change != changes.end() && *change < *bound; ++change)
      links.push_back({*change, *bound - bound[-1]});
    links.push_back({*bound, 0});
  }

  std::priority_queue<std::pair<double, std::size_t>> failing;
  jobs::Pacer pacer(256);
  const auto test = [&](std::size_t index) {
    Link& link = links[index];
    if (link.size == 0) return;
    link.margin =
        margin(Step{links[link.before].time, link.time, links[link.after].time, link.size});
    if (link.margin < 0) failing.emplace(-link.margin, index);
    pacer.passed(1);
  };
  for (std::size_t index = 0; index < links.size(); ++index) {
    links[index].before = index - 1;
    links[index].after = index + 1;
    test(index);
  }
  while (!failing.empty()) {
    const auto [shortfall, index] = failing.top();
    failing.pop();
    Link& link = links[index];
    if (link.size == 0 || shortfall != -link.margin)
      continue;  // It was dropped or tested again since.
    link.size = 0;
    links[link.before].after = link.after;
    links[link.after].before = link.before;
    test(link.before);
    test(link.after);
  }
  Times kept;
  for (const Link& link : links) {
    if (link.size > 0) kept.push_back(link.time);
  }
  return kept;
}

}  // namespace randcore::segmentation
