// The L D L' factorisation of an information matrix that may be singular, in O(p^3) time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "jobs/checkpoint.hpp"

namespace randcore::likelihood {

// A direction whose pivot is lost in rounding is dropped: solutions have no part along it.
class Cholesky {
 public:
  explicit Cholesky(std::size_t size) : size_(size), lower_(size * size), inverse_pivots_(size) {}

  // Reads the lower triangle of a square matrix, with `ridge` added to its diagonal.
  void factor(std::span<const double> matrix, double ridge = 0) {
    constexpr double kLost = 1e-12;
    double largest = 0;
    for (std::size_t i = 0; i < size_; ++i) largest = std::max(largest, matrix[i * (size_ + 1)]);
    for (std::size_t i = 0; i < size_; ++i) {
      if (i % 64 == 63) jobs::checkpoint();
      double* row = &lower_[i * size_];
      for (std::size_t j = 0; j < i; ++j) {
        double entry = matrix[i * size_ + j];
        for (std::size_t k = 0; k < j; ++k) entry -= row[k] * lower_[j * size_ + k];
        row[j] = entry;
      }
      const double diagonal = matrix[i * size_ + i] + ridge;
      double pivot = diagonal;
      for (std::size_t j = 0; j < i; ++j) {
        const double share = row[j] * inverse_pivots_[j];
        pivot -= share * row[j];
        row[j] = share;
      }
      inverse_pivots_[i] =
          pivot > kLost * diagonal && pivot > kLost * kLost * largest ? 1 / pivot : 0;
    }
  }

  // Solves in place, and returns the largest part of x that lay along a dropped direction.
  double solve(std::span<double> x) const {
    double ignored = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t j = 0; j < i; ++j) x[i] -= lower_[i * size_ + j] * x[j];
      if (inverse_pivots_[i] == 0) ignored = std::max(ignored, std::abs(x[i]));
    }
    for (std::size_t i = 0; i < size_; ++i) x[i] *= inverse_pivots_[i];
    for (std::size_t i = size_; i-- > 0;) {
      for (std::size_t j = 0; j < i; ++j) x[j] -= lower_[i * size_ + j] * x[i];
    }
    return ignored;
  }

  [[nodiscard]] std::size_t rank() const {
    return size_ - static_cast<std::size_t>(std::ranges::count(inverse_pivots_, 0.0));
  }

  // Of the directions that were kept.
  [[nodiscard]] double log_determinant() const {
    double sum = 0;
    double product = 1;  // A logarithm is taken only before the product can leave the range.
    for (const double inverse : inverse_pivots_) {
      if (product < 1e-50 || product > 1e50) sum -= std::log(std::exchange(product, 1));
      product *= inverse > 0 ? inverse : 1;
    }
    return sum - std::log(product);
  }

 private:
  std::size_t size_;
  std::vector<double> lower_;
  std::vector<double> inverse_pivots_;
};

}  // namespace randcore::likelihood
