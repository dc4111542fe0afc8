// The distributions that a state can draw numbers from. Each type, listed in Families, has
//
//   kName            the `kind` of its Python class
//   kOverFactorial   whether its density has a factor 1 / x!, which log_density leaves out
//   a constructor    from one state's parameters, in the order of the Python class's fields
//   log_density(x)
//   statistics(x)    what its M step needs, each to be summed with the posterior as the weight
//
// Densities takes care of missing values and of several columns.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <string_view>
#include <tuple>

#include "hmm/layouts.hpp"
#include "math/log_gamma.hpp"
#include "math/stirling.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

// x y, where 0 ln 0 is 0.
XSIMD_INLINE Doubles times_log(Doubles x, double y) {
  return xsimd::select(x > 0.0, x * y, Doubles(0.0));
}

struct Normal {
  static constexpr std::string_view kName = "normal";
  static constexpr bool kOverFactorial = false;

  explicit Normal(std::span<const double> parameters)
      : mean(parameters[0]),
        slope(1 / (std::numbers::sqrt2 * parameters[1])),
        constant(-std::log(parameters[1]) - math::kHalfLogTwoPi) {}

  XSIMD_INLINE Doubles log_density(Doubles x) const {
    const Doubles distance = (x - mean) * slope;
    return constant - distance * distance;
  }
  XSIMD_INLINE auto statistics(Doubles x) const {
    const Doubles deviation = x - mean;
    return std::array{deviation, deviation * deviation};
  }

  double mean, slope, constant;
};

// A normal whose precision is gamma-distributed. Given x, that precision is expected to be
// 1 / (1 + z^2 / df) times a constant, for z = (x - location) / scale, and EM weights x by it.
struct StudentT {
  static constexpr std::string_view kName = "student_t";
  static constexpr bool kOverFactorial = false;

  explicit StudentT(std::span<const double> parameters)
      : location(parameters[0]),
        slope(1 / (std::sqrt(parameters[2]) * parameters[1])),
        power((parameters[2] + 1) / 2),
        constant(math::log_gamma(power) - math::log_gamma(power - 0.5) + std::log(slope) -
                 std::log(std::numbers::pi) / 2) {}

  XSIMD_INLINE Doubles log_density(Doubles x) const {
    return constant - power * simd::log(spread(x));
  }
  XSIMD_INLINE auto statistics(Doubles x) const {
    const Doubles weight = 1.0 / spread(x), deviation = x - location;
    return std::array{weight, weight * deviation, weight * deviation * deviation};
  }

  // 1 + z^2 / df, kept finite.
  XSIMD_INLINE Doubles spread(Doubles x) const {
    const Doubles distance = (x - location) * slope;
    return xsimd::min(1.0 + distance * distance, Doubles(1e300));
  }

  double location, slope, power, constant;
};

struct Bernoulli {
  static constexpr std::string_view kName = "bernoulli";
  static constexpr bool kOverFactorial = false;

  explicit Bernoulli(std::span<const double> parameters)
      : present(std::log(parameters[0])), absent(std::log1p(-parameters[0])) {}

  XSIMD_INLINE Doubles log_density(Doubles x) const {
    return xsimd::select(x > 0.0, Doubles(present), Doubles(absent));
  }
  static XSIMD_INLINE auto statistics(Doubles x) { return std::array<Doubles, 1>{x}; }

  double present, absent;
};

struct Poisson {
  static constexpr std::string_view kName = "poisson";
  static constexpr bool kOverFactorial = true;

  explicit Poisson(std::span<const double> parameters)
      : mean(parameters[0]), log_mean(std::log(mean)) {}

  XSIMD_INLINE Doubles log_density(Doubles x) const { return times_log(x, log_mean) - mean; }
  static XSIMD_INLINE auto statistics(Doubles x) { return std::array<Doubles, 1>{x}; }

  double mean, log_mean;
};

// The variance is mean + mean^2 / r. With S for the error of Stirling's formula,
//
//   ln Gamma(r + x) - ln Gamma(r) = (r + x - 1/2) ln(1 + x / r) + x ln r - x + S(r + x) - S(r),
//
// which loses no precision as r grows and the distribution turns into Poisson's. The statistics
// are x, and the first two derivatives of that difference with respect to r.
struct NegativeBinomial {
  static constexpr std::string_view kName = "negative_binomial";
  static constexpr bool kOverFactorial = true;

  explicit NegativeBinomial(std::span<const double> parameters)
      : dispersion(std::max(parameters[1], 1e-100)),
        size(1 / dispersion),
        slope(std::log(parameters[0]) - std::log1p(parameters[0] * dispersion) - 1) {
    const math::Curve error = stirling_error(Doubles(dispersion));
    constant = -size * std::log1p(parameters[0] * dispersion) - error.value.get(0);
    first = error.first.get(0);
    second = error.second.get(0);
  }

  XSIMD_INLINE Doubles log_density(Doubles x) const {
    return (size + x - 0.5) * simd::log1p(x * dispersion) + times_log(x, slope) +
           (math::stirling_error(1.0 / (size + x)).value + constant);
  }
  XSIMD_INLINE auto statistics(Doubles x) const {
    const Doubles t = 1.0 / (size + x), gap = x * t * dispersion;  // 1 / r - 1 / (r + x)
    const math::Curve error = stirling_error(t);
    return std::array{x, simd::log1p(x * dispersion) + 0.5 * gap + (error.first - first),
                      (error.second - second) - gap * (1.0 + 0.5 * (t + dispersion))};
  }

  // S and its derivatives at 1 / t.
  static XSIMD_INLINE math::Curve stirling_error(Doubles t) {
    return math::by_reciprocal(math::stirling_error(t), t);
  }

  double dispersion, size, slope, constant, first, second;
};

using Families = std::tuple<Normal, StudentT, Bernoulli, Poisson, NegativeBinomial>;

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
