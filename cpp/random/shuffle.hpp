// The Fisher-Yates shuffle: place i is swapped with a uniform place from i on. The partners are
// drawn a batch at a time, from one word each. It takes O(1) time a place and no memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "random/engine.hpp"
#include "random/integers.hpp"

namespace randcore::random {

// Calls visit(first, offsets) for each batch of the first `count` of n places. The partner of
// place first + i lies offsets[i] places after it.
template <class Visit>
void draw_partners(Engine& engine, std::size_t n, std::size_t count, const Visit& visit) {
  alignas(64) std::uint64_t offsets[kBatch];
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::span part(offsets, std::min(kBatch, count - first));
    simd::dispatch<Integers>([&](auto draw) { draw.below_falling(engine, n - first, part); });
    visit(first, part);
    if ((first + kBatch) % kBetweenCheckpoints == 0) jobs::checkpoint();
  }
}

// Calls swap(i, j) so that the first `count` of n places hold a uniform sample, in uniform order.
template <class Swap>
void shuffle_places(Engine& engine, std::size_t n, std::size_t count, const Swap& swap) {
  draw_partners(engine, n, count, [&](std::size_t first, std::span<const std::uint64_t> offsets) {
    for (std::size_t i = 0; i < offsets.size(); ++i) swap(first + i, first + i + offsets[i]);
  });
}

template <class T>
void shuffle(Engine& engine, std::span<T> values, std::size_t count = SIZE_MAX) {
  shuffle_places(engine, values.size(), std::min(count, values.size()),
                 [values](std::size_t i, std::size_t j) { std::swap(values[i], values[j]); });
}

// Items of `width` bytes, each `stride` bytes after the last.
struct Strided {
  std::byte* first;
  std::ptrdiff_t stride;
  std::size_t count;
  std::size_t width;
};
void shuffle(Engine& engine, Strided items);

// Swaps item first + i with the one offsets[i] places after it, for each i in turn.
void swap_onward(Strided items, std::size_t first, std::span<const std::uint64_t> offsets);

}  // namespace randcore::random
