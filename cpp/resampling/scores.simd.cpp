#include "resampling/scores.hpp"

#include <algorithm>

#include "simd/batch.hpp"

namespace randcore::resampling {
namespace {

using Doubles = simd::Batch<double>;

}  // namespace

template <simd::Target T>
void Scores<T>::contrast(Contrast contrast, GroupSizes sizes, const double* sums,
                         const double* ends, double* scores) {
  const double first_share = 1 / sizes.first;
  const double second_share = 1 / sizes.second;
  for (std::size_t lane = 0; lane < kTile; lane += Doubles::size) {
    const Doubles first_sum = ends[0] + Doubles::load_unaligned(sums + lane);
    const Doubles second_sum = ends[1] - first_sum;
    Doubles score = first_sum * first_share - second_sum * second_share;
    if (contrast != Contrast::kMean) {
      const Doubles squares = ends[2] + Doubles::load_unaligned(sums + kTile + lane);
      const Doubles first =
          (squares - first_sum * first_sum * first_share) * (1 / (sizes.first - 1));
      const Doubles second =
          (ends[3] - squares - second_sum * second_sum * second_share) * (1 / (sizes.second - 1));
      if (contrast == Contrast::kVariance) {
        score = first - second;
      } else {
        const Doubles error = first * first_share + second * second_share;
        score /= xsimd::sqrt(score * score + (sizes.first + sizes.second) * error);
      }
    }
    score.store_unaligned(scores + lane);
  }
}

template <simd::Target T>
double Scores<T>::dot(std::span<const double> x, const double* y) {
  constexpr std::size_t kLanes = Doubles::size;
  Doubles even(0.0);
  Doubles odd(0.0);
  std::size_t i = 0;
  for (; i + 2 * kLanes <= x.size(); i += 2 * kLanes) {
    even = xsimd::fma(Doubles::load_unaligned(&x[i]), Doubles::load_unaligned(y + i), even);
    odd = xsimd::fma(Doubles::load_unaligned(&x[i + kLanes]),
                     Doubles::load_unaligned(y + i + kLanes), odd);
  }
  double rest = 0;
  for (; i < x.size(); ++i) rest += x[i] * y[i];
  return xsimd::reduce_add(even + odd) + rest;
}

template <simd::Target T>
void Scores<T>::products(std::span<const double> x, const double* tile, double* scores) {
  Doubles sums[kTile / Doubles::size];
  std::ranges::fill(sums, Doubles(0.0));
  for (const double value : x) {
    for (Doubles& sum : sums) {
      sum = xsimd::fma(Doubles(value), Doubles::load_unaligned(tile), sum);
      tile += Doubles::size;
    }
  }
  for (std::size_t v = 0; v < std::size(sums); ++v) {
    sums[v].store_unaligned(scores + v * Doubles::size);
  }
}

template struct Scores<simd::kTarget>;

}  // namespace randcore::resampling
