#include "random/shuffle.hpp"

#include <cstring>

namespace randcore::random {
namespace {

template <class Word>
void swap_word(std::byte* a, std::byte* b) {
  Word first{};
  Word second{};
  std::memcpy(&first, a, sizeof(Word));
  std::memcpy(&second, b, sizeof(Word));
  std::memcpy(a, &second, sizeof(Word));
  std::memcpy(b, &first, sizeof(Word));
}

// `Word` divides the items' width.
template <class Word>
void swap_by(Strided items, std::byte* item, std::span<const std::uint64_t> offsets) {
  const auto each = [&](const auto& swap) {
    for (const std::uint64_t offset : offsets) {
      swap(item, item + static_cast<std::ptrdiff_t>(offset) * items.stride);
      item += items.stride;
    }
  };
  if (items.width == sizeof(Word)) return each([](auto* a, auto* b) { swap_word<Word>(a, b); });
  each([width = items.width](std::byte* a, std::byte* b) {
    for (std::size_t k = 0; k < width; k += sizeof(Word)) swap_word<Word>(a + k, b + k);
    if (width > 4096) jobs::checkpoint();
  });
}

}  // namespace

void swap_onward(Strided items, std::size_t first, std::span<const std::uint64_t> offsets) {
  std::byte* const item = items.first + static_cast<std::ptrdiff_t>(first) * items.stride;
  if (items.width % 8 == 0) return swap_by<std::uint64_t>(items, item, offsets);
  if (items.width % 4 == 0) return swap_by<std::uint32_t>(items, item, offsets);
  if (items.width % 2 == 0) return swap_by<std::uint16_t>(items, item, offsets);
  swap_by<std::uint8_t>(items, item, offsets);
}

void shuffle(Engine& engine, Strided items) {
  draw_partners(engine, items.count, items.count,
                [items](std::size_t first, auto offsets) { swap_onward(items, first, offsets); });
}

}  // namespace randcore::random
