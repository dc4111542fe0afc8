#include "sequences/encode.hpp"

#include "simd/bytes.hpp"

namespace randcore::sequences {

// A vector look-up covers 16 bytes, so each row of the ASCII table that has symbols takes one.
template <simd::Target target>
bool Translator<target>::run(std::span<const std::uint8_t> text, ByteTable table,
                             std::uint8_t* codes) {
  using simd::Bytes;
  constexpr std::uint8_t kFirstSymbol = 32;
  constexpr std::uint8_t kRows = 6;
  constexpr bool kHasLookUp = target != simd::Target::kBaseline || XSIMD_WITH_NEON64;
  std::size_t i = 0;
  Bytes largest(0);
  if constexpr (kHasLookUp) {
    std::array<Bytes, kRows> rows;
    for (std::size_t row = 0; row < kRows; ++row) {
      rows[row] = simd::load_table(&table[kFirstSymbol + 16 * row]);
    }
    for (; i + Bytes::size <= text.size(); i += Bytes::size) {
      const Bytes bytes = Bytes::load_unaligned(&text[i]);
      const Bytes column = bytes & Bytes(0x0f);
      Bytes result(kStray);
      for (std::size_t row = 0; row < kRows; ++row) {
        const Bytes first(static_cast<std::uint8_t>(kFirstSymbol + 16 * row));
        result = xsimd::select((bytes ^ column) == first, simd::look_up(rows[row], column), result);
      }
      result.store_unaligned(codes + i);
      largest = xsimd::max(largest, result);
    }
  }
  bool stray = xsimd::any(largest == Bytes(kStray));
  for (; i < text.size(); ++i) {
    codes[i] = table[text[i]];
    stray |= codes[i] == kStray;
  }
  return !stray;
}

template struct Translator<simd::kTarget>;

}  // namespace randcore::sequences
