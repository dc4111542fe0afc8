// The linear algebra of a Newton step in a few parameters.
#pragma once

#include <cmath>

#include "likelihood/newton.hpp"

namespace randcore::likelihood {

// Solves linear systems in the rows and columns that are not held, by an L D L' factorisation.
class Solver {
 public:
  // `damping` times the size of each diagonal entry is added to it.
  Solver(const Matrix& matrix, std::size_t size, const Flags& held, double damping = 0)
      : size_(size), held_(held) {
    for (std::size_t i = 0; i < size_; ++i) {
      if (held_[i]) continue;
      double pivot = matrix[i][i] + damping * std::abs(matrix[i][i]);
      for (std::size_t j = 0; j < i; ++j) {
        if (held_[j]) continue;
        double entry = matrix[i][j];
        for (std::size_t k = 0; k < j; ++k) entry -= lower_[i][k] * lower_[j][k] * pivots_[k];
        lower_[i][j] = entry / pivots_[j];
        pivot -= lower_[i][j] * entry;
      }
      pivots_[i] = pivot;
      positive_ = positive_ && pivot > 0;
    }
  }

  [[nodiscard]] bool positive_definite() const { return positive_; }

  [[nodiscard]] Vector solve(Vector x) const {
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < i; ++j) x[i] -= lower_[i][j] * x[j];
    }
    for (std::size_t i = size_; i-- > 0;) {
      x[i] = held_[i] ? 0 : x[i] / pivots_[i];
      for (std::size_t j = i + 1; j < size_; ++j) x[i] -= lower_[j][i] * x[j];
    }
    return x;
  }

 private:
  std::size_t size_;
  Flags held_;
  Matrix lower_{};
  Vector pivots_{};
  bool positive_ = true;
};

// The Newton step, with about the least damping that makes it point uphill.
inline Vector damped_step(const Matrix& curvature, const Vector& gradient, std::size_t size,
                          const Flags& held) {
  for (const double damping : {1e-3, 1e-2, 1e-1, 0.5, 2.0, 8.0, 1e2, 1e4, 1e8, 1e16}) {
    if (Solver(curvature, size, held, damping).positive_definite()) {
      return Solver(curvature, size, held, 2 * damping).solve(gradient);
    }
  }
  return gradient;
}

}  // namespace randcore::likelihood
