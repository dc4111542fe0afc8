// The linear congruential generator x -> (a x + c) mod m, for any m from 2 to 2^64.
// A step takes O(1) time, a jump of n steps O(log n), and the period as long as factoring m.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"

namespace randcore::random {

class Lcg final : public Engine {
 public:
  // a, c and x lie below m. As a modulus or a period, 0 stands for 2^64.
  struct State {
    std::uint64_t a = 0;
    std::uint64_t c = 0;
    std::uint64_t m = 0;
    std::uint64_t x = 0;
  };
  State state;

  // Any sequence is on its cycle after this many steps: no prime divides m more often.
  static constexpr std::uint64_t kLongestTail = 64;

  void advance(std::uint64_t steps);

  // The length of the cycle that the sequence ends up in.
  [[nodiscard]] std::uint64_t period() const;

  std::uint64_t raw() override;

  // The low bits of x have short periods, so a word is made of the leading binary digits of x / m:
  // half as many as m has, from as many steps as that needs.
  std::uint32_t word() override;
  void words(std::span<std::uint32_t> out) override;

  // x / m, capped below 1.
  double uniform() override;
  void uniforms(std::span<double> out) override;
};

}  // namespace randcore::random
