// An array of any length that starts as 0, 1, 2, ... and stores only the places that are touched,
// in a hash table with linear probing. An access takes O(1) time on average.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace randcore::random {

class SparseArray {
 public:
  // No more than `touched` different places may be accessed.
  explicit SparseArray(std::size_t touched) : slots_(std::bit_ceil(2 * touched + 2)) {}

  std::int64_t& operator[](std::int64_t place) {
    const std::size_t mask = slots_.size() - 1;
    // Fibonacci hashing: the top bits of the place times 2^64 over the golden ratio.
    std::size_t i =
        static_cast<std::uint64_t>(place) * 0x9E3779B97F4A7C15 >> std::countl_zero(mask);
    while (slots_[i].place != place && slots_[i].place >= 0) i = (i + 1) & mask;
    if (slots_[i].place < 0) slots_[i] = {place, place};
    return slots_[i].value;
  }

 private:
  struct Slot {
    std::int64_t place = -1;
    std::int64_t value = 0;
  };
  std::vector<Slot> slots_;
};

// Calls use(pool) with an array 0, 1, ..., n - 1, of the kind that is cheaper for `touched` places.
template <class Use>
void with_pool(std::int64_t n, std::size_t touched, const Use& use) {
  if (static_cast<std::size_t>(n) / 16 > touched) {
    SparseArray pool(touched);
    return use(pool);
  }
  std::vector<std::int64_t> pool(n);
  std::iota(pool.begin(), pool.end(), std::int64_t{0});
  use(pool);
}

}  // namespace randcore::random
