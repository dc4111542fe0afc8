#include "motifs/discovery/prior.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace randcore::motifs::discovery {

namespace {

void log_gammas(std::span<double> values) {
  simd::dispatch<LogGamma>([&](auto kernel) { kernel.apply(values); });
}

}  // namespace

double log_gamma(double x) {
  std::array<double, kGammaBlock> block;
  block.fill(x);
  log_gammas(block);
  return block[0];
}

ColumnPrior::ColumnPrior(std::span<const Family> families, std::span<const double> frequencies) {
  const int letters = static_cast<int>(frequencies.size());
  for (const Family& family : families) {
    for (const std::vector<int>& group : family.groups) {
      Component component{std::log(family.weight / static_cast<double>(family.groups.size())), {}};
      for (int letter = 0; letter < letters; ++letter) {
        const bool favoured = std::ranges::find(group, letter) != group.end();
        const double pseudocount =
            family.spread * frequencies[letter] + (favoured ? family.focus : 0);
        component.terms.push_back(term_index(letter, pseudocount));
        component.log_scale -= log_gamma(pseudocount);
      }
      const double total = family.spread + family.focus * static_cast<double>(group.size());
      component.terms.push_back(term_index(letters, total));
      component.log_scale += log_gamma(total);
      components_.push_back(std::move(component));
    }
  }
}

int ColumnPrior::term_index(int letter, double pseudocount) {
  const auto found = std::ranges::find_if(terms_, [&](const Term& term) {
    return term.letter == letter && term.pseudocount == pseudocount;
  });
  const auto index = static_cast<int>(found - terms_.begin());
  if (found == terms_.end()) terms_.push_back({letter, pseudocount});
  return index;
}

double ColumnPrior::log_marginal(std::span<const double> counts, std::span<double> mean) const {
  thread_local std::vector<double> scratch;
  const std::size_t padded = (terms_.size() + kGammaBlock - 1) / kGammaBlock * kGammaBlock;
  scratch.assign(padded + components_.size(), 1);
  const std::span<double> values = std::span(scratch).first(padded);
  const std::span<double> shares = std::span(scratch).last(components_.size());

  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::ranges::transform(terms_, values.begin(), [&](const Term& term) {
    const auto letter = static_cast<std::size_t>(term.letter);
    return (letter < counts.size() ? counts[letter] : total) + term.pseudocount;
  });
  log_gammas(values);
  std::ranges::transform(components_, shares.begin(), [&](const Component& component) {
    double sum = component.log_scale - values[component.terms.back()];
    for (std::size_t letter = 0; letter < counts.size(); ++letter)
      sum += values[component.terms[letter]];
    return sum;
  });
  const double largest = std::ranges::max(shares);
  double sum = 0;
  for (double& share : shares) sum += share = share > largest - 14 ? std::exp(share - largest) : 0;

  std::ranges::fill(mean, 0.0);
  for (std::size_t index = 0; index < components_.size() && !mean.empty(); ++index) {
    if (shares[index] == 0) continue;
    const std::vector<int>& terms = components_[index].terms;
    const double scale = shares[index] / (sum * (total + terms_[terms.back()].pseudocount));
    for (std::size_t letter = 0; letter < mean.size(); ++letter) {
      mean[letter] += scale * (counts[letter] + terms_[terms[letter]].pseudocount);
    }
  }
  return largest + std::log(sum);
}

}  // namespace randcore::motifs::discovery
