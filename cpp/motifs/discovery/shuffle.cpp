#include "motifs/discovery/shuffle.hpp"

#include <array>
#include <utility>
#include <vector>

namespace randcore::motifs::discovery {
namespace {

constexpr std::size_t kMostContexts = 64;
constexpr std::size_t kLettersPerContext = 6;

// A stretch as a graph: its contexts are the vertices, and each letter is an edge to the next.
class EulerShuffle {
 public:
  EulerShuffle(int letters, int most_order, random::Engine& engine)
      : letters_(letters), most_order_(most_order), engine_(engine) {}

  void shuffle(std::span<std::uint8_t> codes) {
    std::size_t contexts = 1;
    std::size_t first = 0;
    for (int order = 0;
         order < most_order_ &&
         contexts * letters_ <= std::min(kMostContexts, codes.size() / kLettersPerContext);
         ++order) {
      contexts *= letters_;
      first = first * letters_ + codes.front();
      codes = codes.subspan(1);
    }
    std::size_t last = first;
    for (std::size_t context = 0; context < contexts; ++context) {
      exits_[context].clear();
      shifted_[context] = contexts == 1 ? 0 : context * letters_ % contexts;
    }
    has_memory_ = contexts > 1;
    for (const std::uint8_t letter : codes) {
      exits_[last].push_back(letter);
      last = next(last, letter);
    }
    choose_last_exits(contexts, last);
    walk(first, last, codes);
  }

 private:
  [[nodiscard]] std::size_t next(std::size_t context, std::uint8_t letter) const {
    return has_memory_ ? shifted_[context] + letter : 0;
  }

  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(engine_.uniform() * static_cast<double>(count));
  }

  // A path uses every edge if the last exits form a tree that leads to its end. Wilson's algorithm
  // draws that tree uniformly; each context's last exit goes to the front of its list.
  void choose_last_exits(std::size_t contexts, std::size_t last) {
    std::array<bool, kMostContexts> in_tree{};
    in_tree[last] = true;
    for (std::size_t start = 0; start < contexts; ++start) {
      if (exits_[start].empty()) continue;
      for (std::size_t at = start; !in_tree[at]; at = next(at, exits_[at].front())) {
        std::swap(exits_[at].front(), exits_[at][below(exits_[at].size())]);
      }
      for (std::size_t at = start; !in_tree[at]; at = next(at, exits_[at].front()))
        in_tree[at] = true;
    }
  }

  void walk(std::size_t at, std::size_t last, std::span<std::uint8_t> codes) {
    for (std::size_t index = 0; index < codes.size(); ++index) {
      checkpoint_at(index);
      std::vector<std::uint8_t>& exits = exits_[at];
      const std::size_t reserved = at != last && exits.size() > 1 ? 1 : 0;
      codes[index] = std::exchange(exits[reserved + below(exits.size() - reserved)], exits.back());
      exits.pop_back();
      at = next(at, codes[index]);
    }
  }

  std::size_t letters_;
  int most_order_;
  random::Engine& engine_;
  bool has_memory_ = false;
  std::array<std::size_t, kMostContexts> shifted_{};
  std::array<std::vector<std::uint8_t>, kMostContexts> exits_;
};

}  // namespace

void shuffle_keeping_words(const Text& text, int most_order, random::Engine& engine,
                           std::span<std::uint8_t> shuffled) {
  EulerShuffle euler(text.letters, most_order, engine);
  for (const Range run : unbroken_runs(text)) {
    jobs::checkpoint();
    euler.shuffle(shuffled.subspan(run.begin, run.size()));
  }
}

}  // namespace randcore::motifs::discovery
