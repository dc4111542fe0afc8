// The 32-bit Mersenne Twister (Matsumoto and Nishimura 1998), with period 2^19937 - 1.
// All 624 words of a block are twisted and tempered at once, on the vector path.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "random/engine.hpp"
#include "simd/dispatch.hpp"

namespace randcore::random {

// NumPy's and Python's uniform: the top 27 bits of the first word, then the top 26 of the second.
// `pair` has the first word in its low half. The bits are laid into the mantissas of two powers
// of two, which are then subtracted, because most vector units cannot convert 64-bit integers.
constexpr double uniform_from_pair(std::uint64_t pair) {
  const auto high =
      std::bit_cast<double>((pair & 0xFFFFFFE0) | std::bit_cast<std::uint64_t>(0x1p20));
  const auto low = std::bit_cast<double>((pair >> 38) | std::bit_cast<std::uint64_t>(0.5));
  return (high - (0x1p20 + 0.5)) + low;
}

// R's uniform: word / 2^32, with half a step in place of 0.
constexpr double uniform_from_word(std::uint32_t word) {
  return std::max(word * 0x1p-32, 0.5 * 2.328306437080797e-10);
}

class Mt19937 final : public Engine {
 public:
  static constexpr std::size_t kWords = 624;
  using Key = std::array<std::uint32_t, kWords>;

  // `position` counts the words of `key` that are used up. A uniform takes one word as in R if
  // `single_word`, and otherwise two.
  void set_state(std::span<const std::uint32_t, kWords> key, std::size_t position,
                 bool single_word);
  [[nodiscard]] std::span<const std::uint32_t> key() const { return {key_.data(), kWords}; }
  [[nodiscard]] std::size_t position() const { return position_; }

  std::uint64_t raw() override { return word(); }
  std::uint32_t word() override {
    if (position_ == kWords) next_block();
    return block_[position_++];
  }
  double uniform() override {
    const std::uint32_t first = word();
    return single_word_ ? uniform_from_word(first)
                        : uniform_from_pair(std::uint64_t{word()} << 32 | first);
  }
  void words(std::span<std::uint32_t> out) override;
  void uniforms(std::span<double> out) override;

 private:
  void next_block();

  alignas(64) std::array<std::uint32_t, kWords + 16> key_{};  // with room for one more vector
  alignas(64) Key block_{};                                   // key_, tempered
  std::size_t position_ = kWords;
  bool single_word_ = false;
};

// What SeedSequence.generate_state(624) gives for this entropy pool, a hundred times sooner.
Mt19937::Key expand_pool(std::span<const std::uint32_t> pool);

template <simd::Target>
struct Twister {
  static void temper(const std::uint32_t* key, std::uint32_t* block);
  static void twist_and_temper(std::uint32_t* key, std::uint32_t* block);
  static void pairs_to_uniforms(const std::uint32_t* words, std::span<double> out);
  static void words_to_uniforms(const std::uint32_t* words, std::span<double> out);
};

}  // namespace randcore::random
