#include "motifs/census.hpp"

#include <array>

#include "simd/bytes.hpp"

namespace randcore::motifs {

template <simd::Target target>
void LetterCounter<target>::add(std::span<const std::uint8_t> codes,
                                std::span<std::int64_t> counts) {
  using simd::Bytes;
  constexpr std::size_t kBlock = 128 * Bytes::size;  // Too few vectors for a byte to overflow.
  for (; codes.size() >= kBlock; codes = codes.subspan(kBlock)) {
    for (std::size_t letter = 0; letter < counts.size(); ++letter) {
      const Bytes wanted(static_cast<std::uint8_t>(letter));
      Bytes even(0);
      Bytes odd(0);
      for (std::size_t i = 0; i < kBlock; i += 2 * Bytes::size) {
        even = xsimd::incr_if(even, Bytes::load_unaligned(&codes[i]) == wanted);
        odd = xsimd::incr_if(odd, Bytes::load_unaligned(&codes[i + Bytes::size]) == wanted);
      }
      std::array<std::uint8_t, Bytes::size> lanes;
      (even + odd).store_unaligned(lanes.data());
      unsigned total = 0;
      for (const std::uint8_t lane : lanes) total += lane;
      counts[letter] += total;
    }
  }
  for (const std::uint8_t code : codes) {
    if (code < counts.size()) ++counts[code];
  }
}

template struct LetterCounter<simd::kTarget>;

}  // namespace randcore::motifs
