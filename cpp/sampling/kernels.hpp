// The vector arithmetic behind the proposals, the diagnostics and the quantile table.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::sampling {

// A square matrix, stored by columns that are padded with zeros to whole vectors.
struct Matrix {
  Matrix(std::span<const double> rows, std::size_t order)
      : stride((order + 7) / 8 * 8), columns(stride * order) {
    for (std::size_t i = 0; i < order; ++i) {
      for (std::size_t j = 0; j < order; ++j) columns[j * stride + i] = rows[i * order + j];
    }
  }

  std::size_t stride;
  std::vector<double> columns;
};

// The square root A = S (I + sum_k stretch_k u_k u_k') of an inverse mass matrix, where S is
// diagonal and the u_k are orthonormal.
struct Metric {
  std::vector<double> scales;
  std::vector<double> directions;  // a row for each u_k
  std::vector<double> stretches;
};

// One piece of a quantile function: x is the polynomial at
// t = (u - first_level) * stretch, which runs from 0 to 1.
struct Piece {
  static constexpr std::size_t kDegree = 5;

  double first_level;
  double stretch;
  std::array<double, kDegree + 1> coefficients;  // from the lowest power up
};

template <simd::Target>
struct Kernels {
  // Row i of `out` becomes matrices[i] times row i of `rows`. Both hold whole rows and nothing
  // else, and they do not overlap.
  static void multiply(std::span<const Matrix* const> matrices, std::span<const double> rows,
                       std::span<double> out);

  // lengths[i] = |matrix (row i - centre)|^2.
  static void squared_lengths(const Matrix& matrix, std::span<const double> centre,
                              std::span<const double> rows, std::span<double> lengths);

  static double dot(std::span<const double> first, std::span<const double> second);

  // A leapfrog step up to the gradient: momentum += step / 2 force, and point += step A momentum.
  static void drift(const Metric& metric, double step, std::span<const double> force,
                    std::span<double> momentum, std::span<double> point, std::span<double> scratch);

  // The rest: force = A' gradient, and momentum += step / 2 force. Returns the kinetic energy.
  static double kick(const Metric& metric, double step, std::span<const double> gradient,
                     std::span<double> force, std::span<double> momentum);

  // Takes logarithms in place, of values clamped to the positive normal doubles.
  static void logarithms(std::span<double> values);

  // `terms` holds rows as long as `out`, and out[i] = ln sum_k exp(terms[k][i]).
  static void log_sum_exp(std::span<const double> terms, std::span<double> out);

  // Adds sum_t (x[t] - mean) (x[t + lag] - mean) to sums[lag], and returns the mean.
  static double add_lagged_products(std::span<const double> series, std::span<double> sums);

  // Evaluates pieces[indices[i]] at levels[i], and clamps the result. The count is a multiple of 4.
  static void quantiles(const Piece* pieces, const std::int64_t* indices, const double* levels,
                        double low, double high, std::span<double> out);
};

// Calls `call` with the active instruction set's kernels.
template <class Call>
decltype(auto) with_kernels(const Call& call) {
  return simd::dispatch<Kernels>(call);
}

}  // namespace randcore::sampling
