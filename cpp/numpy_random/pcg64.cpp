#include "numpy_random/pcg64.hpp"

namespace randcore::numpy_random {

Jumps::Jumps(Wide increment) {
  constexpr Wide kMultiplier{0x2360ed051fc65da4, 0x4385df649fccf645};
  Wide a = kMultiplier;
  Wide c = increment;
  for (std::size_t k = 0; k < kGroup; ++k) {
    a_low[k] = a.low;
    a_second[k] = a.low >> 32;
    a_high[k] = a.high;
    c_low[k] = c.low;
    c_first[k] = c.low & 0xffffffff;
    c_second[k] = c.low >> 32;
    c_high[k] = c.high;
    a = multiply_add(kMultiplier, a, {0, 0});
    c = multiply_add(kMultiplier, c, increment);
  }
}

void Pcg64::raws(std::span<std::uint64_t> out) {
  state = simd::dispatch<PcgGroups>([&](auto groups) { return groups.fill(jumps_, state, out); });
}

void Pcg64::uniforms(std::span<double> out) {
  state = simd::dispatch<PcgGroups>([&](auto groups) { return groups.fill(jumps_, state, out); });
}

std::uint32_t Pcg64::word() {
  half_waits = !half_waits;
  if (!half_waits) return half;
  const std::uint64_t both = raw();
  half = static_cast<std::uint32_t>(both >> 32);
  return static_cast<std::uint32_t>(both);
}

void Pcg64::words(std::span<std::uint32_t> out) {
  if (half_waits && !out.empty()) {
    out.front() = word();
    out = out.subspan(1);
  }
  const auto pairs = out.first(out.size() / 2 * 2);
  state = simd::dispatch<PcgGroups>([&](auto groups) { return groups.fill(jumps_, state, pairs); });
  if (!pairs.empty()) half = pairs.back();  // NumPy's state shows it even when it is used up.
  if (out.size() % 2 == 1) out.back() = word();
}

}  // namespace randcore::numpy_random
