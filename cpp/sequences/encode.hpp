// Counting and translating the bytes of many sequences in one call, in O(letters) time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "simd/dispatch.hpp"

namespace randcore::sequences {

using Texts = std::span<const std::string_view>;
using ByteTable = std::span<const std::uint8_t, 256>;

// The code of a byte that an alphabet does not allow.
inline constexpr std::uint8_t kStray = 255;

// How often each byte value occurs in all the texts together.
std::array<std::int64_t, 256> count_bytes(Texts texts);

// Writes table[byte] for the texts, end to end. Stops at the first kStray and returns its index,
// or codes.size() if there is none. Bytes outside printable ASCII must be kStray in the table.
std::size_t translate(Texts texts, ByteTable table, std::span<std::uint8_t> codes);

template <simd::Target>
struct Translator {
  // Translates all of `text`, and tells whether it is free of strays.
  static bool run(std::span<const std::uint8_t> text, ByteTable table, std::uint8_t* codes);
};

// The sum of table[byte] over each text.
void sum_by_text(Texts texts, ByteTable table, std::span<std::int64_t> sums);

}  // namespace randcore::sequences
