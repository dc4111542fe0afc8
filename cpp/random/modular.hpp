// Arithmetic on 64-bit integers whose products need 128 bits. A modulus of 0 stands for 2^64.
#pragma once

#include <cstdint>
#include <vector>

#ifndef __SIZEOF_INT128__
#include <intrin.h>
#endif

namespace randcore::random {

struct Wide {
  std::uint64_t high;
  std::uint64_t low;
};

struct Division {
  std::uint64_t quotient;
  std::uint64_t remainder;
};

// In divide(), the quotient must fit in 64 bits.
#ifdef __SIZEOF_INT128__
inline Wide multiply(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return {static_cast<std::uint64_t>(product >> 64), static_cast<std::uint64_t>(product)};
}
inline Division divide(Wide number, std::uint64_t divisor) {
  const auto quotient = static_cast<std::uint64_t>(
      (static_cast<__uint128_t>(number.high) << 64 | number.low) / divisor);
  return {quotient, number.low - quotient * divisor};
}
#else
inline Wide multiply(std::uint64_t a, std::uint64_t b) { return {__umulh(a, b), a * b}; }
inline Division divide(Wide number, std::uint64_t divisor) {
  Division result{};
  result.quotient = _udiv128(number.high, number.low, divisor, &result.remainder);
  return result;
}
#endif

// (a x + c) mod m, for a, x and c below m.
inline std::uint64_t multiply_add(std::uint64_t a, std::uint64_t x, std::uint64_t c,
                                  std::uint64_t m) {
  if ((m & (m - 1)) == 0) return (a * x + c) & (m - 1);
  if (m >> 32 == 0) return (a * x + c) % m;
  Wide sum = multiply(a, x);
  sum.low += c;
  sum.high += sum.low < c ? 1 : 0;
  return divide(sum, m).remainder;
}

// The distinct primes that divide n, by Pollard's rho: about 2^16 steps at worst.
std::vector<std::uint64_t> prime_factors(std::uint64_t n);

}  // namespace randcore::random
