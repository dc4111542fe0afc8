#include "segmentation/allan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "segmentation/waves.hpp"

namespace randcore::segmentation {
namespace {

constexpr double kMostPairs = 512;  // Sampled at one length.
// Pairs that overlap by three quarters are worth this many times as much as those that do not.
constexpr double kOverlap = 4.0 / 3;
// The model of waves is only roughly true. Beside the pairs measured at a length, it counts for
// this many.
constexpr double kPriorPairs = 2;
// What the waves' two parameters must add to the log-likelihood. To compete with changes it is a
// little more than AIC asks. To test a change it is less, since waves too weak to prove in a short
// series still make false steps.
constexpr double kPriceToCompete = 2.5;
constexpr double kPriceToTest = 1;
// The degrees of freedom that the other lengths lend to the variance at one.
constexpr double kLentFreedom = 25;

// Huber's estimate of a variance, so that steps which have not been found do little harm.
double robust_mean(std::span<const double> squares) {
  constexpr double kLimit = 3 * 3;
  if (squares.empty()) return 0;
  double mean = 1e300;
  for (int round = 0; round < 30; ++round) {
    const double limit = kLimit * mean;
    const double sum =
        std::transform_reduce(squares.begin(), squares.end(), 0.0, std::plus(),
                              [=](double square) { return std::min(square, limit); });
    const double previous = std::exchange(mean, sum / static_cast<double>(squares.size()));
    if (mean >= 0.97 * previous) break;
  }
  return mean;
}

// Calls visit(begin, end) for each run of the increasing `middles` within `reach` of a change.
template <class Visit>
void near_changes(const Times& middles, const Times& changes, double reach, const Visit& visit) {
  auto first = middles.begin();
  for (const double change : changes) {
    if (first == middles.end()) return;
    if (*first >= change + reach) continue;
    first = std::upper_bound(first, middles.end(), change - reach);
    const auto begin = first - middles.begin();
    while (first != middles.end() && *first < change + reach) ++first;
    visit(begin, first - middles.begin());
  }
}

}  // namespace

AllanVariance::AllanVariance(Windows windows) : windows_(std::move(windows)) {
  const Times& bounds = windows_.clock().bounds();
  double longest = 1;
  for (std::size_t index = 1; index < bounds.size(); ++index)
    longest = std::max(longest, bounds[index] - bounds[index - 1]);
  scales_.resize(std::bit_width(static_cast<std::uint64_t>(longest)));
  // Large steps raise the squares too, but not the mean wait for a move.
  const double wait = bounds.back() / std::max(static_cast<double>(windows_.moved().size()), 1.0);
  double length = 1;
  for (Scale& scale : scales_) {
    scale.length = length;
    sample(scale);
    if (length == 1) grain_ = std::max(std::min(robust_mean(scale.squares), wait) - 1, 0.0);
    const double factor = 1 / grain(length);
    for (double& square : scale.squares) square *= factor;
    scale.total = std::reduce(scale.squares.begin(), scale.squares.end());
    length *= 2;
  }
}

void AllanVariance::sample(Scale& scale) const {
  const auto moved = windows_.moved();
  const Clock& clock = windows_.clock();
  const double length = scale.length;
  const double stride = std::max(static_cast<double>(moved.size()) / kMostPairs, 1.0);
  const auto count = std::min(moved.size(), static_cast<std::size_t>(kMostPairs));
  scale.middles.reserve(count);
  scale.squares.reserve(count);
  auto bound = clock.bounds().begin();
  double last = -2 * length;
  for (std::size_t index = 0; index < count; ++index) {
    const double middle =
        clock.time(moved[static_cast<std::int64_t>(static_cast<double>(index) * stride)]);
    if (middle < last + length / 2) continue;
    while (bound[1] <= middle) ++bound;
    if (middle - length < bound[0] || middle + length > bound[1]) continue;
    scale.middles.push_back(middle);
    scale.squares.push_back(windows_.contrast(middle - length, middle, middle + length).square());
    scale.disjoint += std::min((middle - last) * (0.5 / length), stride / kOverlap);
    last = middle;
  }
}

void AllanVariance::measure(const Times& changes) {
  std::vector<double> clear;
  std::vector<MeanSquare> measured;
  for (Scale& scale : scales_) {
    clear.clear();
    auto from = scale.squares.begin();
    near_changes(scale.middles, changes, scale.length, [&](auto begin, auto end) {
      clear.insert(clear.end(), from, scale.squares.begin() + begin);
      from = scale.squares.begin() + end;
    });
    clear.insert(clear.end(), from, scale.squares.end());
    const auto sampled = static_cast<double>(scale.middles.size());
    scale.count = clear.empty() ? 0
                                : static_cast<double>(clear.size()) *
                                      std::min(kOverlap * scale.disjoint / sampled, 1.0);
    measured.push_back({robust_mean(clear), scale.count});
  }
  const Waves waves = fit_waves(measured, kPriceToTest);
  double cumulative = 0;
  for (std::size_t index = 0; index < scales_.size(); ++index) {
    Scale& scale = scales_[index];
    const double sum = scale.count * measured[index].value + kPriorPairs * waves.variances[index];
    scale.inflation = std::max(sum / (scale.count + kPriorPairs), 1.0);
    scale.cumulative = cumulative;
    cumulative += scale.inflation / (2 * scale.length);
  }
}

double AllanVariance::inflation() const {
  double factor = 1;
  for (const Scale& scale : scales_)
    factor = scale.count >= kLentFreedom ? scale.inflation : factor;
  return factor;
}

double AllanVariance::evidence(double start, double middle, double end) const {
  struct Window {
    double length;
    double inflation;
    double cumulative;
    double freedom;
  };
  const auto window = [&](double length) -> Window {
    const std::size_t index = std::bit_width(static_cast<std::uint64_t>(length)) - 1;
    const Scale& scale = scales_[index];
    const Scale& next = scales_[std::min(index + 1, scales_.size() - 1)];
    return {length, std::lerp(scale.inflation, next.inflation, length / scale.length - 1),
            scale.cumulative + scale.inflation * (1 / scale.length - 1 / length),
            scale.count + kLentFreedom};
  };
  Contrast pair = windows_.contrast(start, middle, end);
  pair.before *= windows_.roughness(start, middle);
  pair.after *= windows_.roughness(middle, end);
  if (middle - start > end - middle) std::swap(pair.before, pair.after);
  const Window brief = window(std::min(middle - start, end - middle));
  const Window wide = window(std::max(middle - start, end - middle));
  // The shorter window's mean also varies about the longer one's at every length between them.
  pair.before *= brief.length * (wide.cumulative - brief.cumulative + wide.inflation / wide.length);
  pair.after *= wide.inflation;
  return brief.freedom / 2 *
         std::log1p(pair.square() / grain(brief.length) / brief.freedom);  // Student's t.
}

double AllanVariance::log_likelihood(const Times& changes) const {
  Times edges;
  std::ranges::merge(changes, windows_.clock().bounds(), std::back_inserter(edges));
  std::vector<MeanSquare> measured;
  for (const Scale& scale : scales_) {
    double total = 0;
    auto from = scale.squares.begin();
    auto edge = edges.begin();
    near_changes(scale.middles, changes, scale.length, [&](auto begin, auto end) {
      total += std::reduce(from, scale.squares.begin() + begin);
      from = scale.squares.begin() + end;
      for (auto index = begin; index < end; ++index) {
        const double middle = scale.middles[index];
        while (edge[1] <= middle - scale.length) ++edge;
        const Contrast left = windows_.residual_contrast(
            middle - scale.length, middle, middle + scale.length, {edge, edges.end()});
        total += left.square() / grain(scale.length);
      }
    });
    // A step in read depth is a ramp, which a step fits at long lengths only. So none can lose.
    total = std::min(total + std::reduce(from, scale.squares.end()), scale.total);
    // Windows much shorter than the wait for a move all see the same one, and tell nothing new.
    measured.push_back({total / std::max(static_cast<double>(scale.middles.size()), 1.0),
                        scale.disjoint / grain(scale.length)});
  }
  return fit_waves(measured, kPriceToCompete).log_likelihood;
}

}  // namespace randcore::segmentation
