#include "motifs/discovery/copies.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace randcore::motifs::discovery {
namespace {

constexpr std::uint64_t kBase = 0x9E3779B97F4A7C15;
constexpr int kSeedBits = 28;
constexpr int kGiveUp = 16;  // An alignment ends once it has fallen this far below its best.

struct Extension {
  int score = 0;
  std::size_t length = 0;
};

// Aligns the letters from `copy` on, in direction `step`, with those from `source` on.
Extension extend(const Text& text, std::size_t copy, std::size_t source, int step, bool reverse) {
  Extension best;
  int score = 0;
  int previous = -1;
  int run = 0;
  for (std::size_t length = 1; text.has_letter(copy) && text.has_letter(source) && source < copy &&
                               score > best.score - kGiveUp;
       ++length, copy += step, source += reverse ? -step : step) {
    const int letter = text.codes[source];
    run = letter == previous ? run + 1 : 0;
    previous = letter;
    score += text.codes[copy] == (reverse ? complement(letter) : letter) ? int{run < 2} : -2;
    if (score > best.score) best = {score, length};
  }
  return best;
}

// A polynomial hash of the last few letters, and of their reverse complement.
class RollingHash {
 public:
  RollingHash(const Text& text, std::size_t length) : text_(text), length_(length) {
    for (std::size_t index = 0; index < length; ++index) top_ *= kBase;
    // Newton's iteration for the inverse modulo 2^64.
    for (int round = 0; round < 6; ++round) inverse_ *= 2 - kBase * inverse_;
  }

  void restart() { forward_ = reverse_ = seen_ = 0; }

  // Returns whether there are enough letters for a hash.
  bool push(std::size_t position) {
    const int letter = text_.codes[position];
    forward_ = forward_ * kBase + letter;
    reverse_ += top_ * complement(letter);
    if (++seen_ > length_) {
      const int oldest = text_.codes[position - length_];
      forward_ -= top_ * oldest;
      reverse_ -= complement(oldest);
    }
    reverse_ *= inverse_;
    return seen_ >= length_;
  }

  [[nodiscard]] std::uint64_t value() const {
    const std::uint64_t hash = text_.both_strands ? std::min(forward_, reverse_) : forward_;
    return (hash ^ (hash >> 32U)) * kBase;
  }

 private:
  Text text_;
  std::size_t length_;
  std::uint64_t top_ = 1;
  std::uint64_t inverse_ = 1;
  std::uint64_t forward_ = 0;
  std::uint64_t reverse_ = 0;
  std::size_t seen_ = 0;
};

struct Copy {
  Range range;
  std::size_t source = 0;  // Where the earlier stretch begins.
};

// The copy around two seeds of `length` letters that end at `last` and at `earlier`, if any.
Copy find_copy(const Text& text, std::size_t last, std::size_t earlier, std::size_t length,
               int min_score) {
  for (const bool reverse : {false, true}) {
    if (reverse && !text.both_strands) break;
    const std::size_t source = reverse ? earlier + 1 - length : earlier;
    const Extension left = extend(text, last, source, -1, reverse);
    const Extension right = extend(text, last + 1, reverse ? source - 1 : source + 1, 1, reverse);
    if (left.score + right.score >= min_score) {
      return {{last + 1 - left.length, last + 1 + right.length},
              reverse ? source - right.length : source + 1 - left.length};
    }
  }
  return {};
}

// Where a copy's source begins, or that of the copy which it copies.
std::size_t original(std::span<const Copy> earlier, const Copy& copy) {
  const std::size_t middle = copy.source + copy.range.size() / 2;
  const auto found = std::ranges::upper_bound(earlier, middle, {},
                                              [](const Copy& other) { return other.range.end; });
  return found != earlier.end() && found->range.begin <= middle ? found->source : copy.source;
}

std::vector<Copy> find_copies(const Text& text, int min_score) {
  std::vector<Copy> copies;
  const auto length = static_cast<std::size_t>(std::ceil(kSeedBits / std::log2(text.letters)));
  const auto bits = static_cast<unsigned>(std::bit_width(text.codes.size() / 4 + 1));
  struct Seed {
    std::uint32_t last = 0;
    std::uint32_t check = 0;
  };
  std::vector<Seed> seeds(std::size_t{1} << bits);
  RollingHash hash(text, length);
  for (const Range run : unbroken_runs(text)) {
    hash.restart();
    for (std::size_t position = run.begin; position < run.end; ++position) {
      checkpoint_at(position);
      if (!hash.push(position)) continue;
      // One word in four is kept, chosen by its content so that both copies choose alike.
      const std::uint64_t value = hash.value();
      if (value >> 62U != 0) continue;
      Seed& seed = seeds[value >> (62 - bits)];
      const auto check = static_cast<std::uint32_t>(value);
      const Copy copy = seed.last != 0 && seed.check == check
                            ? find_copy(text, position, seed.last, length, min_score)
                            : Copy{};
      if (copy.range.size() == 0) {
        seed = {static_cast<std::uint32_t>(position), check};
        continue;
      }
      copies.push_back({copy.range, original(copies, copy)});
      position = std::max(position, copy.range.end - 1);
      hash.restart();
    }
  }
  return copies;
}

}  // namespace

void mask_copies(const Text& text, int min_score, std::size_t common,
                 std::span<std::uint8_t> masked) {
  const std::vector<Copy> copies = find_copies(text, min_score);
  std::vector<std::size_t> begins;
  std::vector<std::size_t> ends;
  for (const Copy& copy : copies) {
    begins.push_back(copy.source);
    ends.push_back(copy.source + copy.range.size());
  }
  std::ranges::sort(begins);
  std::ranges::sort(ends);
  for (const Copy& copy : copies) {
    const std::size_t middle = copy.source + copy.range.size() / 2;
    const auto sharing = (std::ranges::upper_bound(begins, middle) - begins.begin()) -
                         (std::ranges::upper_bound(ends, middle) - ends.begin());
    if (static_cast<std::size_t>(sharing) >= common) continue;
    std::ranges::fill(masked.subspan(copy.range.begin, copy.range.size()), kMissing);
  }
}

}  // namespace randcore::motifs::discovery
