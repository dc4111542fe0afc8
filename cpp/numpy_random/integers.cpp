#include "numpy_random/integers.hpp"

#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "random/integers.hpp"
#include "random/tables.hpp"

namespace randcore::numpy_random {
namespace {

std::uint64_t mask_for(std::uint64_t largest) { return UINT64_MAX >> std::countl_zero(largest); }

// Fills `out` through attempt(word, value), which says whether the value stands.
template <class Word, class Attempt>
void by_rejection(Stream& stream, std::span<std::uint64_t> out, const Attempt& attempt) {
  alignas(64) Word buffer[kBatch];
  while (!out.empty()) {
    const std::span words(buffer, std::min(out.size(), kBatch));
    if constexpr (sizeof(Word) == 4) {
      stream.engine().words(words);
    } else {
      stream.take(words);
    }
    std::size_t kept = 0;
    for (const Word word : words) kept += attempt(word, out[kept]) ? 1 : 0;
    out = out.subspan(kept);
  }
}

}  // namespace

void integers(Stream& stream, std::uint64_t low, std::uint64_t largest,
              std::span<std::uint64_t> out) {
  const bool narrow = largest <= UINT32_MAX;
  if (stream.dialect.legacy || largest == UINT64_MAX) {
    const auto masked = [=, mask = mask_for(largest)](std::uint64_t word, std::uint64_t& value) {
      value = low + (word & mask);
      return (word & mask) <= largest;
    };
    narrow ? by_rejection<std::uint32_t>(stream, out, masked)
           : by_rejection<std::uint64_t>(stream, out, masked);
  } else if (narrow) {
    simd::dispatch<random::Integers>(
        [&](auto draw) { draw.between(stream.engine(), low, low + largest, out); });
  } else {
    const std::uint64_t range = largest + 1;
    const std::uint64_t threshold = (0 - range) % range;
    by_rejection<std::uint64_t>(stream, out, [=](std::uint64_t word, std::uint64_t& value) {
      value = low + random::multiply(word, range).high;
      return word * range >= threshold;
    });
  }
}

void choice(Stream& stream, std::span<const double> p, std::span<std::int64_t> out) {
  std::vector<double> bounds(p.size());
  std::partial_sum(p.begin(), p.end(), bounds.begin());
  const double total = bounds.back();
  // The table counts the bounds below a uniform, and NumPy those up to it. So each moves one down.
  for (double& bound : bounds) {
    const auto bits = std::bit_cast<std::uint64_t>(std::abs(bound / total));
    bound = std::bit_cast<double>(bits > 1 ? bits - 1 : bits);
  }
  bounds.back() = 1;
  const random::InverseTable table(std::move(bounds), out.size());
  random::interruptibly(out, [&](std::span<std::int64_t> stretch) {
    random::from_uniforms(stream.engine(), stretch,
                          [&](auto uniforms, auto part) { table.quantiles(uniforms, part); });
  });
}

void shuffle(Stream& stream, random::Strided items) {
  if (items.count < 2) return;
  const std::size_t last = items.count - 1;
  items.first += static_cast<std::ptrdiff_t>(last) * items.stride;
  items.stride = -items.stride;
  alignas(64) std::uint32_t buffer[kBatch];
  alignas(64) std::uint64_t offsets[kBatch];
  for (std::uint64_t place = last, batches = 1; place > 0; ++batches) {
    // So few words that the mask holds even if all are accepted.
    const std::uint64_t mask = mask_for(place);
    const std::span words(buffer, std::min<std::size_t>(kBatch, place - mask / 2));
    stream.engine().words(words);
    const std::uint64_t start = place;
    for (const std::uint32_t word : words) {
      offsets[start - place] = place - (word & mask);
      place -= (word & mask) <= place ? 1 : 0;
    }
    random::swap_onward(items, last - start, std::span(offsets, start - place));
    if (batches % 128 == 0) jobs::checkpoint();
  }
}

}  // namespace randcore::numpy_random
