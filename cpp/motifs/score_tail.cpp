#include "motifs/score_tail.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "jobs/checkpoint.hpp"

namespace randcore::motifs {
namespace {

constexpr std::size_t kFirstBound = 1024;

// A chance that equals the threshold must pass, whichever way its sum was rounded.
constexpr double kTolerance = 1e-9;

std::size_t worst(std::span<const std::int32_t> column) {
  return static_cast<std::size_t>(*std::max_element(column.begin(), column.end()));
}

// The chance of each total penalty that is possible and below `bound`.
std::vector<double> convolve(const Penalties& penalties, std::span<const double> background,
                             std::size_t bound) {
  std::size_t margin = 0;  // Zeros before the chances, for the shifts to reach into.
  for (std::size_t index = 0; index < penalties.width(); ++index) {
    margin = std::max(margin, std::min(worst(penalties.column(index)), bound));
  }
  std::vector<double> chances(margin + bound + kTailSlack);
  std::vector<double> next(chances.size());
  chances[margin] = 1;
  std::size_t count = 1;
  for (std::size_t index = 0; index < penalties.width(); ++index) {
    const auto column = penalties.column(index);
    count = std::min(count + worst(column), bound);
    simd::dispatch<ColumnAdder>([&](auto adder) {
      adder.add(&chances[margin], column, background, std::span(next).subspan(margin, count));
    });
    chances.swap(next);
    jobs::checkpoint();
  }
  const auto result = std::span(chances).subspan(margin, count);
  return {result.begin(), result.end()};
}

}  // namespace

std::vector<double> score_tail(const Penalties& penalties, std::span<const double> background,
                               double p_value, std::size_t granted) {
  for (std::size_t bound = std::max(kFirstBound, granted);; bound *= 2) {
    std::vector<double> tail = convolve(penalties, background, bound);
    std::partial_sum(tail.begin(), tail.end(), tail.begin());
    if (granted > 0) p_value = std::max(p_value, tail[std::min(granted, tail.size()) - 1]);
    const double threshold = p_value * (1 + kTolerance);
    if (tail.back() > threshold || tail.size() < bound) {
      tail.erase(std::upper_bound(tail.begin(), tail.end(), threshold), tail.end());
      for (double& chance : tail) chance = std::min(chance, 1.0);
      return tail;
    }
  }
}

}  // namespace randcore::motifs
