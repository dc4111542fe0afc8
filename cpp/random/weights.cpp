#include "random/weights.hpp"

#include <algorithm>
#include <cmath>

namespace randcore::random {
namespace {

// A power of two that brings the largest weight near 1, so that scaling by it is exact.
double scale_for(std::span<const double> weights) {
  return std::ldexp(1.0, std::clamp(-std::ilogb(extent(weights).greatest), -1000, 1000));
}

}  // namespace

Extent extent(std::span<const double> values) {
  return simd::dispatch<Weights>([&](auto kernel) { return kernel.extent(values); });
}

std::vector<double> probabilities(std::span<const double> weights) {
  const double scale = scale_for(weights);
  CompensatedSum sum;
  for (const double weight : weights) sum.add(weight * scale);
  const double total = sum.high + sum.low;
  std::vector<double> shares(weights.begin(), weights.end());
  for (double& share : shares) share = share * scale / total;
  return shares;
}

std::vector<double> cumulative_probabilities(std::span<const double> weights) {
  std::vector<double> shares(weights.size());
  simd::dispatch<Weights>(
      [&](auto kernel) { kernel.accumulate(weights, scale_for(weights), shares); });
  return shares;
}

}  // namespace randcore::random
