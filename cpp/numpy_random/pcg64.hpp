// O'Neill's (2014) PCG XSL RR 128/64, which is NumPy's default engine.
//
// Its state follows s -> a s + c modulo 2^128, so k steps are one map of the same form. With a
// table of those maps, a group of outputs comes from one state, each independently of the others.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "random/modular.hpp"
#include "simd/dispatch.hpp"

namespace randcore::numpy_random {

using random::Wide;

// Entry k takes a state k + 1 steps on. Halves are also stored apart, as vectors multiply them.
struct Jumps {
  static constexpr std::size_t kGroup = 64;

  explicit Jumps(Wide increment);

  [[nodiscard]] Wide apply(std::size_t k, Wide state) const;

  alignas(64) std::uint64_t a_low[kGroup];
  alignas(64) std::uint64_t a_second[kGroup];  // bits 32 to 63
  alignas(64) std::uint64_t a_high[kGroup];
  alignas(64) std::uint64_t c_low[kGroup];
  alignas(64) std::uint64_t c_first[kGroup];  // bits 0 to 31
  alignas(64) std::uint64_t c_second[kGroup];
  alignas(64) std::uint64_t c_high[kGroup];
};

// a x + c, modulo 2^128.
inline Wide multiply_add(Wide a, Wide x, Wide c) {
  const Wide product = random::multiply(a.low, x.low);
  const std::uint64_t low = product.low + c.low;
  return {product.high + a.low * x.high + a.high * x.low + c.high + (low < c.low ? 1 : 0), low};
}

inline Wide Jumps::apply(std::size_t k, Wide state) const {
  return multiply_add({a_high[k], a_low[k]}, state, {c_high[k], c_low[k]});
}

inline std::uint64_t output_of(Wide state) {
  return std::rotr(state.high ^ state.low, static_cast<int>(state.high >> 58));
}

class Pcg64 final : public random::Engine {
 public:
  Pcg64(Wide start, Wide increment) : state(start), jumps_(increment) {}

  std::uint64_t raw() override { return output_of(state = jumps_.apply(0, state)); }
  void raws(std::span<std::uint64_t> out);

  // The low half of an output, then its high half, which other kinds of draw leave waiting.
  std::uint32_t word() override;
  void words(std::span<std::uint32_t> out) override;

  // The top 53 bits of an output.
  double uniform() override { return static_cast<double>(raw() >> 11) * 0x1p-53; }
  void uniforms(std::span<double> out) override;

  Wide state;
  bool half_waits = false;
  std::uint32_t half = 0;

 private:
  Jumps jumps_;
};

// Each fills `out`, and returns the state that gave its last value.
template <simd::Target>
struct PcgGroups {
  static Wide fill(const Jumps& jumps, Wide state, std::span<std::uint64_t> out);
  static Wide fill(const Jumps& jumps, Wide state, std::span<double> out);

  // Two words to an output, so the length is even.
  static Wide fill(const Jumps& jumps, Wide state, std::span<std::uint32_t> out);
};

}  // namespace randcore::numpy_random
