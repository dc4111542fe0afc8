// Which candidate changes stand out from the noise at their own length.
//
// The noise must be measured between the true changes, which are not known, and false ones hide the
// waves that made them. So the candidates are thinned by stages, and the noise is taken from the
// likeliest stage whose changes pass the test against the noise between themselves.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "segmentation/allan.hpp"
#include "segmentation/elimination.hpp"
#include "segmentation/noise.hpp"

namespace randcore::segmentation {
namespace {

// Windows of w values have about n / w places, so a change needs ln(n / w) and this much more.
constexpr double kLevel = 5.5;
// In choosing a stage, a change costs this for its place, and BIC's price for its segment's mean.
constexpr double kPlace = 3;
constexpr double kPassing = 0.75;  // The share of a stage's changes that must pass.
constexpr double kThinning = 1.5;  // The ratio of one stage's least gain to the last's.
constexpr double kDecisive = 20;   // A lead in log-likelihood that no later stage makes up.
// k values can reach a given mean in more ways than by each reaching it: about e^1.2 for each.
constexpr double kWays = 1.2;

double count(const Times& times) { return static_cast<double>(times.size()); }

// The evidence that the shorter segment of a step is no chance run from the tail of the noise.
// Spikes are measured against the moves, whose variance is `grain` times that of all the values.
double tail_evidence(const Track& track, const Step& step, const Contrast& whole, double grain) {
  const bool first = step.middle - step.start < step.end - step.middle;
  const double run = first ? step.middle - step.start : step.end - step.middle;
  const double height = first ? -whole.difference / std::sqrt(grain * run * whole.before)
                              : whole.difference / std::sqrt(grain * run * whole.after);
  // Half a value stands for those not seen, and falls off as Chebyshev's bound does.
  const double unseen = std::min(0.5, kOutlier * kOutlier / (2 * height * height));
  const double share =
      (count_beyond(track.spikes, height) + unseen) / static_cast<double>(track.values.size());
  return -run * std::log(share) - kWays * (run - 1);
}

class Tester {
 public:
  Tester(const Layout& layout, const Clock& clock, std::span<const Track> tracks,
         double sensitivity)
      : bounds_(clock.bounds()), tracks_(tracks), sensitivity_(sensitivity) {
    for (const Track& track : tracks) noises_.emplace_back(Windows(layout, clock, track));
  }

  // Returns the `candidates` that stand out from the noise between `changes`.
  Times passing(const Times& candidates, const Times& changes) {
    if (measured_ != changes) {
      for (AllanVariance& noise : noises_) noise.measure(changes);
      measured_ = changes;
    }
    return eliminate(bounds_, candidates, [&](const Step& step) { return margin(step); });
  }

  Times likeliest_stage(Times changes) {
    struct Stage {
      Times changes;
      double score;
    };
    const auto holds = [&](const Stage& stage) {
      return stage.changes.empty() ||
             count(passing(stage.changes, stage.changes)) >= kPassing * count(stage.changes);
    };
    double moves = 0;
    for (const AllanVariance& noise : noises_)
      moves = std::max(moves, static_cast<double>(noise.windows().moved().size()));
    std::vector<Stage> stages{{{}, log_likelihood({})}};
    for (double least = 8; !changes.empty();) {
      const double size = count(changes);
      if (3 * size <= moves) {  // Otherwise too little is left between them to measure.
        stages.push_back({changes, log_likelihood(changes) - size * price(moves / size)});
        // Once real changes start to go, the later stages are worse still.
        const auto best = std::ranges::max_element(stages, {}, &Stage::score);
        if (best != stages.begin() &&
            best->score > std::max(stages.front().score, stages.back().score) + kDecisive) {
          if (holds(*best)) return best->changes;
          stages.erase(best);
        }
      }
      while (count(changes) == size) {
        least *= kThinning;
        changes = eliminate(bounds_, changes, [&](const Step& step) { return gain(step) - least; });
      }
    }
    std::ranges::stable_sort(stages, std::greater(), &Stage::score);
    return std::ranges::find_if(stages, holds)->changes;
  }

  // A change whose neighbours were dropped may fit better elsewhere.
  void relocate(Times& changes, const Times& candidates) const {
    for (auto change = changes.begin(); change != changes.end(); ++change) {
      const auto bound = std::ranges::upper_bound(bounds_, *change);
      const double start = change == changes.begin() ? bound[-1] : std::max(bound[-1], change[-1]);
      const double end = change + 1 == changes.end() ? *bound : std::min(*bound, change[1]);
      if (std::ranges::lower_bound(candidates, end) - std::ranges::upper_bound(candidates, start) >
          1) {
        *change = noises_.front().windows().best_split(start, *change, end);
      }
    }
  }

