#include "motifs/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "simd/batch.hpp"

namespace randcore::motifs {
namespace {

// Columns to measure at a time, so that their distances are counted from the first-level cache.
constexpr std::size_t kBlock = 1024;

float square(float x) { return x * x; }

std::int16_t to_steps(float squared) {
  return static_cast<std::int16_t>(std::sqrt(squared) + 0.5F);  // NOLINT(*-incorrect-roundings)
}

void measure_any(std::span<const float> column, const float* planes, std::size_t stride,
                 std::size_t count, std::int16_t* distances) {
  std::array<float, kBlock> sums{};
  for (std::size_t letter = 0; letter < column.size(); ++letter) {
    const float* plane = planes + letter * stride;
    for (std::size_t i = 0; i < count; ++i) sums[i] += square(plane[i] - column[letter]);
  }
  for (std::size_t i = 0; i < count; ++i) distances[i] = to_steps(sums[i]);
}

// The complement of a column has the same first coordinate, and the negatives of the other two.
void measure_bases(std::span<const float> column, const float* planes, std::size_t stride,
                   std::size_t count, std::int16_t* plus, std::int16_t* minus) {
  const float x = column[0];
  const float y = column[1];
  const float z = column[2];
  const float* ys = planes + stride;
  const float* zs = ys + stride;
  for (std::size_t i = 0; i < count; ++i) {
    const float shared = square(planes[i] - x);
    plus[i] = to_steps(shared + square(ys[i] - y) + square(zs[i] - z));
    minus[i] = to_steps(shared + square(ys[i] + y) + square(zs[i] + z));
  }
}

}  // namespace

template <simd::Target target>
DistanceCounts Comparer<target>::measure(std::span<const float> column,
                                         std::span<const float> planes,
                                         std::span<std::int16_t> distances,
                                         std::span<std::int16_t> complement) {
  const std::size_t columns = distances.size();
  DistanceCounts counts{};
  if (complement.empty()) {
    for (std::size_t first = 0; first < columns; first += kBlock) {
      const auto block = distances.subspan(first, std::min(kBlock, columns - first));
      measure_any(column, &planes[first], columns, block.size(), block.data());
      for (const std::int16_t distance : block) ++counts[distance];
    }
    return counts;
  }
  // Counting the two strands' distances as a pair halves the increments, which cost the most.
  std::array<std::uint32_t, kDistances * kDistances> pair_counts{};
  std::array<std::uint16_t, kBlock> pairs;
  for (std::size_t first = 0; first < columns; first += kBlock) {
    const std::size_t count = std::min(kBlock, columns - first);
    std::int16_t* plus = &distances[first];
    std::int16_t* minus = &complement[first];
    measure_bases(column, &planes[first], columns, count, plus, minus);
    for (std::size_t i = 0; i < count; ++i) {
      pairs[i] = static_cast<std::uint16_t>(plus[i] * kDistances + minus[i]);
    }
    std::size_t i = 0;
    for (; i + 16 <= count; i += 16) {
      for (std::size_t k = 0; k < 16; ++k) ++pair_counts[pairs[i + k]];
    }
    for (; i < count; ++i) ++pair_counts[pairs[i]];
  }
  DistanceCounts by_minus{};
  for (std::size_t plus = 0; plus < kDistances; ++plus) {
    for (std::size_t minus = 0; minus < kDistances; ++minus) {
      counts[plus] += pair_counts[plus * kDistances + minus];
      by_minus[minus] += pair_counts[plus * kDistances + minus];
    }
  }
  for (std::size_t distance = 0; distance < kDistances; ++distance) {
    counts[distance] += by_minus[distance];
  }
  return counts;
}

template <simd::Target target>
void Comparer<target>::align(const TargetGroup& group, std::span<const std::int16_t* const> rows,
                             std::span<const std::int16_t> medians, std::int16_t label,
                             std::int16_t* scores, std::int16_t* alignments) {
  using Shorts = simd::Batch<std::int16_t>;
  const auto query_width = std::ssize(rows);
  const auto width = static_cast<std::ptrdiff_t>(group.width);
  std::array<std::int16_t, kMaxComparedWidth + 1> totals;
  totals[0] = 0;
  for (std::ptrdiff_t i = 0; i < query_width; ++i) {
    totals[i + 1] = static_cast<std::int16_t>(totals[i] + medians[i]);
  }
  for (std::size_t lane = 0; lane < group.count; lane += Shorts::size) {
    Shorts best = Shorts::load_unaligned(scores + lane);
    Shorts chosen = Shorts::load_unaligned(alignments + lane);
    for (std::ptrdiff_t offset = 1 - query_width; offset < width; ++offset) {
      const std::ptrdiff_t begin = std::max<std::ptrdiff_t>(0, -offset);
      const std::ptrdiff_t end = std::min(query_width, width - offset);
      Shorts score(static_cast<std::int16_t>(totals[end] - totals[begin]));
      std::size_t at = group.first_column + (begin + offset) * group.count + lane;
      for (std::ptrdiff_t i = begin; i < end; ++i, at += group.count) {
        score -= Shorts::load_unaligned(rows[i] + at);
      }
      chosen =
          xsimd::select(score > best, Shorts(static_cast<std::int16_t>(label + offset)), chosen);
      best = xsimd::max(best, score);
    }
    best.store_unaligned(scores + lane);
    chosen.store_unaligned(alignments + lane);
  }
}

template <simd::Target target>
void Comparer<target>::convolve(std::span<const double> weights, const double* values,
                                std::size_t count, double* result) {
  using Doubles = simd::Batch<double>;
  constexpr std::size_t kLanes = Doubles::size;
  constexpr std::size_t kSums = 8;
  // Weights that lie a vector apart share their loads, which straddle cache lines and cost the
  // most.
  constexpr std::size_t kTaps = 4;
  static_assert(kSums * kLanes <= kSlack && kDistances % (kTaps * kLanes) == 0);
  std::array<double, kDistances> padded{};
  std::copy(weights.begin(), weights.end(), padded.begin());
  for (std::size_t first = 0; first < count; first += kSums * kLanes) {
    std::array<Doubles, kSums> sums;
    sums.fill(Doubles(0.0));
    for (std::size_t base = 0; base < weights.size(); base += kTaps * kLanes) {
      for (std::size_t k = base; k < base + kLanes; ++k) {
        const double* from = values + first - k - (kTaps - 1) * kLanes;
        std::array<Doubles, kSums + kTaps - 1> loaded;
        for (std::size_t v = 0; v < loaded.size(); ++v) {
          loaded[v] = Doubles::load_unaligned(from + v * kLanes);
        }
        for (std::size_t tap = 0; tap < kTaps; ++tap) {
          const Doubles weight(padded[k + tap * kLanes]);
          for (std::size_t u = 0; u < kSums; ++u) {
            sums[u] = xsimd::fma(weight, loaded[u + kTaps - 1 - tap], sums[u]);
          }
        }
      }
    }
    for (std::size_t u = 0; u < kSums; ++u) sums[u].store_unaligned(result + first + u * kLanes);
  }
}

template <simd::Target target>
void Comparer<target>::unite_reversed(std::span<double> chances, std::span<const double> others) {
  const std::size_t count = others.size();
  for (std::size_t i = 0; i < count; ++i) chances[i] += others[count - 1 - i] * (1 - chances[i]);
}

template <simd::Target target>
void Comparer<target>::unite(std::span<double> chances, std::span<const double> others) {
  for (std::size_t i = 0; i < others.size(); ++i) chances[i] += others[i] * (1 - chances[i]);
}

template struct Comparer<simd::kTarget>;

}  // namespace randcore::motifs
