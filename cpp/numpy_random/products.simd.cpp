#include "numpy_random/counts.hpp"
#include "simd/math.hpp"

namespace randcore::numpy_random {

template <simd::Target T>
void Products<T>::count_above(const double* uniforms, double limit, std::size_t most,
                              std::span<std::int64_t> runs) {
  using simd::Doubles;
  using Counts = simd::Batch<std::int64_t>;
  constexpr std::size_t kVectors = 4;
  static_assert(kVectors * Doubles::size <= kWidest);
  for (std::size_t i = 0; i < runs.size(); i += kVectors * Doubles::size) {
    std::array<Doubles, kVectors> products;
    std::array<Counts, kVectors> counts;
    products.fill(1.0);
    counts.fill(0);
    for (std::size_t k = 0; k < most; ++k) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        products[v] *= Doubles::load_unaligned(uniforms + i + v * Doubles::size + k);
        const auto above = xsimd::batch_bool_cast<std::int64_t>(products[v] > limit);
        counts[v] = xsimd::incr_if(counts[v], above);
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v) {
      counts[v].store_unaligned(runs.data() + i + v * Doubles::size);
    }
  }
}

template struct Products<simd::kTarget>;

}  // namespace randcore::numpy_random
