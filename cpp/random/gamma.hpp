// The gamma distribution and those made from it, exact for any shapes, in O(1) time a draw.
//
// Marsaglia and Tsang (2000): with d = shape - 1/3 and a normal Z, d (1 + Z / sqrt(9 d))^3 is
// accepted in at least 95% of attempts. A shape below 1 is drawn as shape + 1, and the value is
// multiplied by U^(1 / shape).
#pragma once

#include <span>

#include "random/engine.hpp"
#include "random/parameter.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct Gamma {
  static void gamma(Engine& engine, Parameter& shape, Parameter& scale, std::span<double> out);

  // X / (X + Y) for gammas X and Y, with their factors U^(1 / shape) compared as logarithms, so
  // that tiny shapes never give 0 / 0.
  static void beta(Engine& engine, Parameter& a, Parameter& b, std::span<double> out);

  // 2 X, Z sqrt(a / X) and (X / a) / (Y / b), where the shapes a and b are half of each df.
  static void chisquare(Engine& engine, Parameter& df, std::span<double> out);
  static void student_t(Engine& engine, Parameter& df, std::span<double> out);
  static void f(Engine& engine, Parameter& above, Parameter& below, std::span<double> out);

  // Rows of gammas with the shapes `alpha`, each divided by its sum. A shape of 0 gives 0.
  static void dirichlet(Engine& engine, std::span<const double> alpha, std::span<double> out);
};

}  // namespace randcore::random
