#include "random/mt19937.hpp"

#include <stdexcept>

namespace randcore::random {

void Mt19937::set_state(std::span<const std::uint32_t, kWords> key, std::size_t position,
                        bool single_word) {
  if (position > kWords) throw std::invalid_argument("the position lies beyond the key");
  std::ranges::copy(key, key_.begin());
  position_ = position;
  single_word_ = single_word;
  simd::dispatch<Twister>([&](auto twister) { twister.temper(key_.data(), block_.data()); });
}

void Mt19937::next_block() {
  simd::dispatch<Twister>(
      [&](auto twister) { twister.twist_and_temper(key_.data(), block_.data()); });
  position_ = 0;
}

void Mt19937::words(std::span<std::uint32_t> out) {
  while (!out.empty()) {
    if (position_ == kWords) next_block();
    const std::size_t count = std::min(out.size(), kWords - position_);
    std::copy_n(&block_[position_], count, out.data());
    position_ += count;
    out = out.subspan(count);
  }
}

void Mt19937::uniforms(std::span<double> out) {
  const std::size_t shift = single_word_ ? 0 : 1;
  while (!out.empty()) {
    if (position_ == kWords) next_block();
    const std::size_t count = std::min(out.size(), (kWords - position_) >> shift);
    if (count <= 1) {  // The last value, or a pair that may straddle two blocks.
      out.front() = uniform();
      out = out.subspan(1);
      continue;
    }
    simd::dispatch<Twister>([&](auto twister) {
      const auto convert = single_word_ ? twister.words_to_uniforms : twister.pairs_to_uniforms;
      convert(&block_[position_], out.first(count));
    });
    position_ += count << shift;
    out = out.subspan(count);
  }
}

Mt19937::Key expand_pool(std::span<const std::uint32_t> pool) {
  if (pool.empty()) throw std::invalid_argument("the entropy pool is empty");
  static constexpr auto kHashes = [] {
    std::array<std::uint32_t, Mt19937::kWords + 1> hashes{0x8b51f9dd};
    for (std::size_t i = 1; i < hashes.size(); ++i) hashes[i] = hashes[i - 1] * 0x58f38ded;
    return hashes;
  }();
  Mt19937::Key key;
  std::size_t filled = std::min(pool.size(), key.size());
  std::copy_n(pool.data(), filled, key.data());
  for (; filled < key.size(); filled *= 2) {
    std::copy_n(key.data(), std::min(filled, key.size() - filled), &key[filled]);
  }
  for (std::size_t i = 0; i < key.size(); ++i) {
    const std::uint32_t word = (key[i] ^ kHashes[i]) * kHashes[i + 1];
    key[i] = word ^ word >> 16;
  }
  return key;
}

}  // namespace randcore::random
