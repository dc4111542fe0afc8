#include "segmentation/windows.hpp"

#include <numeric>

#include "jobs/checkpoint.hpp"

namespace randcore::segmentation {
namespace {

// Weighted sums for the regression of values on time.
struct Regression {
  double weight = 0;
  double time = 0;
  double value = 0;
  double square = 0;   // Of times.
  double product = 0;  // Of times and values.
};

}  // namespace

Clock::Clock(const Layout& layout) {
  if (!layout.repeats.empty()) times_.push_back(0);
  for (const std::int64_t size : layout.repeats)
    times_.push_back(times_.back() + static_cast<double>(size));
  for (const std::int64_t offset : layout.offsets) bounds_.push_back(time(offset));
  if (times_.empty()) return;
  const auto total = static_cast<std::int64_t>(times_.back());
  while ((total >> shift_) > std::ssize(times_)) ++shift_;
  buckets_.resize((total >> shift_) + 2);
  for (const double start : times_) ++buckets_[(static_cast<std::int64_t>(start) >> shift_) + 1];
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
}

Windows::Windows(const Layout& layout, const Clock& clock, const Track& track) : clock_(&clock) {
  // A larger jump would only swamp the rounding of the sums after it.
  constexpr double kRoughest = 1e4;
  const auto values = track.values;
  sums_.reserve(values.size() + 1);
  moved_.resize(values.size());
  std::size_t count = 0;
  double previous = 0;  // The precision of a value in the row before.
  Sums sums{};
  sums_.push_back(sums);
  for (std::size_t series = 0; series + 1 < layout.offsets.size(); ++series) {
    const auto begin = static_cast<std::size_t>(layout.offsets[series]);
    const auto end = static_cast<std::size_t>(layout.offsets[series + 1]);
    for (std::size_t row = begin; row < end; ++row) {
      const double before = values[row > begin ? row - 1 : row];
      const double step = values[row] - before;
      const double precision = track.precisions[row];
      const double each = layout.repeats.empty() ? precision : precision / layout.size(row);
      sums.weight += precision;
      sums.value += precision * (values[row] - values[begin]);
      sums.roughness += std::min(step * step / 2 * std::min(each, previous), kRoughest);
      previous = each;
      sums_.push_back(sums);
      moved_[count] = static_cast<std::uint32_t>(row);
      count += moves(before, values[row]) ? 1 : 0;
      if (row % (1U << 20U) == 0) jobs::checkpoint();
    }
  }
  moved_.resize(count);
}

Contrast Windows::residual_contrast(double start, double middle, double end,
                                    std::span<const double> edges) const {
  auto edge = edges.begin() + 1;
  const auto residuals = [&](double time) {
    if (*edge < time) edge = std::lower_bound(edge, edges.end(), time);
    const Sums first = sums_at(edge[-1]);
    const Sums last = sums_at(*edge);
    Sums sums = sums_at(time);
    const double weight = last.weight - first.weight;
    const double share = weight > 0 ? (sums.weight - first.weight) / weight : 0;
    sums.value = (sums.value - first.value) - share * (last.value - first.value);
    return sums;
  };
  const Sums first = residuals(start);
  const Sums second = residuals(middle);
  return between(first, second, residuals(end));
}

double Windows::roughness(double start, double end) const {
  constexpr double kPrior = 2;  // The local variance counts as this many differences.
  const double sum = sums_[clock_->locate(end - 1).first + 1].roughness -
                     sums_[clock_->locate(start).first + 1].roughness;
  return std::max((sum + kPrior) / (end - start - 1 + kPrior), 1.0);
}

Gains Windows::gains(double start, std::span<const double> changes, double end) const {
  std::int64_t row = clock_->locate(start).first;
  // For speed, the line is fitted to the means of a few hundred pieces.
  const std::int64_t stride = 1 + (clock_->locate(end).first - row) / 512;
  const Sums first = sums_[row];
  const Sums last = sums_at(end);
  const double mean = (last.value - first.value) / (last.weight - first.weight);
  Regression all;
  double steps = 0;
  double square = 0;  // This and `product` are about the segments' own means.
  double product = 0;
  for (std::size_t index = 0; index <= changes.size(); ++index) {
    Regression part;
    const std::int64_t stop = clock_->locate(index < changes.size() ? changes[index] : end).first;
    while (row < stop) {
      const std::int64_t from = std::exchange(row, std::min(row + stride, stop));
      const double weight = sums_[row].weight - sums_[from].weight;
      const double value = sums_[row].value - sums_[from].value - mean * weight;
      const double time = (clock_->time(from) + clock_->time(row)) / 2 - start;
      part.weight += weight;
      part.time += weight * time;
      part.value += value;
      part.square += weight * time * time;
      part.product += value * time;
    }
    if (part.weight <= 0) continue;
    steps += part.value * part.value / part.weight;
    square += part.square - part.time / part.weight * part.time;
    product += part.product - part.time / part.weight * part.value;
    all.weight += part.weight;
    all.time += part.time;
    all.square += part.square;
    all.product += part.product;
  }
  const auto slope = [](double covariance, double spread) {
    return spread > 0 ? covariance * covariance / spread : 0;
  };
  return {.steps = steps / 2,
          .line = slope(all.product, all.square - all.time / all.weight * all.time) / 2,
          .both = (steps + slope(product, square)) / 2};
}

double Windows::best_split(double start, double middle, double end) const {
  const std::int64_t begin = clock_->locate(start).first;
  const std::int64_t last = clock_->locate(end).first;
  const Sums first = sums_[begin];
  const double weight = sums_[last].weight - first.weight;
  const double mean = (sums_[last].value - first.value) / weight;
  double best = contrast(start, middle, end).square() * (1 + 1e-9);
  const double reach = std::min(middle - start, end - middle) / 2;
  const std::int64_t highest = std::min(clock_->locate(middle + reach).first, last - 1);
  for (std::int64_t row = clock_->locate(middle - reach).first + 1; row <= highest; ++row) {
    const double before = sums_[row].weight - first.weight;
    const double excess = sums_[row].value - first.value - mean * before;
    const double spread = before * (1 - before / weight);
    if (excess * excess <= best * spread || !(spread > 0)) continue;
    best = excess * excess / spread;
    middle = clock_->time(row);
  }
  return middle;
}

}  // namespace randcore::segmentation
