// One pass over the observations of a generalised linear model: the log-likelihood, its gradient
// and its information matrix. Takes O(n p^2) time, in blocks that stay in the cache.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::likelihood {

// Every array of observations is filled up to a multiple of this, at a weight of 0.
constexpr std::size_t kGlmPadding = 8;

// An observation whose expected value is this close to its own, at an end of the range, is left
// out. Coefficients that run off to infinity then lose their information, and stop.
constexpr double kSeparated = 1e-9;

struct GlmData {
  std::size_t size = 0;            // with the padding
  std::size_t columns = 0;         // those that are fitted
  std::span<const double> design;  // column by column
  std::vector<double> y;
  std::vector<double> weights;
  std::vector<double> offsets;
  std::vector<double> trials;
};

struct GlmSums {
  double value = 0;    // minus half the deviance, but for kDispersion the log-likelihood
  double counted = 0;  // the weight of the observations that are not separated
  double first = 0;    // derivatives in the dispersion, for kDispersion
  double second = 0;
  std::vector<double> gradient;     // for kDispersion, its derivative in the dispersion
  std::vector<double> information;  // the lower triangle of a square; untouched by kDispersion
  bool information_known = false;   // tells a pass to leave it as it is
};

// kStart gives the least-squares problem whose solution is a first guess.
enum class GlmStage { kStart, kCoefficients, kDispersion };

struct GlmFamily {
  std::string_view name;
  bool linear;
  void (*pass)(const GlmData& data, std::span<const double> coefficients, double dispersion,
               GlmStage stage, GlmSums& sums);
};

template <simd::Target>
struct GlmPasses {
  // One of those in responses.hpp.
  static GlmFamily family(std::string_view name);
};

}  // namespace randcore::likelihood
