#include "simulate/escape.hpp"

#include "simd/math.hpp"

namespace randcore::simulate {

template <simd::Target T>
void UnitSteps<T>::draw(random::Engine& engine, ExitTimes exit_times, Steps& steps) {
  using simd::Doubles;
  engine.uniforms(steps.x);
  engine.uniforms(steps.z);
  engine.uniforms(steps.time);
  const double per_unit = static_cast<double>(exit_times.size() - 1) / (2 * kLogOdds);
  for (std::size_t i = 0; i < Steps::kCount; i += Doubles::size) {
    // Archimedes: the height of a uniform point on a sphere is uniform.
    const Doubles height = 2.0 * Doubles::load_aligned(&steps.z[i]) - 1.0;
    const Doubles across = xsimd::sqrt(1.0 - height * height);
    const auto [cosine, sine] = simd::cos_sin(Doubles::load_aligned(&steps.x[i]));
    (across * cosine).store_aligned(&steps.x[i]);
    (across * sine).store_aligned(&steps.y[i]);
    height.store_aligned(&steps.z[i]);
    const Doubles level = xsimd::max(Doubles::load_aligned(&steps.time[i]), Doubles(0x1p-53));
    ((simd::log(level / (1.0 - level)) + kLogOdds) * per_unit).store_aligned(&steps.time[i]);
  }
  for (double& place : steps.time) {
    const auto node = static_cast<int>(place);
    place = exit_times[node] + (place - node) * (exit_times[node + 1] - exit_times[node]);
  }
}

template struct UnitSteps<simd::kTarget>;

}  // namespace randcore::simulate
