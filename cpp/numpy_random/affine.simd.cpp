#include "numpy_random/continuous.hpp"
#include "simd/batch.hpp"

namespace randcore::numpy_random {

// Plain loops, which the compiler turns into each target's vector code.
template <simd::Target T>
void Affine<T>::apply(bool fused, Parameter& offset, Parameter& factor, std::span<double> values) {
  if (!fused && offset.constant() && factor.constant()) {
    const double start = offset.value();
    const double slope = factor.value();
    for (double& x : values) x = start + slope * x;
    return;
  }
  alignas(64) double starts[kBatch];
  alignas(64) double slopes[kBatch];
  random::in_parts(values, kBatch, [&](std::span<double> x) {
    offset.read({starts, x.size()});
    factor.read({slopes, x.size()});
    if (fused) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::fma(slopes[i], x[i], starts[i]);
    } else {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = starts[i] + slopes[i] * x[i];
    }
  });
}

template struct Affine<simd::kTarget>;

}  // namespace randcore::numpy_random
