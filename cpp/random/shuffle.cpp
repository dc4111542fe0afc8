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
void shuffle_by(Engine& engine, Strided items) {
  const auto at = [items](std::size_t i) {
    return items.first + static_cast<std::ptrdiff_t>(i) * items.stride;
  };
  if (items.width == sizeof(Word)) {
    return shuffle_places(engine, items.count, items.count,
                          [at](std::size_t i, std::size_t j) { swap_word<Word>(at(i), at(j)); });
  }
  shuffle_places(engine, items.count, items.count, [at, items](std::size_t i, std::size_t j) {
    for (std::size_t k = 0; k < items.width; k += sizeof(Word))
      swap_word<Word>(at(i) + k, at(j) + k);
    if (items.width > 4096) jobs::checkpoint();
  });
}

}  // namespace

void shuffle(Engine& engine, Strided items) {
  if (items.width % 8 == 0) return shuffle_by<std::uint64_t>(engine, items);
  if (items.width % 4 == 0) return shuffle_by<std::uint32_t>(engine, items);
  shuffle_by<std::uint8_t>(engine, items);
}

}  // namespace randcore::random
