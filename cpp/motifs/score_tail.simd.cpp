#include "motifs/score_tail.hpp"

#include <algorithm>
#include <array>

#include "simd/batch.hpp"

namespace randcore::motifs {

template <simd::Target target>
void ColumnAdder<target>::add(const double* chances, std::span<const std::int32_t> column,
                              std::span<const double> background, std::span<double> next) {
  using Doubles = simd::Batch<double>;
  constexpr std::size_t kSums = 8;
  static_assert(kSums * Doubles::size <= kTailSlack);
  for (std::size_t first = 0; first < next.size(); first += kSums * Doubles::size) {
    std::array<Doubles, kSums> sums;
    sums.fill(Doubles(0.0));
    const std::size_t end = std::min(first + kSums * Doubles::size, next.size());
    for (std::size_t letter = 0; letter < column.size(); ++letter) {
      if (static_cast<std::size_t>(column[letter]) >= end) continue;
      const Doubles frequency(background[letter]);
      const double* from = chances + first - column[letter];
      for (std::size_t k = 0; k < kSums; ++k) {
        sums[k] += frequency * Doubles::load_unaligned(from + k * Doubles::size);
      }
    }
    for (std::size_t k = 0; k < kSums; ++k) {
      sums[k].store_unaligned(next.data() + first + k * Doubles::size);
    }
  }
}

template struct ColumnAdder<simd::kTarget>;

}  // namespace randcore::motifs
