// Draws from a distribution whose parameters are recycled, as R recycles vectors.
//
// A distribution is a class that is set up from its parameters and called with a Stream. Its
// `random(parameters...)` tells whether a draw uses a uniform at all, since R spends none on a
// certain value. If it has `repeat()`, that prepares for many draws and changes none of them. If it
// has `fill(stream, out)`, that may make them in a quicker way, and tells whether it did.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <tuple>
#include <type_traits>

#include "r_random/stream.hpp"

namespace randcore::r_random {

// Fewer draws than this do not repay the tables that `repeat()` builds.
constexpr std::size_t kManyDraws = 256;

template <class T>
T stored_as(double value) {
  if (std::is_integral_v<T> && !(value < 0x1p63)) {
    throw std::domain_error("with these parameters a count overflows 64 bits");
  }
  return static_cast<T>(value);
}

template <std::size_t N>
class Recycler {
 public:
  explicit Recycler(const std::array<std::span<const double>, N>& vectors) : vectors_(vectors) {}

  std::array<double, N> next() {
    std::array<double, N> values{};
    for (std::size_t j = 0; j < N; ++j) {
      values[j] = vectors_[j][places_[j]];
      if (++places_[j] == vectors_[j].size()) places_[j] = 0;
    }
    return values;
  }

 private:
  std::array<std::span<const double>, N> vectors_;
  std::array<std::size_t, N> places_{};
};

// No vector is empty, unless `out` is.
template <class Distribution, std::size_t N, class T>
void draw_recycled(random::Engine& engine, const std::array<std::span<const double>, N>& vectors,
                   std::span<T> out) {
  if (out.empty()) return;
  Stream stream(engine);
  Recycler<N> parameters(vectors);
  if (std::ranges::all_of(vectors, [](auto vector) { return vector.size() == 1; })) {
    auto distribution = std::make_from_tuple<Distribution>(parameters.next());
    if constexpr (requires { distribution.repeat(); }) {
      if (out.size() >= kManyDraws) distribution.repeat();
    }
    return random::interruptibly(out, [&](std::span<T> part) {
      if constexpr (requires { distribution.fill(stream, part); }) {
        if (distribution.fill(stream, part)) return;
      }
      std::size_t left = part.size();
      for (T& value : part) {
        stream.expect(left--);
        value = stored_as<T>(distribution(stream));
      }
    });
  }
  random::interruptibly(out, [&](std::span<T> part) {
    Recycler<N> ahead = parameters;
    std::size_t left = 0;
    for (std::size_t i = 0; i < part.size(); ++i)
      left += std::apply(Distribution::random, ahead.next());
    for (T& value : part) {
      const auto these = parameters.next();
      stream.expect(left);
      left -= std::apply(Distribution::random, these);
      value = stored_as<T>(std::make_from_tuple<Distribution>(these)(stream));
    }
  });
}

}  // namespace randcore::r_random
