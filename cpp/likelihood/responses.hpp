// The responses of a generalised linear model. Each is a type with a name, a first guess at the
// linear predictor, and its log-likelihood with two derivatives. To add one, write its type and
// list it in glm_pass.simd.cpp. A scale or shape that does not move the coefficients is left to
// Python.
#pragma once

#include "likelihood/glm_pass.hpp"
#include "likelihood/special.hpp"

namespace randcore::likelihood {
inline namespace RANDCORE_TARGET {
namespace responses {

struct Observation {
  Doubles y;
  Doubles trials;
  double dispersion;
};

struct Guess {
  Doubles predictor;
  Doubles weight;
};

struct Term {
  Doubles value;
  Doubles slope;
  Doubles curvature;     // minus the second derivative
  Doubles counts = 1.0;  // 0 if the observation is separated
};

XSIMD_INLINE Doubles mean_of(Doubles predictor) {
  return simd::exp(xsimd::clip(predictor, Doubles(-250.0), Doubles(250.0)));
}

XSIMD_INLINE Doubles unless_separated(Doubles away, Doubles expected_away) {
  return xsimd::select(away + expected_away < kSeparated, Doubles(0.0), Doubles(1.0));
}

struct Normal {
  static constexpr std::string_view kName = "normal";

  static Guess guess(const Observation& seen) { return {seen.y, 1.0}; }

  XSIMD_INLINE static Term term(const Observation& seen, Doubles predictor) {
    const Doubles residual = seen.y - predictor;
    return {-0.5 * residual * residual, residual, 1.0};
  }
};

struct Binomial {
  static constexpr std::string_view kName = "binomial";

  static Guess guess(const Observation& seen) {
    const Doubles successes = seen.y + 0.5;
    const Doubles failures = seen.trials - seen.y + 0.5;
    return {simd::log(successes / failures), successes * failures / (successes + failures)};
  }

  // Works with the rarer outcome, whose probability keeps its digits. The value is not a deviance:
  // it lacks only the binomial coefficient.
  XSIMD_INLINE static Term term(const Observation& seen, Doubles predictor) {
    const auto likely = predictor > 0.0;
    const Doubles odds = simd::exp(-xsimd::abs(predictor));
    const Doubles common = 1.0 / (1.0 + odds);
    const Doubles expected = seen.trials * odds * common;
    const Doubles rare = xsimd::select(likely, seen.trials - seen.y, seen.y);
    return {-seen.trials * log_near_one(1.0 + odds, odds) - rare * xsimd::abs(predictor),
            xsimd::select(likely, expected - rare, rare - expected), expected * common,
            unless_separated(rare, expected)};
  }
};

struct Gamma {
  static constexpr std::string_view kName = "gamma";

  static Guess guess(const Observation& seen) { return {simd::log(seen.y), 1.0}; }

  XSIMD_INLINE static Term term(const Observation& seen, Doubles predictor) {
    const Doubles ratio = seen.y * mean_of(-predictor);
    return {simd::log(ratio) - (ratio - 1.0), ratio - 1.0, ratio};
  }
};

// With a dispersion of 0, this is Poisson's.
struct NegativeBinomial {
  static constexpr std::string_view kName = "negative_binomial";

  static Guess guess(const Observation& seen) {
    const Doubles mean = seen.y + 0.5;
    return {simd::log(mean), mean / (1.0 + seen.dispersion * mean)};
  }

  // The formula is that of negative_binomial_terms, without the parts that lack the mean.
  XSIMD_INLINE static Term term(const Observation& seen, Doubles predictor) {
    const double a = seen.dispersion;
    const Doubles m = mean_of(predictor);
    const Doubles over_expected = 1.0 / (1.0 + a * m);
    const Doubles over_y = 1.0 / xsimd::max(seen.y, Doubles(1.0));
    const Doubles d = (seen.y - m) * over_expected;
    const Doubles ratio = (1.0 + a * seen.y) * over_expected;
    const Doubles rest = a > 0 ? log_near_one(ratio, a * d) * (1 / a) : d;
    return {seen.y * log_near_one(ratio * m * over_y, -d * over_y) + rest, d,
            ratio * m * over_expected, unless_separated(seen.y, m)};
  }

  // The value, then derivatives: in the dispersion, twice, and in it and the predictor.
  XSIMD_INLINE static std::array<Doubles, 4> by_dispersion(const Observation& seen,
                                                           Doubles predictor,
                                                           const Curve& at_zero) {
    const auto terms =
        negative_binomial_terms(seen.y, mean_of(predictor), seen.dispersion, at_zero);
    return {terms[0], terms[2], terms[5], -terms[4]};
  }
};

}  // namespace responses
}  // namespace RANDCORE_TARGET
}  // namespace randcore::likelihood
