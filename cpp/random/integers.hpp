// Uniform integers, without bias, by Lemire's (2019) method: the high half of word * range, drawn
// again in the few cases where the low half is below 2^32 mod range. A range above 2^32 does the
// same with 64-bit words. A value takes fewer than two attempts on average, and usually one.
//
// Signed bounds and values are passed as their two's complement.
#pragma once

#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "random/parameter.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

// An integer from 0 to `largest`. Throws std::domain_error if the engine is stuck in a cycle of
// words that are all rejected, as do the functions below.
std::uint64_t integer_up_to(Engine& engine, std::uint64_t largest);

// Counts the attempts that fail in a row. Each fails with a probability below 1/2, so a thousand
// failures mean that the engine is not random.
class StuckEngineGuard {
 public:
  void failed(std::size_t attempts = 1) {
    failures_ += attempts;
    if (failures_ > 1000) give_up();
  }

 private:
  [[noreturn]] static void give_up();
  std::size_t failures_ = 0;
};

template <simd::Target>
struct Integers {
  // From low to high, both included.
  static void between(Engine& engine, std::uint64_t low, std::uint64_t high,
                      std::span<std::uint64_t> out);

  // The same, with bounds for each draw; `high` is included only if `endpoint`.
  static void between_each(Engine& engine, Broadcast<std::uint64_t>& low,
                           Broadcast<std::uint64_t>& high, bool endpoint,
                           std::span<std::uint64_t> out);

  // At most kBatch values: the first below `range`, the next below range - 1, and so on.
  static void below_falling(Engine& engine, std::uint64_t range, std::span<std::uint64_t> out);

  // The textbook die: ceil(sides U), from 1 to sides, which is below 2^31.
  static void roll(Engine& engine, Parameter& sides, std::span<std::int64_t> out);
};

}  // namespace randcore::random
