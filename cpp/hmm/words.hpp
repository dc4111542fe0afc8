// Reading letters two or four at a time.
//
// To emit a letter c and move on is to multiply by the matrix M(c)[i][j] = P(c | i) A[i][j]. A word
// has the product of its letters' matrices, so with a table of all words a pass takes one step for
// each word. The table is indexed by token, and holds in order:
//
//   each letter as a sequence's last, which does not move on; each letter; all pairs; all fours.
//
// "Missing" counts as a letter that every state emits with probability 1. Where a letter depends on
// the one before, each word is tabulated for every letter that it can follow.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "hmm/layouts.hpp"
#include "hmm/model.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

using Token = std::uint16_t;

// A word and its two halves.
struct Joint {
  Token token, left, right, length;
};

class Words {
 public:
  // The longest words whose table fits in the cache and pays for its own making, if any do.
  static std::optional<Words> worthwhile(const Problem& problem, std::size_t stride) {
    constexpr std::size_t kMostCells = std::size_t{1} << 16, kPositionsToPayForARow = 8;
    const auto* letters = std::get_if<Letters>(&problem.emissions);
    if (letters == nullptr || !problem.known.empty()) return std::nullopt;
    const std::size_t states = problem.chain.states();
    for (const std::size_t length : {4U, 2U}) {
      const Words words(*letters, length);
      if (words.tokens() * stride * stride <= kMostCells &&
          words.tokens() * states * kPositionsToPayForARow <= problem.positions()) {
        return words;
      }
    }
    return std::nullopt;
  }

  std::size_t length() const { return length_; }
  std::size_t tokens() const { return first_four() + (length_ == 4 ? symbols_ * cube() : 0); }

  // Calls visit(token, i, j, P(letter | i), P(j | i)) for each entry of each one-letter matrix.
  template <class Visit>
  void for_letters(const Chain& chain, const Visit& visit) const {
    const std::size_t states = chain.states();
    for (std::size_t symbol = 0; symbol < symbols_; ++symbol) {
      for (std::size_t i = 0; i < states; ++i) {
        const double emission = letters_.probability(i, symbol);
        visit(static_cast<Token>(symbol), i, i, emission, 1.0);
        for (std::size_t j = 0; j < states; ++j) {
          visit(static_cast<Token>(symbols_ + symbol), i, j, emission,
                chain.transitions[i * states + j]);
        }
      }
    }
  }

  std::optional<std::size_t> cell(std::size_t state, Token token) const {
    return letters_.cell(state, token % symbols_);
  }
  bool moves_on(Token token) const { return token >= symbols_; }

  // Every word of several letters, each after its halves.
  std::vector<Joint> joints() const {
    std::vector<Joint> words;
    words.reserve(tokens());
    // The right half's context is the left half's last letter.
    const auto pair_up = [&](std::size_t first, std::size_t end, Token length) {
      const std::size_t in_context = (end - first) / letters_.contexts();
      for (std::size_t left = first; left < end; ++left) {
        const std::size_t rights = first + (left - first) % letters_.contexts() * in_context;
        for (std::size_t right = rights; right < rights + in_context; ++right) {
          words.push_back({static_cast<Token>(first_pair() + words.size()),
                           static_cast<Token>(left), static_cast<Token>(right), length});
        }
      }
    };
    pair_up(symbols_, first_pair(), 2);
    if (length_ == 4) pair_up(first_pair(), first_four(), 4);
    return words;
  }

  // A block is read as this many words, and then as single letters.
  std::size_t whole_words(const Block& block) const {
    return (block.last ? block.count - 1 : block.count) / length_;
  }

  Token single(const Block& block, std::size_t t) const {
    const std::size_t symbol = letters_.context(block, t) * base() + letters_.code(block.begin + t);
    return static_cast<Token>(symbols_ + symbol);
  }

  // The tokens stay valid until the next call.
  std::span<const Token> read(const Block& block) {
    std::size_t count = whole_words(block);
    if (length_ == 4) {
      encode<4>(block, count, first_four());
    } else {
      encode<2>(block, count, first_pair());
    }
    for (std::size_t t = count * length_; t < block.count; ++t) {
      buffer_[count++] = single(block, t);
    }
    if (block.last) buffer_[count - 1] -= static_cast<Token>(symbols_);
    return {buffer_.data(), count};
  }

  static constexpr std::size_t kMostSteps = kBlock / 2 + 1;

 private:
  Words(const Letters& letters, std::size_t length)
      : letters_(letters), symbols_(letters.symbols()), length_(length) {}

  std::size_t base() const { return letters_.letters + 1; }
  std::size_t cube() const { return base() * base() * base(); }
  std::size_t first_pair() const { return 2 * symbols_; }
  std::size_t first_four() const { return first_pair() + symbols_ * base(); }

  template <std::size_t kLength>
  void encode(const Block& block, std::size_t count, std::size_t first) {
    const std::uint8_t* __restrict codes = letters_.codes.data() + block.begin;
    Token* __restrict out = buffer_.data();
    const auto radix = static_cast<Token>(base());
    const auto highest = static_cast<std::uint8_t>(letters_.letters);
    for (std::size_t word = 0; word < count; ++word) {
      Token value = 0;
      for (std::size_t k = 0; k < kLength; ++k) {
        value = static_cast<Token>(value * radix + std::min(codes[word * kLength + k], highest));
      }
      out[word] = static_cast<Token>(first + value);
    }
    if (letters_.order == 0 || count == 0) return;
    const auto in_context = static_cast<Token>(kLength == 4 ? cube() * radix : base() * radix);
    out[0] += static_cast<Token>(letters_.context(block, 0) * in_context);
    for (std::size_t word = 1; word < count; ++word) {
      out[word] += static_cast<Token>(std::min(codes[word * kLength - 1], highest) * in_context);
    }
  }

  Letters letters_;
  std::size_t symbols_, length_;
  std::array<Token, kMostSteps> buffer_{};
};

template <class Layout>
std::size_t cells(const Layout& layout) {
  return layout.stride() * layout.stride();
}

// A matrix for each token.
template <class Layout>
class Matrices {
 public:
  Matrices(Layout layout, std::size_t tokens, double value)
      : layout_(layout), values_(tokens * cells(layout), value) {}

  double* row(std::size_t token, std::size_t i) {
    return values_.data() + token * cells(layout_) + i * layout_.stride();
  }

 private:
  Layout layout_;
  Buffer values_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
