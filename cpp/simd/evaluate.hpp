// Applies a function of math.hpp to an array, so that tests can measure its error.
#pragma once

#include <span>
#include <string_view>

#include "simd/dispatch.hpp"

namespace randcore::simd {

template <Target>
struct Functions {
  // `name` is log, log1p, exp, cos or sin.
  static void evaluate(std::string_view name, std::span<const double> x, std::span<double> y);
};

}  // namespace randcore::simd
