#include "random/modular.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace randcore::random {
namespace {

// As Miller-Rabin bases, these primes make no mistake below 2^64.
constexpr std::array<std::uint64_t, 12> kSmallPrimes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};

std::uint64_t power(std::uint64_t base, std::uint64_t exponent, std::uint64_t m) {
  std::uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = multiply_add(result, base, 0, m);
    base = multiply_add(base, base, 0, m);
  }
  return result;
}

// For n above 1 that no small prime divides.
bool is_prime(std::uint64_t n) {
  const int twos = std::countr_zero(n - 1);
  return std::ranges::all_of(kSmallPrimes, [&](std::uint64_t base) {
    std::uint64_t x = power(base, (n - 1) >> twos, n);
    if (x == 1) return true;
    for (int i = 1; i < twos && x != n - 1; ++i) x = multiply_add(x, x, 0, n);
    return x == n - 1;
  });
}

// A proper divisor of a composite n.
std::uint64_t find_divisor(std::uint64_t n) {
  for (std::uint64_t shift = 1;; ++shift) {
    const auto step = [&](std::uint64_t x) { return multiply_add(x, x, shift, n); };
    std::uint64_t slow = 2;
    std::uint64_t fast = 2;
    std::uint64_t divisor = 1;
    while (divisor == 1) {
      slow = step(slow);
      fast = step(step(fast));
      divisor = std::gcd(std::max(slow, fast) - std::min(slow, fast), n);
    }
    if (divisor != n) return divisor;
  }
}

}  // namespace

std::vector<std::uint64_t> prime_factors(std::uint64_t n) {
  if (n == 0) return {2};
  std::vector<std::uint64_t> primes;
  const auto remove = [&](std::uint64_t prime) {
    primes.push_back(prime);
    while (n % prime == 0) n /= prime;
  };
  for (const std::uint64_t prime : kSmallPrimes) {
    if (n % prime == 0) remove(prime);
  }
  while (n > 1) {
    std::uint64_t divisor = n;
    while (!is_prime(divisor)) divisor = find_divisor(divisor);
    remove(divisor);
  }
  return primes;
}

}  // namespace randcore::random
