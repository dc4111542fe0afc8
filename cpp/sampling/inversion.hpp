// Numerical inversion, after Derflinger, Hoermann and Leydold (2010).
//
// The quantile function is a polynomial of degree 5 on each piece. A piece is halved until the
// u-error |F(x(u)) - u| between its nodes is small enough. A draw takes one uniform and O(1) time.
#pragma once

#include <span>
#include <vector>

#include "model/function.hpp"
#include "random/engine.hpp"
#include "random/tables.hpp"
#include "sampling/kernels.hpp"

namespace randcore::sampling {

// Inverts `cdf`, which goes from 0 to 1 between the first and the last of the rising `edges`.
// All the pieces of a round share two calls of it. Throws std::domain_error if it falls.
std::vector<Piece> invert(model::Function& cdf, std::span<const double> edges);

class QuantileTable {
 public:
  // Results are kept between `low` and `high`.
  QuantileTable(std::vector<Piece> pieces, double low, double high);

  // For levels from 0 to 1.
  void quantiles(std::span<const double> levels, std::span<double> out) const;
  void sample(random::Engine& engine, std::span<double> out) const;

 private:
  std::vector<Piece> pieces_;
  random::InverseTable finder_;
  double low_;
  double high_;
};

}  // namespace randcore::sampling
