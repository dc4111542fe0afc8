#include "motifs/discovery/prior.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace randcore::motifs::discovery {

namespace {

void log_gammas(std::span<double> values) {
  simd::dispatch<PriorMath>([&](auto math) { math.log_gammas(values); });
}

std::size_t padded(std::size_t size) {
  return (size + kPriorBlock - 1) / kPriorBlock * kPriorBlock;
}

}  // namespace

ColumnPrior::ColumnPrior(std::span<const Family> families, std::span<const double> frequencies)
    : frequencies_(frequencies.begin(), frequencies.end()) {
  for (const Family& family : families) {
    Kin kin{family.spread, family.focus, pseudocounts_.size(), {}};
    double log_scale = std::log(family.weight / static_cast<double>(family.groups.size()));
    for (const double frequency : frequencies) {
      pseudocounts_.push_back(family.spread * frequency);
      log_scale -= log_gamma(pseudocounts_.back());
    }
    for (std::size_t letter = 0; letter < frequencies.size() && family.focus > 0; ++letter) {
      pseudocounts_.push_back(family.spread * frequencies[letter] + family.focus);
    }
    for (const std::vector<int>& group : family.groups) {
      const double total = family.spread + family.focus * static_cast<double>(group.size());
      const auto index =
          static_cast<std::size_t>(std::ranges::find(totals_, total) - totals_.begin());
      if (index == totals_.size()) totals_.push_back(total);
      Component component{log_scale + log_gamma(total), index, {}};
      if (family.focus > 0) component.favoured = group;
      for (const int letter : component.favoured) {
        const double plain = pseudocounts_[kin.row + letter];
        component.log_scale += log_gamma(plain) - log_gamma(plain + family.focus);
      }
      kin.components.push_back(std::move(component));
      ++components_;
    }
    families_.push_back(std::move(kin));
  }
}

double ColumnPrior::log_marginal(std::span<const double> counts, std::span<double> mean) const {
  thread_local std::vector<double> scratch;
  const std::size_t letters = counts.size();
  const std::size_t terms = pseudocounts_.size();
  scratch.resize(padded(terms + totals_.size()) + padded(components_));
  const std::span<double> values = std::span(scratch).first(padded(terms + totals_.size()));
  const std::span<double> shares = std::span(scratch).subspan(values.size());
  std::ranges::fill(values.last(kPriorBlock), 1.0);
  std::ranges::fill(shares.last(kPriorBlock), std::numeric_limits<double>::lowest());

  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (std::size_t row = 0; row < terms; row += letters) {
    std::transform(counts.begin(), counts.end(), &pseudocounts_[row], &values[row], std::plus());
  }
  std::ranges::transform(totals_, &values[terms], [&](double added) { return total + added; });
  log_gammas(values);
  auto share = shares.begin();
  for (const Kin& family : families_) {
    const double* row = &values[family.row];
    const double plain = std::reduce(row, row + letters);
    for (const Component& component : family.components) {
      double sum = component.log_scale + plain - values[terms + component.total];
      for (const int letter : component.favoured) sum += row[letters + letter] - row[letter];
      *share++ = sum;
    }
  }
  const double log_total =
      simd::dispatch<PriorMath>([&](auto math) { return math.normalise(shares); });
  if (!mean.empty()) average(counts, total, shares, mean);
  return log_total;
}

void ColumnPrior::average(std::span<const double> counts, double total,
                          std::span<const double> shares, std::span<double> mean) const {
  std::ranges::fill(mean, 0.0);
  double of_counts = 0;
  double of_frequencies = 0;
  auto share = shares.begin();
  for (const Kin& family : families_) {
    for (const Component& component : family.components) {
      const double scale = *share++ / (total + totals_[component.total]);
      of_counts += scale;
      of_frequencies += scale * family.spread;
      for (const int letter : component.favoured) mean[letter] += scale * family.focus;
    }
  }
  for (std::size_t letter = 0; letter < mean.size(); ++letter) {
    mean[letter] += of_counts * counts[letter] + of_frequencies * frequencies_[letter];
  }
}

}  // namespace randcore::motifs::discovery
