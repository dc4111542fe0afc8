#include "random/lcg.hpp"

#include <algorithm>
#include <bit>

#include "random/modular.hpp"

namespace randcore::random {
namespace {

// The state after `steps` steps, by repeated squaring of the map x -> a x + c.
Lcg::State jumped(Lcg::State state, std::uint64_t steps) {
  std::uint64_t a = state.a;
  std::uint64_t c = state.c;
  for (; steps != 0; steps >>= 1) {
    if ((steps & 1) != 0) state.x = multiply_add(a, state.x, c, state.m);
    c = multiply_add(a, c, c, state.m);
    a = multiply_add(a, a, 0, state.m);
  }
  return state;
}

// n / divisor, where an n of 0 stands for 2^64.
std::uint64_t exact_quotient(std::uint64_t n, std::uint64_t divisor) {
  return (n - divisor) / divisor + 1;
}

}  // namespace

void Lcg::advance(std::uint64_t steps) { state = jumped(state, steps); }

std::uint64_t Lcg::period() const {
  // Modulo a prime power p^e, the period divides p^e if a = 1 (mod p), and p^(e-1) (p - 1) if not.
  std::uint64_t period = state.m;
  for (const std::uint64_t prime : prime_factors(state.m)) {
    if (state.a % prime != 1) period = exact_quotient(period, prime) * (prime - 1);
  }
  // That is a multiple of the true period: take out each prime while the sequence still returns.
  const State start = jumped(state, kLongestTail);
  for (const std::uint64_t prime : prime_factors(period)) {
    while (period % prime == 0 && jumped(start, exact_quotient(period, prime)).x == start.x) {
      period = exact_quotient(period, prime);
    }
  }
  return period;
}

std::uint64_t Lcg::raw() { return state.x = multiply_add(state.a, state.x, state.c, state.m); }

std::uint32_t Lcg::word() {
  const std::uint64_t m = state.m;
  const int width = 64 - std::countl_zero(m - 1);
  const int digits = (width + 1) / 2;
  std::uint64_t bits = 0;
  int count = 0;
  for (; count < 32; count += digits) {
    const std::uint64_t x = raw();
    const std::uint64_t leading = (m & (m - 1)) == 0
                                      ? x >> (width - digits)
                                      : divide(multiply(x, std::uint64_t{1} << digits), m).quotient;
    bits = bits << digits | leading;
  }
  return static_cast<std::uint32_t>(bits >> (count - 32));
}

void Lcg::words(std::span<std::uint32_t> out) {
  for (std::uint32_t& value : out) value = word();
}

double Lcg::uniform() {
  const double m = state.m == 0 ? 0x1p64 : static_cast<double>(state.m);
  return std::min(static_cast<double>(raw()) / m, 1 - 0x1p-53);
}

void Lcg::uniforms(std::span<double> out) {
  for (double& value : out) value = uniform();
}

}  // namespace randcore::random
