#include "random/integers.hpp"

#include <algorithm>
#include <limits>

#include "random/modular.hpp"
#include "simd/batch.hpp"

namespace randcore::random {
namespace {

// Fills `out` through attempt(words, part), which makes one attempt for each place in `part`, puts
// the accepted values first and counts them. No word is drawn that a single call would not draw.
template <std::size_t WordsPerAttempt, class Attempt>
void until_full(Engine& engine, std::span<std::uint64_t> out, const Attempt& attempt) {
  alignas(64) std::uint32_t words[kBatch * WordsPerAttempt];
  StuckEngineGuard guard;
  while (!out.empty()) {
    const auto part = out.first(std::min(out.size(), kBatch));
    engine.words({words, part.size() * WordsPerAttempt});
    const std::size_t accepted = attempt(words, part);
    if (accepted == 0) {
      guard.failed(part.size());
    } else {
      guard = {};
    }
    out = out.subspan(accepted);
  }
}

void narrow_range(Engine& engine, std::uint64_t low, std::uint32_t range,
                  std::span<std::uint64_t> out) {
  const std::uint32_t threshold = (0 - range) % range;
  const bool rejections_are_rare = threshold < (std::uint64_t{1} << 32) / kBatch;
  until_full<1>(engine, out, [=](const std::uint32_t* words, std::span<std::uint64_t> part) {
    if (rejections_are_rare) {  // Then first try a loop that compiles to vector code.
      std::uint32_t least = std::numeric_limits<std::uint32_t>::max();
      for (std::size_t i = 0; i < part.size(); ++i) {
        part[i] = low + (std::uint64_t{words[i]} * range >> 32);
        least = std::min(least, words[i] * range);
      }
      if (least >= threshold) return part.size();
    }
    std::size_t accepted = 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
      const std::uint64_t product = std::uint64_t{words[i]} * range;
      part[accepted] = low + (product >> 32);
      accepted += static_cast<std::uint32_t>(product) >= threshold ? 1 : 0;
    }
    return accepted;
  });
}

// A range of 0 stands for 2^64.
void wide_range(Engine& engine, std::uint64_t low, std::uint64_t range,
                std::span<std::uint64_t> out) {
  const std::uint64_t threshold = range == 0 ? 0 : (0 - range) % range;
  until_full<2>(engine, out, [=](const std::uint32_t* words, std::span<std::uint64_t> part) {
    std::size_t accepted = 0;
    for (std::size_t i = 0; i < part.size(); ++i) {
      const std::uint64_t word = std::uint64_t{words[2 * i]} << 32 | words[2 * i + 1];
      const Wide product = range == 0 ? Wide{word, 0} : multiply(word, range);
      part[accepted] = low + product.high;
      accepted += product.low >= threshold ? 1 : 0;
    }
    return accepted;
  });
}

}  // namespace

template <simd::Target T>
void Integers<T>::between(Engine& engine, std::uint64_t low, std::uint64_t high,
                          std::span<std::uint64_t> out) {
  const std::uint64_t largest = high - low;
  if (largest < std::numeric_limits<std::uint32_t>::max()) {
    narrow_range(engine, low, static_cast<std::uint32_t>(largest + 1), out);
  } else if (largest == std::numeric_limits<std::uint32_t>::max()) {
    until_full<1>(engine, out, [=](const std::uint32_t* words, std::span<std::uint64_t> part) {
      for (std::size_t i = 0; i < part.size(); ++i) part[i] = low + words[i];
      return part.size();
    });
  } else {
    wide_range(engine, low, largest + 1, out);
  }
}

template <simd::Target T>
void Integers<T>::between_each(Engine& engine, Broadcast<std::uint64_t>& low,
                               Broadcast<std::uint64_t>& high, bool endpoint,
                               std::span<std::uint64_t> out) {
  std::uint64_t highs[kBatch];
  in_parts(out, kBatch, [&](std::span<std::uint64_t> part) {
    low.read(part);
    high.read({highs, part.size()});
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] += integer_up_to(engine, highs[i] - part[i] - (endpoint ? 0 : 1));
    }
  });
}

template <simd::Target T>
void Integers<T>::below_falling(Engine& engine, std::uint64_t range, std::span<std::uint64_t> out) {
  if (range >> 32 != 0) {
    for (std::uint64_t& value : out) value = integer_up_to(engine, --range);
    return;
  }
  alignas(64) std::uint32_t words[kBatch];
  engine.words({words, out.size()});
  const auto count = static_cast<std::uint32_t>(out.size());
  const auto first = static_cast<std::uint32_t>(range);
  std::uint32_t least = std::numeric_limits<std::uint32_t>::max();
  for (std::uint32_t i = 0; i < count; ++i) {
    out[i] = std::uint64_t{words[i]} * (first - i) >> 32;
    least = std::min(least, words[i] * (first - i));
  }
  if (least >= first) return;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t bound = first - i;
    const std::uint32_t low = words[i] * bound;
    if (low < bound && low < (0 - bound) % bound) out[i] = integer_up_to(engine, bound - 1);
  }
}

template <simd::Target T>
void Integers<T>::roll(Engine& engine, Parameter& sides, std::span<std::int64_t> out) {
  double dice[kBatch];
  from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<std::int64_t> part) {
    sides.read({dice, part.size()});
    // Truncation and a comparison stand in for ceil(), which compilers do not vectorise.
    for (std::size_t i = 0; i < part.size(); ++i) {
      const double scaled = dice[i] * above_zero(uniforms[i]);
      const auto whole = static_cast<std::int32_t>(scaled);
      part[i] = whole + (scaled != whole ? 1 : 0);
    }
  });
}

template struct Integers<simd::kTarget>;

}  // namespace randcore::random
