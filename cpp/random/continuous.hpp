// Uniform, normal and exponential draws. Each takes one uniform a value and O(1) time, and gives
// the same values however a run of draws is cut into calls.
#pragma once

#include <span>

#include "random/engine.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct Continuous {
  // The top 24 bits of a word, as in NumPy: rounding a double could give 1.
  static void unit_floats(Engine& engine, std::span<float> out);

  // low + (high - low) U, or the double just below high where that sum rounds up to high.
  static void uniform(Engine& engine, double low, double high, std::span<double> out);
  static void uniform_each(Engine& engine, std::span<const double> low,
                           std::span<const double> high, std::span<double> out);

  // Box and Muller (1958): with R = sqrt(-2 ln U1), first R cos(2 pi U2), then R sin(2 pi U2).
  // Each is multiplied by `scale`, rounded, and added to `location`.
  static void normal(Engine& engine, double location, double scale, std::span<double> out);

  // Inversion: -scale ln U.
  static void exponential(Engine& engine, double scale, std::span<double> out);
};

}  // namespace randcore::random
