// What a motif's column is expected to look like: a mixture of Dirichlet distributions (Sjolander
// et al. 1996). Its components favour one letter, a group of similar letters, or none.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "math/log_gamma.hpp"
#include "simd/dispatch.hpp"

namespace randcore::motifs::discovery {

using math::log_gamma;

// These work in place, on a whole number of blocks.
constexpr std::size_t kPriorBlock = 8;
template <simd::Target>
struct PriorMath {
  static void log_gammas(std::span<double> values);
  // Turns logarithms into shares of their total, and returns the logarithm of that.
  static double normalise(std::span<double> values);
};

// Dirichlet components that differ only in the letters that they favour. A letter's pseudocount is
// `spread` times its background frequency, plus `focus` if the component's group holds it.
struct Family {
  double weight = 1;  // Shared equally by the groups.
  double spread = 1;  // Above zero.
  double focus = 0;
  std::vector<std::vector<int>> groups;
};

class ColumnPrior {
 public:
  ColumnPrior(std::span<const Family> families, std::span<const double> frequencies);

  // Returns the log probability of a column of letters with these counts, its own probabilities
  // integrated out. Their posterior mean goes to `mean`, unless that is empty.
  [[nodiscard]] double log_marginal(std::span<const double> counts,
                                    std::span<double> mean = {}) const;

 private:
  struct Component {
    double log_scale;
    std::size_t total;  // The index in `totals_` of the sum of its pseudocounts.
    std::vector<int> favoured;
  };
  // A family's components differ from each other in a few letters, so its terms are evaluated once
  // for a column, and each component corrects their sum.
  struct Kin {
    double spread;
    double focus;
    std::size_t row;  // Where its pseudocounts begin. With a focus, the favoured ones follow them.
    std::vector<Component> components;
  };

  // The mean of the components' posterior means, each weighted by its share.
  void average(std::span<const double> counts, double total, std::span<const double> shares,
               std::span<double> mean) const;

  std::vector<double> frequencies_;
  std::vector<double> pseudocounts_;
  std::vector<double> totals_;
  std::vector<Kin> families_;
  std::size_t components_ = 0;
};

}  // namespace randcore::motifs::discovery
