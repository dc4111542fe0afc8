// Newton's form of the polynomial through N points with distinct abscissas.
#pragma once

#include <array>
#include <cstddef>

namespace randcore::sampling {

template <std::size_t N>
class Interpolant {
 public:
  using Values = std::array<double, N>;

  Interpolant(const Values& nodes, const Values& values) : nodes_(nodes), differences_(values) {
    for (std::size_t order = 1; order < N; ++order) {
      for (std::size_t i = N - 1; i >= order; --i) {
        differences_[i] = (differences_[i] - differences_[i - 1]) / (nodes[i] - nodes[i - order]);
      }
    }
  }

  double operator()(double t) const {
    double sum = differences_.back();
    for (std::size_t i = N - 1; i-- > 0;) sum = sum * (t - nodes_[i]) + differences_[i];
    return sum;
  }

  // The coefficients of 1, t, t^2, ...
  [[nodiscard]] Values powers() const {
    Values result = differences_;
    for (std::size_t i = N - 1; i-- > 0;) {
      for (std::size_t k = i; k + 1 < N; ++k) result[k] -= nodes_[i] * result[k + 1];
    }
    return result;
  }

 private:
  Values nodes_;
  Values differences_;
};

}  // namespace randcore::sampling
