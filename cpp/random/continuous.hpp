// Uniform, normal, lognormal and exponential draws. Each takes one uniform a value and O(1) time,
// and gives the same values however a run of draws is cut into calls.
#pragma once

#include <span>

#include "random/engine.hpp"
#include "random/parameter.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct Continuous {
  // The top 24 bits of a word, as in NumPy: rounding a double could give 1.
  static void unit_floats(Engine& engine, std::span<float> out);

  // low + (high - low) U, or the double just below high where that sum rounds up to high.
  static void uniform(Engine& engine, Parameter& low, Parameter& high, std::span<double> out);

  // Box and Muller (1958): with R = sqrt(-2 ln U1), first R cos(2 pi U2), then R sin(2 pi U2).
  static void standard_normal(Engine& engine, std::span<double> out);

  // mean + scale Z, with the product rounded first; and its exponential.
  static void normal(Engine& engine, Parameter& mean, Parameter& scale, std::span<double> out);
  static void lognormal(Engine& engine, Parameter& mean, Parameter& scale, std::span<double> out);

  // Inversion: -scale ln U.
  static void exponential(Engine& engine, Parameter& scale, std::span<double> out);
};

}  // namespace randcore::random
