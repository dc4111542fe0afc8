// A source of random bits. Engines know nothing of distributions, and are not thread safe.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jobs/checkpoint.hpp"

namespace randcore::random {

class Engine {
 public:
  virtual ~Engine() = default;

  // The recurrence's next value, as its definition gives it.
  virtual std::uint64_t raw() = 0;

  // 32 random bits. Filling a span gives the same values as that many single calls.
  virtual std::uint32_t word() = 0;
  virtual void words(std::span<std::uint32_t> out) = 0;

  // A uniform in [0, 1), likewise.
  virtual double uniform() = 0;
  virtual void uniforms(std::span<double> out) = 0;

  // 64 random bits: two words, the high one first.
  std::uint64_t long_word() {
    const std::uint64_t high = word();
    return high << 32 | word();
  }

  // The second normal of a Box-Muller pair, while it waits to be used.
  std::optional<double> spare_normal;
};

// Draws that need U in (0, 1] read 0 as 1.
constexpr double above_zero(double uniform) { return uniform == 0 ? 1 : uniform; }

// Values pass from an engine to a distribution this many at a time, within the L1 cache.
constexpr std::size_t kBatch = 512;

// Calls `visit` on consecutive parts of `values`, each at most `length` long.
template <class T, class Visit>
void in_parts(std::span<T> values, std::size_t length, const Visit& visit) {
  for (std::size_t start = 0; start < values.size(); start += length) {
    visit(values.subspan(start, std::min(length, values.size() - start)));
  }
}

constexpr std::size_t kBetweenCheckpoints = 1 << 16;

// The same, in parts between which Ctrl-C is heard.
template <class T, class Visit>
void interruptibly(std::span<T> values, const Visit& visit) {
  in_parts(values, kBetweenCheckpoints, [&](std::span<T> part) {
    if (part.data() != values.data()) jobs::checkpoint();
    visit(part);
  });
}

// Fills `out` with one uniform a value, through transform(uniforms, part of out).
template <class T, class Transform>
void from_uniforms(Engine& engine, std::span<T> out, const Transform& transform) {
  alignas(64) double buffer[kBatch];
  in_parts(out, kBatch, [&](std::span<T> part) {
    const std::span uniforms(buffer, part.size());
    engine.uniforms(uniforms);
    transform(uniforms, part);
  });
}

}  // namespace randcore::random
