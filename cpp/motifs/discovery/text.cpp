#include "motifs/discovery/text.hpp"

#include <array>
#include <numeric>

namespace randcore::motifs::discovery {

std::vector<Range> unbroken_runs(const Text& text) {
  std::vector<Range> runs;
  for (std::size_t position = 0; position < text.codes.size(); ++position) {
    const std::size_t begin = position;
    while (text.has_letter(position)) ++position;
    if (position > begin) runs.push_back({begin, position});
  }
  return runs;
}

std::vector<double> letter_frequencies(const Text& text) {
  std::array<std::size_t, 256> counts{};
  for (const std::uint8_t code : text.codes) ++counts[code];
  std::vector<double> frequencies(text.letters);
  for (int letter = 0; letter < text.letters; ++letter) {
    const std::size_t opposite = text.both_strands ? counts[complement(letter)] : 0;
    frequencies[letter] = static_cast<double>(counts[letter] + opposite + 1);
  }
  const double total = std::accumulate(frequencies.begin(), frequencies.end(), 0.0);
  for (double& frequency : frequencies) frequency /= total;
  return frequencies;
}

}  // namespace randcore::motifs::discovery
