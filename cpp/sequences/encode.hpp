// Counting and translating the bytes of many sequences in one call, in O(letters) time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace randcore::sequences {

using Texts = std::span<const std::string_view>;
using ByteTable = std::span<const std::uint8_t, 256>;

// The code of a byte that an alphabet does not allow.
inline constexpr std::uint8_t kStray = 255;

// How often each byte value occurs in all the texts together.
std::array<std::int64_t, 256> count_bytes(Texts texts);

// Writes table[byte] for the texts, end to end. Stops at the first kStray and returns its index,
// or codes.size() if there is none.
std::size_t translate(Texts texts, ByteTable table, std::span<std::uint8_t> codes);

// The sum of table[byte] over each text.
void sum_by_text(Texts texts, ByteTable table, std::span<std::int64_t> sums);

}  // namespace randcore::sequences
