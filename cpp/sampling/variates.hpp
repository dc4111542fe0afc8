// The standard draws that the samplers need, on the active instruction set.
#pragma once

#include <span>

#include "random/continuous.hpp"

namespace randcore::sampling {

inline void draw_normals(random::Engine& engine, std::span<double> out) {
  simd::dispatch<random::Continuous>([&](auto draws) { draws.standard_normal(engine, out); });
}

// -ln U, from one uniform each.
inline void draw_exponentials(random::Engine& engine, std::span<double> out) {
  random::Parameter scale(1.0);
  simd::dispatch<random::Continuous>([&](auto draws) { draws.exponential(engine, scale, out); });
}

}  // namespace randcore::sampling
