// The upper tail of a motif's score on random letters, which gives each match its p-value.
//
// Scores are integers, so their distribution is the convolution of the columns', with no
// approximation. Only scores near the best matter to a scan, so the convolution runs over penalties
// and stops at a bound, which doubles until it holds the threshold. That takes
// O(width * letters * the largest penalty that passes) time.
#pragma once

#include <span>
#include <vector>

#include "motifs/penalties.hpp"
#include "simd/dispatch.hpp"

namespace randcore::motifs {

// Element k is the chance of a penalty of at most k, in letters drawn independently from
// `background`. The tail ends at the last k whose chance is at most `p_value`, and is empty if even
// a perfect match is likelier than that. Penalties below `granted` pass whatever their chance.
std::vector<double> score_tail(const Penalties& penalties, std::span<const double> background,
                               double p_value, std::size_t granted);

constexpr std::size_t kTailSlack = 64;

template <simd::Target>
struct ColumnAdder {
  // next[k] = sum over the letters of background[letter] * chances[k - column[letter]]. Zeros must
  // precede `chances` for every penalty below next.size(), and kTailSlack values follow both.
  static void add(const double* chances, std::span<const std::int32_t> column,
                  std::span<const double> background, std::span<double> next);
};

}  // namespace randcore::motifs