  // A gentle trend shows at too few lengths for the Allan variance to tell it from a step. So a
  // series keeps its changes only if they beat a straight line, which is priced as one change.
  Times without_trends(const Times& changes) const {
    Times kept;
    for (auto first = changes.begin(); first != changes.end();) {
      const auto bound = std::ranges::upper_bound(bounds_, *first);
      const std::span<const double> own(first, std::lower_bound(first, changes.end(), *bound));
      const auto size = static_cast<double>(own.size());
      const double each = price((*bound - bound[-1]) / size);
      const auto beats_line = [&](const AllanVariance& noise) {
        const Gains gains = noise.windows().gains(bound[-1], own, *bound);
        return std::max(gains.steps + each, gains.both) - size * each >= gains.line;
      };
      if (std::ranges::any_of(noises_, beats_line)) kept.insert(kept.end(), own.begin(), own.end());
      first += std::ssize(own);
    }
    return kept;
  }

  double inflation() const { return noises_.front().inflation(); }

 private:
  // Of each change, if there is one to every `length` values.
  double price(double length) const { return (kPlace + std::log(length) / 2) / sensitivity_; }

  double log_likelihood(const Times& changes) const {
    double total = 0;
    for (const AllanVariance& noise : noises_) total += noise.log_likelihood(changes);
    return total;
  }

  // In independent noise, and in the track that shows the step best.
  double gain(const Step& step) const {
    double best = 0;
    for (const AllanVariance& noise : noises_) {
      best =
          std::max(best, noise.windows().contrast(step.start, step.middle, step.end).square() / 2);
    }
    return std::min(best, std::numeric_limits<double>::max());
  }

  // By how much the evidence for a change passes its threshold, in the track and with the windows
  // that show it best. The windows run from the two whole segments down to a quarter of the
  // shorter.
  double margin(const Step& step) const {
    const auto [start, middle, end, size] = step;
    const double shorter = std::min(middle - start, end - middle);
    const double places = size * static_cast<double>(noises_.size());
    const auto excess = [&](double evidence, double window) {
      return sensitivity_ * evidence - kLevel - std::log(places / window);
    };
    double best = -std::numeric_limits<double>::infinity();
    for (std::size_t index = 0; index < noises_.size(); ++index) {
      const AllanVariance& noise = noises_[index];
      const Contrast whole = noise.windows().contrast(start, middle, end);
      const double most = excess(
          std::min(whole.square() / 2, tail_evidence(tracks_[index], step, whole, noise.grain(1))),
          shorter);
      for (auto reach = static_cast<std::int64_t>(end - start - shorter);
           reach > 0 && 4 * static_cast<double>(reach) >= shorter && best < most; reach /= 2) {
        const double before = std::min(static_cast<double>(reach), middle - start);
        const double after = std::min(static_cast<double>(reach), end - middle);
        const double evidence = noise.evidence(middle - before, middle, middle + after);
        best = std::max(best, std::min(most, excess(evidence, std::min(before, after))));
        if (best >= 0) return best;
      }
    }
    return best;
  }

  Times bounds_;
  std::span<const Track> tracks_;
  double sensitivity_;
  std::vector<AllanVariance> noises_;
  std::optional<Times> measured_;  // The changes between which the noise was last measured.
};

}  // namespace

std::vector<std::int64_t> clean_steps(const Layout& layout, std::span<const double> values) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  std::vector<std::int64_t> steps;
  double shortest = kEndless;
  for (std::size_t series = 0; series + 1 < layout.offsets.size(); ++series) {
    const auto begin = static_cast<std::size_t>(layout.offsets[series]);
    const auto end = static_cast<std::size_t>(layout.offsets[series + 1]);
    double run = kEndless;  // The first may have begun long before.
    for (std::size_t row = begin, level = begin; row < end; run += layout.size(row++)) {
      if (!moves(values[level], values[row])) continue;
      // One value that leaves the level is a spike, also at either end.
      if (layout.size(row) == 1 && (row + 1 == end || !moves(values[level], values[row + 1])))
        continue;
      level = row;
      if (row == begin + 1 && layout.size(begin) == 1) continue;
      steps.push_back(static_cast<std::int64_t>(row));
      shortest = std::min(shortest, std::exchange(run, 0));
      // Among a few steps, only one or two values could be noise.
      if (shortest <= 2 || (steps.size() > kLongestSpike && shortest <= kLongestSpike)) return {};
    }
  }
  return steps;
}

Tested test_changes(const Layout& layout, std::span<const Track> tracks,
                    std::span<const std::int64_t> candidates, double sensitivity, bool relocate) {
  const Clock clock(layout);
  Tester tester(layout, clock, tracks, sensitivity);
  Times times;
  for (const std::int64_t row : candidates) times.push_back(clock.time(row));
  Times changes = tester.passing(times, tester.likeliest_stage(times));
  if (relocate) tester.relocate(changes, times);
  changes = tester.without_trends(changes);
  Tested tested{.changes = {}, .inflation = tester.inflation()};
  for (const double time : changes) tested.changes.push_back(clock.locate(time).first);
  return tested;
}

}  // namespace randcore::segmentation
