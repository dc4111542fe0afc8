// The families whose every evaluation takes a pass over the sample. Each is a type with a name and
// its derivatives: the log-likelihood, its gradient and the upper triangle of its Hessian. To add
// one, write its type and list it in kFamilies; Python's Iterative finds it by its name.
#pragma once

#include <cmath>

#include "likelihood/add_up.hpp"

namespace randcore::likelihood {
inline namespace RANDCORE_TARGET {

// Its log-likelihood lacks the constant Sums::saturated_poisson.
struct NegativeBinomial {
  static constexpr Family about() { return {"negative_binomial", 2, &derivatives}; }

  static Derivatives derivatives(const Row& row, const Vector& parameters) {
    const double mean = parameters[0];
    const double dispersion = parameters[1];
    const Curve at_zero = stirling_error(dispersion);
    const Numbers<6> sums = add_up<6>(row, [&](Doubles x, Doubles exposure) {
      return negative_binomial_terms(x, mean * exposure, dispersion, at_zero);
    });
    return {sums[0], sums[1] / mean, sums[2], -sums[3] / mean / mean, -sums[4] / mean, sums[5]};
  }
};

struct Weibull {
  static constexpr Family about() { return {"weibull", 2, &derivatives}; }

  static Derivatives derivatives(const Row& row, const Vector& parameters) {
    const double shape = parameters[0];
    const double scale = parameters[1];
    // The sums of 1, v = ln(x / scale), e = (x / scale)^shape, v e and v^2 e.
    const auto [n, v, e, ve, vve] =
        add_up<5>(row, [=, log_ratio = LogRatio(scale)](Doubles x, Doubles) {
          const Doubles log = log_ratio(x, x - scale);
          const Doubles power = xsimd::exp(shape * log);
          return Terms<5>{1.0, log, power, log * power, log * log * power};
        });
    return {n * std::log(shape / scale) + (shape - 1) * v - e,
            n / shape + v - ve,
            shape * (e - n) / scale,
            -n / shape / shape - vve,
            (e - n + shape * ve) / scale,
            -shape * ((shape + 1) * e - n) / scale / scale};
  }
};

// With z = (x - mu) / sigma and t = 1 / df, a value adds -(1 + t) f / 2, for f = ln(1 + t z^2) / t.
struct StudentT {
  static constexpr Family about() { return {"student_t", 3, &derivatives}; }

  // The logarithm of the normalising constant of Student's t, as a function of 1 / df.
  static Numbers<3> student_constant(double inverse_df) {
    const double inverse = 1 / (1 + inverse_df);
    const Curve quotient = log_quotients(inverse_df, 1 + inverse_df, inverse).log;
    const Curve above = stirling_error(2 * inverse_df * inverse);
    const Curve below = stirling_error(2 * inverse_df);
    const double slope = 2 * inverse * inverse;
    const Doubles value = 0.5 * (quotient.value - 1.0) - kHalfLogTwoPi + above.value - below.value;
    const Doubles first = 0.5 * quotient.first + slope * above.first - 2.0 * below.first;
    const Doubles second = 0.5 * quotient.second - 4.0 * below.second +
                           slope * (slope * above.second - 2 * inverse * above.first);
    return {value.get(0), first.get(0), second.get(0)};
  }

  static Derivatives derivatives(const Row& row, const Vector& parameters) {
    const double inverse_df = parameters[0];
    const double mu = parameters[1];
    const double sigma = parameters[2];
    const double unit = 1 / sigma;
    // In the names, w = 1 / (1 + t z^2), and f1 and f2 are the derivatives of f in t.
    const auto [n, f, f1, f2, zw, zzw, ww, zww, zzww, zzzww, zzzzww] =
        add_up<11>(row, [=](Doubles x, Doubles) {
          const Doubles z = (x - mu) * unit;
          const Doubles square = z * z;
          const Doubles u = inverse_df * square;
          const Doubles w = 1.0 / (1.0 + u);
          const Curve q = log_quotients(u, 1.0 + u, w).log;
          const Doubles once = z * w;
          const Doubles twice = square * w;
          return Terms<11>{1.0,
                           square * q.value,
                           square * q.first * square,
                           square * q.second * square * square,
                           once,
                           twice,
                           w * w,
                           once * w,
                           twice * w,
                           twice * once,
                           twice * twice};
        });
    const auto [constant, constant_first, constant_second] = student_constant(inverse_df);
    const double power = 1 + inverse_df;
    return {n * (constant - std::log(sigma)) - power * f / 2,
            n * constant_first - (f + power * f1) / 2,
            power * zw * unit,
            (power * zzw - n) * unit,
            n * constant_second - f1 - power * f2 / 2,
            (zww - zzzww) * unit,
            (zzww - zzzzww) * unit,
            -power * (ww - inverse_df * zzww) * unit * unit,
            -2 * power * zww * unit * unit,
            (n - power * (zzw + 2 * zzww)) * unit * unit};
  }
};

constexpr std::array kFamilies = {NegativeBinomial::about(), Weibull::about(), StudentT::about()};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::likelihood
