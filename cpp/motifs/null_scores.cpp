#include "motifs/null_scores.hpp"

#include <algorithm>
#include <numeric>

#include "jobs/pacer.hpp"

namespace randcore::motifs {
namespace {

void unite(std::vector<double>& chances, std::span<const double> others) {
  if (chances.size() < others.size()) chances.resize(others.size());
  simd::dispatch<Comparer>([&](auto comparer) { comparer.unite(chances, others); });
}

// The chance of each distance, up to the largest that occurs.
std::vector<double> chances_of(const DistanceCounts& counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::vector<double> chances(counts.begin(), counts.end());
  while (chances.back() == 0) chances.pop_back();
  for (double& chance : chances) chance /= total;
  return chances;
}

}  // namespace

NullScores::NullScores(std::span<const DistanceCounts> counts,
                       std::span<const std::int16_t> medians, int lowest, std::size_t narrowest,
                       std::size_t widest)
    : at_ends_(medians.size() + 1), anywhere_(medians.size() + 1) {
  const std::size_t width = medians.size();
  std::vector<std::vector<double>> chances;
  for (const DistanceCounts& column : counts) chances.push_back(chances_of(column));

  // Element kDistances + d is the chance that a span's distances sum to at most d. Its score is the
  // sum of its medians less d, so no larger d than `reach` can lead to a score that is asked for.
  int reach = std::accumulate(medians.begin(), medians.end(), 0) - lowest;
  std::vector<double> below(2 * kDistances + reach + 1 + kSlack);
  std::vector<double> next(below.size());
  jobs::Pacer pacer(kDistances);
  for (std::size_t begin = 0; begin < width && reach >= 0; reach -= medians[begin++]) {
    const auto needed = static_cast<std::size_t>(reach) + 1;
    std::size_t uncertain = 0;  // From here on, the chance is 1.
    int largest = -lowest;      // The largest d for this span.
    std::fill_n(&below[kDistances], kDistances, 1.0);
    for (std::size_t end = begin + 1; end <= width; ++end) {
      const std::vector<double>& column = chances[end - 1];
      uncertain = std::min(uncertain + column.size() - 1, needed);
      largest += medians[end - 1];
      const auto scores = static_cast<std::size_t>(std::max(largest + 1, 0));
      const std::size_t length = end - begin;
      const auto fold_into = [&](auto comparer, Tail& tail) {
        tail.resize(std::max(tail.size(), scores));
        comparer.unite_reversed(tail, std::span(below).subspan(kDistances, scores));
      };
      simd::dispatch<Comparer>([&](auto comparer) {
        comparer.convolve(column, &below[kDistances], uncertain, &next[kDistances]);
        below.swap(next);
        const std::size_t read = std::max(uncertain + kDistances, scores);
        std::fill_n(&below[kDistances + uncertain], read - uncertain, 1.0);
        const bool at_end = begin == 0 || end == width;
        if (at_end) fold_into(comparer, at_ends_[length]);
        if (length == width || (length >= narrowest && length <= widest)) {
          fold_into(comparer, anywhere_[length]);
        }
      });
      pacer.passed(uncertain);
    }
  }
}

std::span<const double> NullScores::tail(std::size_t width) {
  // A target overhangs either end by every shorter length, and otherwise lies within the query; or
  // if it is the wider, it holds the whole query once more for each further column.
  const std::size_t query_width = at_ends_.size() - 1;
  while (folded_to_ + 1 < width) unite(folded_, at_ends_[std::min(++folded_to_, query_width)]);
  result_ = folded_;
  unite(result_, anywhere_[std::min(width, query_width)]);
  return result_;
}

}  // namespace randcore::motifs
