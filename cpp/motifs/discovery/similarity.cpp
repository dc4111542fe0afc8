#include "motifs/discovery/similarity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace randcore::motifs::discovery {
namespace {

std::vector<double> unit_vector(const Problem& problem, const Candidate& motif) {
  std::vector<double> cells = motif.probabilities;
  for (auto cell = cells.begin(); cell != cells.end();) {
    for (const double frequency : problem.frequencies) *cell++ -= frequency;
  }
  const double squares = std::inner_product(cells.begin(), cells.end(), cells.begin(), 1e-12);
  const double scale = 1 / std::sqrt(squares);
  for (double& cell : cells) cell *= scale;
  return cells;
}

// The largest dot product with `inner` starting at some column of `outer`.
double best_overlap(std::span<const double> outer, std::span<const double> inner,
                    std::size_t letters) {
  double best = 0;
  for (std::size_t start = 0; start < outer.size(); start += letters) {
    const auto shared = outer.subspan(start, std::min(inner.size(), outer.size() - start));
    best = std::max(best, std::transform_reduce(shared.begin(), shared.end(), inner.begin(), 0.0));
  }
  return best;
}

}  // namespace

double similarity(const Problem& problem, const Candidate& motif,
                  std::span<const Candidate* const> others) {
  std::vector<double> moved = unit_vector(problem, motif);
  const auto letters = static_cast<std::size_t>(problem.letters);
  double best = 0;
  for (const Candidate* other : others) {
    const std::vector<double> fixed = unit_vector(problem, *other);
    for (int strand = 0; strand < (problem.both_strands ? 2 : 1); ++strand) {
      best = std::max(
          {best, best_overlap(fixed, moved, letters), best_overlap(moved, fixed, letters)});
      // Reversing a matrix over ACGT complements it too.
      if (problem.both_strands) std::ranges::reverse(moved);
    }
  }
  return best;
}

}  // namespace randcore::motifs::discovery
