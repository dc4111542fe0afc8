#include "motifs/penalties.hpp"

#include <algorithm>

namespace randcore::motifs {

Penalties::Penalties(std::span<const std::int32_t> scores, std::size_t letters)
    : letters_(letters), width_(scores.size() / letters) {
  values_.reserve(scores.size());
  for (std::size_t index = 0; index < width_; ++index) {
    const auto row = scores.subspan(index * letters, letters);
    const std::int32_t best = *std::max_element(row.begin(), row.end());
    best_score_ += best;
    for (const std::int32_t score : row) values_.push_back(best - score);
  }
}

Penalties Penalties::reverse_complement() const {
  Penalties result = *this;
  std::reverse(result.values_.begin(), result.values_.end());
  return result;
}

}  // namespace randcore::motifs
