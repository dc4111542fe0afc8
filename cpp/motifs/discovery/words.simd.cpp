#include "motifs/discovery/words.hpp"

#include <algorithm>
#include <bit>

#include "simd/batch.hpp"

namespace randcore::motifs::discovery {

template <simd::Target kTarget>
void Speller<kTarget>::spell(const Problem& problem, Shape shape, std::size_t begin,
                             Spelling& spelling) {
  using Words = simd::Batch<std::uint32_t>;
  using Steps = simd::Batch<std::int32_t>;
  const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(problem.letters - 1)));
  const int length = shape.left + shape.right;
  const int span = length + shape.gap;
  const Words first_letter((1U << static_cast<unsigned>(bits)) - 1);
  const Words no_word(1U << static_cast<unsigned>(bits * length));
  alignas(64) std::uint32_t widened[Spelling::kBlock + kMaxWidth];
  std::copy_n(&problem.indices[begin], Spelling::kBlock + span, widened);
  for (std::size_t index = 0; index < Spelling::kBlock; index += Words::size) {
    const std::uint32_t* letters = &widened[index];
    Words word(0);
    Words reverse(0);
    for (int letter = 0; letter < length; ++letter) {
      const int offset = letter < shape.left ? letter : letter + shape.gap;
      const Words codes = Words::load_unaligned(letters + offset) & first_letter;
      word = word << bits | codes;
      reverse = reverse >> 2 | (codes ^ Words(3)) << (2 * length - 2);
    }
    const std::uint32_t* running = &problem.running_surprisal[begin + index];
    const auto steps = [&](int from, int to) -> Steps {
      return xsimd::bitwise_cast<std::int32_t>(Words::load_unaligned(running + to) -
                                               Words::load_unaligned(running + from));
    };
    const auto is_broken = xsimd::batch_bool_cast<std::uint32_t>(steps(0, span) < Steps(0));
    if (problem.both_strands) word = xsimd::min(word, reverse);
    xsimd::select(is_broken, no_word, word).store_unaligned(&spelling.words[index]);
    const Steps halves = steps(0, shape.left) + steps(span - shape.right, span);
    (xsimd::to_float(halves) * Problem::kStep).store_unaligned(&spelling.surprisals[index]);
  }
}

template struct Speller<simd::kTarget>;

}  // namespace randcore::motifs::discovery
