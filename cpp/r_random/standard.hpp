// R's standard normal and exponential, bit for bit, from an engine that makes R's uniforms.
// Like R, they use the system's logarithm and no fused multiply-add.
#pragma once

#include <span>

#include "random/mt19937.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct RVariates {
  // Inversion by Wichura's (1988) algorithm AS 241, at a level made from two uniforms.
  static void normal(Mt19937& engine, std::span<double> out);

  // Ahrens and Dieter's (1972) algorithm SA: 1.69 uniforms a value on average.
  static void exponential(Mt19937& engine, std::span<double> out);
};

}  // namespace randcore::random
