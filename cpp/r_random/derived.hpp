// The distributions that R makes by a formula from a uniform, a normal, gammas or a Poisson.
// Each formula keeps R's order of operations, on which the last bit depends.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "r_random/gamma.hpp"
#include "r_random/poisson.hpp"
#include "r_random/stream.hpp"

namespace randcore::r_random {

// location + scale * Standard(stream)
template <double (*Standard)(Stream&)>
class Shifted {
 public:
  Shifted(double location, double scale) : location_(location), scale_(scale) {}
  static bool random(double /*location*/, double scale) { return scale > 0; }
  double operator()(Stream& stream) const {
    return scale_ > 0 ? location_ + scale_ * Standard(stream) : location_;
  }

 protected:
  double location_;
  double scale_;
};

inline double standard_uniform(Stream& stream) { return stream.uniform(); }
inline double standard_normal(Stream& stream) { return stream.normal(); }
inline double standard_exponential(Stream& stream) { return stream.exponential(); }
inline double standard_cauchy(Stream& stream) {
  return std::tan(std::numbers::pi * stream.uniform());
}
inline double standard_logistic(Stream& stream) {
  const double u = stream.uniform();
  return std::log(u / (1 - u));
}

using Uniform = Shifted<standard_uniform>;
using Normal = Shifted<standard_normal>;
using Exponential = Shifted<standard_exponential>;
using Logistic = Shifted<standard_logistic>;

struct Cauchy : Shifted<standard_cauchy> {
  using Shifted::Shifted;
  bool fill(Stream& stream, std::span<double> out) const;
};

class Lognormal {
 public:
  Lognormal(double mean, double sd) : logarithm_(mean, sd) {}
  static bool random(double mean, double sd) { return Normal::random(mean, sd); }
  double operator()(Stream& stream) const { return std::exp(logarithm_(stream)); }

 private:
  Normal logarithm_;
};

class Weibull {
 public:
  Weibull(double shape, double scale) : power_(1 / shape), scale_(scale) {}
  static bool random(double /*shape*/, double scale) { return scale > 0; }
  double operator()(Stream& stream) const {
    return scale_ > 0 ? scale_ * std::pow(-std::log(stream.uniform()), power_) : 0;
  }
  bool fill(Stream& stream, std::span<double> out) const;

 private:
  double power_;
  double scale_;
};

// The noncentral part is a chi-square with a Poisson number of pairs of degrees of freedom.
class ChiSquare {
 public:
  ChiSquare(double df, double noncentrality) : central_(df / 2, 2), pairs_(noncentrality / 2) {}
  static bool random(double df, double noncentrality) {
    return df / 2 > 0 || noncentrality / 2 > 0;
  }
  double operator()(Stream& stream) {
    const double noncentral = Gamma(pairs_(stream), 2)(stream);
    return noncentral + central_(stream);
  }

 private:
  Gamma central_;
  Poisson pairs_;
};

// A chi-square over its degrees of freedom, which may be infinite.
class MeanSquare {
 public:
  explicit MeanSquare(double df) : df_(df), chi_square_(df / 2, 2) {}
  static bool random(double df) { return std::isfinite(df); }
  double operator()(Stream& stream) const { return random(df_) ? chi_square_(stream) / df_ : 1; }

 private:
  double df_;
  Gamma chi_square_;
};

class StudentT {
 public:
  explicit StudentT(double df) : variance_(df) {}
  static bool random(double /*df*/) { return true; }
  double operator()(Stream& stream) const {
    const double normal = stream.normal();
    return normal / std::sqrt(variance_(stream));
  }

 private:
  MeanSquare variance_;
};

class FisherF {
 public:
  FisherF(double df1, double df2) : above_(df1), below_(df2) {}
  static bool random(double df1, double df2) {
    return MeanSquare::random(df1) || MeanSquare::random(df2);
  }
  double operator()(Stream& stream) const {
    const double numerator = above_(stream);
    return numerator / below_(stream);
  }

 private:
  MeanSquare above_;
  MeanSquare below_;
};

// A Poisson count with an exponential mean, which is drawn even where `chance` is 1.
class Geometric {
 public:
  explicit Geometric(double chance) : odds_((1 - chance) / chance) {}
  static bool random(double /*chance*/) { return true; }
  double operator()(Stream& stream) const { return Poisson(stream.exponential() * odds_)(stream); }

 private:
  double odds_;
};

// A Poisson count whose mean is a gamma of this size and scale.
class NegativeBinomial {
 public:
  NegativeBinomial(double size, double scale) : mean_(size, scale) {}
  static bool random(double size, double scale) { return Gamma::random(size, scale); }
  double operator()(Stream& stream) const { return Poisson(mean_(stream))(stream); }

 private:
  Gamma mean_;
};

}  // namespace randcore::r_random
