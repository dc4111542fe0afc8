// What a motif's column is expected to look like: a mixture of Dirichlet distributions (Sjolander
// et al. 1996). Its components favour one letter, a group of similar letters, or none.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::motifs::discovery {

// ln Gamma(x) for x > 0, to 1e-8. Unlike std::lgamma it is safe on threads.
double log_gamma(double x);

// The same in place, for a whole number of blocks.
constexpr std::size_t kGammaBlock = 8;
template <simd::Target>
struct LogGamma {
  static void apply(std::span<double> values);
};

// Dirichlet components that differ only in the letters that they favour. A letter's pseudocount is
// `spread` times its background frequency, plus `focus` if the component's group holds it.
struct Family {
  double weight = 1;  // Shared equally by the groups.
  double spread = 1;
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
  // A pseudocount that some components give to a letter, or in all if `letter` is the alphabet's
  // size. Components share most of these, so each is evaluated once for a column.
  struct Term {
    int letter;
    double pseudocount;
  };
  struct Component {
    double log_scale;
    std::vector<int> terms;  // One for each letter, then the total.
  };

  int term_index(int letter, double pseudocount);

  std::vector<Term> terms_;
  std::vector<Component> components_;
};

}  // namespace randcore::motifs::discovery
