// Distributions whose quantile function has a closed form, drawn from one uniform a value; and the
// inverse Gaussian. E stands for the exponential -ln U. Each takes O(1) time a draw.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "random/parameter.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct Inverted {
  using Out = std::span<double>;

  // loc + scale x, for x = +-E, ln(U / (1 - U)) and -ln E.
  static void laplace(Engine& engine, Parameter& loc, Parameter& scale, Out out);
  static void logistic(Engine& engine, Parameter& loc, Parameter& scale, Out out);
  static void gumbel(Engine& engine, Parameter& loc, Parameter& scale, Out out);

  // tan(pi (U - 1/2)), scale sqrt(2 E), E^(1 / shape) and exp(E / shape) - 1.
  static void cauchy(Engine& engine, Out out);
  static void rayleigh(Engine& engine, Parameter& scale, Out out);
  static void weibull(Engine& engine, Parameter& shape, Out out);
  static void pareto(Engine& engine, Parameter& shape, Out out);

  static void triangular(Engine& engine, Parameter& left, Parameter& mode, Parameter& right,
                         Out out);

  // The trials up to the first success: ceil(E / -ln(1 - p)), capped at the largest integer.
  static void geometric(Engine& engine, Parameter& p, std::span<std::int64_t> out);

  // Michael, Schucany and Haas (1976): a squared normal has two roots, and a uniform picks one.
  static void wald(Engine& engine, Parameter& mean, Parameter& scale, Out out);
};

}  // namespace randcore::random
