#include "sequences/encode.hpp"

#include <algorithm>

#include "jobs/checkpoint.hpp"

namespace randcore::sequences {
namespace {

using Bytes = std::span<const std::uint8_t>;
constexpr std::size_t kBlock = std::size_t{1} << 20U;

// Calls visit(text's index, bytes) on blocks of at most kBlock bytes, until it returns false.
template <class Visit>
void for_each_block(Texts texts, const Visit& visit) {
  std::size_t unchecked = 0;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const Bytes text(reinterpret_cast<const std::uint8_t*>(texts[index].data()),
                     texts[index].size());
    for (std::size_t start = 0; start < text.size(); start += kBlock) {
      const Bytes block = text.subspan(start, std::min(kBlock, text.size() - start));
      if (!visit(index, block)) return;
      unchecked += block.size();
      if (unchecked >= kBlock) {
        unchecked = 0;
        jobs::checkpoint();
      }
    }
  }
}

}  // namespace

std::array<std::int64_t, 256> count_bytes(Texts texts) {
  // Separate tallies keep a run of one letter from waiting on a single counter.
  constexpr std::size_t kTallies = 8;
  std::array<std::array<std::int64_t, 256>, kTallies> tallies{};
  for_each_block(texts, [&](std::size_t /*index*/, Bytes block) {
    std::size_t i = 0;
    for (; i + kTallies <= block.size(); i += kTallies) {
      for (std::size_t j = 0; j < kTallies; ++j) ++tallies[j][block[i + j]];
    }
    for (; i < block.size(); ++i) ++tallies[0][block[i]];
    return true;
  });
  std::array<std::int64_t, 256> counts{};
  for (const auto& tally : tallies) {
    for (std::size_t byte = 0; byte < counts.size(); ++byte) counts[byte] += tally[byte];
  }
  return counts;
}

std::size_t translate(Texts texts, ByteTable table, std::span<std::uint8_t> codes) {
  std::size_t written = 0;
  for_each_block(texts, [&written, table, codes](std::size_t /*index*/, Bytes block) {
    const auto out = codes.subspan(written, block.size());
    const bool clean = simd::dispatch<Translator>(
        [&](auto translator) { return translator.run(block, table, out.data()); });
    const std::size_t good = clean ? out.size() : std::ranges::find(out, kStray) - out.begin();
    written += good;
    return good == block.size();
  });
  return written;
}

void sum_by_text(Texts texts, ByteTable table, std::span<std::int64_t> sums) {
  std::ranges::fill(sums, 0);
  for_each_block(texts, [table, sums](std::size_t index, Bytes block) {
    std::int64_t sum = 0;
    for (const std::uint8_t byte : block) sum += table[byte];
    sums[index] += sum;
    return true;
  });
}

}  // namespace randcore::sequences
