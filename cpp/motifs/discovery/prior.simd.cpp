#include "motifs/discovery/prior.hpp"

#include <cmath>

#include "math/stirling.hpp"
#include "simd/math.hpp"

namespace randcore::motifs::discovery {

template <simd::Target kTarget>
void PriorMath<kTarget>::log_gammas(std::span<double> values) {
  using simd::Doubles;
  for (std::size_t index = 0; index < values.size(); index += Doubles::size) {
    math::log_gammas(Doubles::load_unaligned(&values[index])).store_unaligned(&values[index]);
  }
}

template <simd::Target kTarget>
double PriorMath<kTarget>::normalise(std::span<double> values) {
  using simd::Doubles;
  const Doubles negligible(-14.0);
  Doubles tops = Doubles::load_unaligned(values.data());
  for (std::size_t index = Doubles::size; index < values.size(); index += Doubles::size) {
    tops = xsimd::max(tops, Doubles::load_unaligned(&values[index]));
  }
  const double top = xsimd::reduce_max(tops);
  Doubles sums(0.0);
  for (std::size_t index = 0; index < values.size(); index += Doubles::size) {
    const Doubles x = xsimd::max(Doubles::load_unaligned(&values[index]) - top, negligible);
    const Doubles share = xsimd::select(x > negligible, simd::exp(x), Doubles(0.0));
    share.store_unaligned(&values[index]);
    sums += share;
  }
  const double sum = xsimd::reduce_add(sums);
  const double inverse = 1 / sum;
  for (double& value : values) value *= inverse;
  return top + std::log(sum);
}

template struct PriorMath<simd::kTarget>;

}  // namespace randcore::motifs::discovery
