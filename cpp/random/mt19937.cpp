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
  Mt19937::Key key;
  std::uint32_t hash = 0x8b51f9dd;
  std::size_t next = 0;
  for (std::uint32_t& word : key) {
    word = pool[next] ^ hash;
    hash *= 0x58f38ded;
    word *= hash;
    word ^= word >> 16;
    if (++next == pool.size()) next = 0;
  }
  return key;
}

}  // namespace randcore::random
