// One search's sequences, background and options, laid out for the kernels. It never changes once
// built, so threads can share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/discovery/prior.hpp"
#include "motifs/discovery/text.hpp"

namespace randcore::motifs::discovery {

// How many sites a sequence holds: one, none or one, or any number that do not overlap.
enum class Model { kOops, kZoops, kAnr };

constexpr int kMaxWidth = 100;

struct Options {
  Model model = Model::kZoops;
  int min_width = 1;
  int max_width = 1;
  std::vector<Family> families;
};

class Problem {
 public:
  // Surprisals are summed as integers, in these steps of a natural logarithm.
  static constexpr float kStep = 1.0F / 1024;
  // What a missing code adds to a window's score.
  static constexpr float kMissingScore = -10000;
  // Vector loads may reach this far beyond the last position.
  static constexpr std::size_t kPadding = 256;

  // `ends` are the positions after each sequence, and `probabilities` each letter's background.
  Problem(const Text& text, std::span<const std::int64_t> ends,
          std::span<const float> probabilities, const Options& options);

  [[nodiscard]] Text text() const { return {codes_, letters, both_strands}; }
  [[nodiscard]] std::size_t size() const { return codes_.size(); }

  // Minus the log background probability of `width` letters.
  [[nodiscard]] float surprisal(std::size_t position, std::size_t width = 1) const {
    const std::uint32_t steps = running_surprisal[position + width] - running_surprisal[position];
    return static_cast<float>(static_cast<std::int32_t>(steps)) * kStep;
  }

  // The places for a site in a sequence, counting each strand.
  [[nodiscard]] double places(std::size_t sequence, int width) const;

  int letters;
  bool both_strands;
  Model model;
  int min_width;
  int max_width;
  std::vector<double> frequencies;
  ColumnPrior prior;
  std::vector<Range> sequences;
  std::vector<Range> runs;
  // How many letters one look-up scores: two if a table of their pairs has at most 16 entries.
  int group;
  // The number that the `group` letters from each position spell in base 4, first letter lowest,
  // with 0 for a missing one.
  std::vector<std::uint8_t> indices;
  // Wraps around, so only differences have a meaning.
  std::vector<std::uint32_t> running_surprisal;

 private:
  std::vector<std::uint8_t> codes_;
  std::vector<std::size_t> first_run_;
};

}  // namespace randcore::motifs::discovery
