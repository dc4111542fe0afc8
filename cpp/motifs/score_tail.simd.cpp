#include "motifs/score_tail.hpp"

#include <algorithm>

#include "simd/batch.hpp"

namespace randcore::motifs {

template <simd::Target target>
void ColumnAdder<target>::add(std::span<const double> chances, std::span<const std::int32_t> column,
                              std::span<const double> background, std::span<double> next) {
  for (std::size_t letter = 0; letter < column.size(); ++letter) {
    const auto shift = static_cast<std::size_t>(column[letter]);
    const std::size_t end = std::min(chances.size() + shift, next.size());
    const double frequency = background[letter];
    for (std::size_t k = shift; k < end; ++k) next[k] += frequency * chances[k - shift];
  }
}

template struct ColumnAdder<simd::kTarget>;

}  // namespace randcore::motifs
