// L'Ecuyer's (1999) combined multiple-recursive generator MRG32k3a, R's "L'Ecuyer-CMRG". It is the
// difference of two recurrences of order 3, and has a period near 2^191.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "random/engine.hpp"

namespace randcore::r_random {

class Mrg32k3a final : public random::Engine {
 public:
  // The last three values of the first recurrence, oldest first, and then those of the second.
  using State = std::array<std::uint64_t, 6>;
  State state{1, 1, 1, 1, 1, 1};

  std::uint64_t raw() override { return step(state); }
  double uniform() override { return scaled(raw()); }

  // A step has a little less than 32 bits, so a word takes the leading 16 of two.
  std::uint32_t word() override {
    const auto high = static_cast<std::uint32_t>(uniform() * 65536);
    return high << 16 | static_cast<std::uint32_t>(uniform() * 65536);
  }
  void words(std::span<std::uint32_t> out) override {
    for (std::uint32_t& value : out) value = word();
  }
  void uniforms(std::span<double> out) override {
    State local = state;  // so that it stays in registers
    for (double& value : out) value = scaled(step(local));
    state = local;
  }

 private:
  static constexpr std::uint64_t kFirst = 4294967087;
  static constexpr std::uint64_t kSecond = 4294944443;

  // Returns a number from 1 to kFirst.
  static std::uint64_t step(State& s) {
    const std::uint64_t x = (1403580 * s[1] + 810728 * (kFirst - s[0])) % kFirst;
    const std::uint64_t y = (527612 * s[5] + 1370589 * (kSecond - s[3])) % kSecond;
    s = {s[1], s[2], x, s[4], s[5], y};
    return x - y + kFirst * static_cast<std::uint64_t>(x <= y);
  }
  static double scaled(std::uint64_t value) {
    return static_cast<double>(static_cast<std::int64_t>(value)) * (1.0 / (kFirst + 1));
  }
};

}  // namespace randcore::r_random
