// R's standard normal: inversion by Wichura's (1988) algorithm AS 241, at a level made from two
// uniforms. Like R, it uses the system's logarithm and no fused multiply-add.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "simd/dispatch.hpp"

namespace randcore::r_random {

using Coefficients = std::array<double, 8>;  // from the highest power down

struct Rational {
  Coefficients numerator;
  Coefficients denominator;
};

inline constexpr Rational kCentre{
    {2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608},
    {5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1}};
inline constexpr Rational kTail{
    {7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
     1.42343711074968357734},
    {1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
     1}};
inline constexpr Rational kFarTail{
    {2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
     6.6579046435011037772},
    {2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1}};

inline double horner(const Coefficients& coefficients, double x) {
  double sum = coefficients[0];
  for (std::size_t i = 1; i < coefficients.size(); ++i) sum = sum * x + coefficients[i];
  return sum;
}

inline double evaluate(const Rational& ratio, double x, double factor = 1) {
  return factor * horner(ratio.numerator, x) / horner(ratio.denominator, x);
}

inline double level_from(double first, double second) {
  return (static_cast<std::int32_t>(0x1p27 * first) + second) * 0x1p-27;
}

inline bool in_tail(double level) { return std::abs(level - 0.5) > 0.425; }

inline double central_quantile(double level) {
  const double q = level - 0.5;
  return evaluate(kCentre, 0.180625 - q * q, q);
}

// Once in 2^54 draws a level rounds to 1, where R would give infinity.
inline double log_tail(double level) {
  return std::log(std::min(level, std::max(1 - level, 0x1p-53)));
}

// `log` is log_tail(level).
inline double tail_quantile(double level, double log) {
  const double r = std::sqrt(-log);
  return std::copysign(r <= 5 ? evaluate(kTail, r - 1.6) : evaluate(kFarTail, r - 5), level - 0.5);
}

template <simd::Target>
struct Normals {
  static void fill(random::Engine& engine, std::span<double> out);

  // The normal from each of up to kBatch uniforms and its successor, whether or not a draw starts
  // there. That costs less than the branches that it spares.
  static void at_every_pair(std::span<const double> uniforms, double* out);
};

}  // namespace randcore::r_random
