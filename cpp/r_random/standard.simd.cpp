#include "r_random/standard.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "simd/batch.hpp"

namespace randcore::random {
namespace {

using Coefficients = std::array<double, 8>;  // from the highest power down

struct Rational {
  Coefficients numerator;
  Coefficients denominator;
};

constexpr Rational kCentre{
    {2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608},
    {5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1}};
constexpr Rational kTail{{7.7454501427834140764e-4, 0.0227238449892691845833,
                          0.24178072517745061177, 1.27045825245236838258, 3.64784832476320460504,
                          5.7694972214606914055, 4.6303378461565452959, 1.42343711074968357734},
                         {1.05075007164441684324e-9, 5.475938084995344946e-4,
                          0.0151986665636164571966, 0.14810397642748007459, 0.68976733498510000455,
                          1.6763848301838038494, 2.05319162663775882187, 1}};
constexpr Rational kFarTail{
    {2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
     6.6579046435011037772},
    {2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1}};

XSIMD_INLINE double horner(const Coefficients& coefficients, double x) {
  double sum = coefficients[0];
  for (std::size_t i = 1; i < coefficients.size(); ++i) sum = sum * x + coefficients[i];
  return sum;
}

XSIMD_INLINE double evaluate(const Rational& ratio, double x, double factor = 1) {
  return factor * horner(ratio.numerator, x) / horner(ratio.denominator, x);
}

double tail_quantile(double level) {
  const double r = std::sqrt(-std::log(std::min(level, 1 - level)));
  return std::copysign(r <= 5 ? evaluate(kTail, r - 1.6) : evaluate(kFarTail, r - 5), level - 0.5);
}

// The running sums of ln 2, rounded at each step as R's are.
constexpr auto kMultiplesOfLn2 = [] {
  std::array<double, 34> sums{};
  for (std::size_t k = 1; k < sums.size(); ++k) sums[k] = sums[k - 1] + std::numbers::ln2;
  return sums;
}();

// The partial sums of (ln 2)^k / k! from k = 1, which tend to 1.
constexpr auto kSeries = [] {
  std::array<double, 16> sums{};
  double term = 1;
  double sum = 0;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    term *= std::numbers::ln2 / static_cast<double>(k + 1);
    sums[k] = sum += term;
  }
  sums.back() = 1;
  return sums;
}();

}  // namespace

template <simd::Target T>
void RVariates<T>::normal(Mt19937& engine, std::span<double> out) {
  alignas(64) double uniforms[2 * kBatch];
  alignas(64) double levels[kBatch];
  std::size_t in_tails[kBatch];
  in_parts(out, kBatch, [&](std::span<double> part) {
    engine.uniforms({uniforms, 2 * part.size()});
    // Every level gets the central formula, on the vector path; 15% are then done again.
    for (std::size_t i = 0; i < part.size(); ++i) {
      const auto leading = static_cast<std::int32_t>(0x1p27 * uniforms[2 * i]);
      levels[i] = (leading + uniforms[2 * i + 1]) * 0x1p-27;
      const double q = levels[i] - 0.5;
      part[i] = evaluate(kCentre, 0.180625 - q * q, q);
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
      in_tails[count] = i;
      count += std::abs(levels[i] - 0.5) > 0.425 ? 1 : 0;
    }
    // Once in 2^54 draws a level rounds to 1, where R would give infinity.
    for (const std::size_t i : std::span(in_tails, count)) {
      part[i] = tail_quantile(std::min(levels[i], 1 - 0x1p-53));
    }
  });
}

template <simd::Target T>
void RVariates<T>::exponential(Mt19937& engine, std::span<double> out) {
  constexpr std::uint64_t kMantissa = (std::uint64_t{1} << 52) - 1;
  for (double& value : out) {
    // U = (1 + fraction) / 2^(zeros + 1), with the fraction in (0, 1].
    const std::uint64_t below = std::bit_cast<std::uint64_t>(uniform_from_word(engine.word())) - 1;
    const std::uint64_t zeros = 1022 - (below >> 52);
    double fraction =
        static_cast<double>(static_cast<std::int64_t>(below & kMantissa) + 1) * 0x1p-52;
    if (fraction > kSeries[0]) {
      std::uint32_t least = engine.word();
      for (std::size_t k = 0; fraction > kSeries[k]; ++k) least = std::min(least, engine.word());
      fraction = uniform_from_word(least) * std::numbers::ln2;
    }
    value = kMultiplesOfLn2[zeros] + fraction;
  }
}

template struct RVariates<simd::kTarget>;

}  // namespace randcore::random
