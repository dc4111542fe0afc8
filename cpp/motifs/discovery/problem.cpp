#include "motifs/discovery/problem.hpp"

#include <cmath>

namespace randcore::motifs::discovery {

Problem::Problem(const Text& text, std::span<const std::int64_t> ends,
                 std::span<const float> probabilities, const Options& options)
    : letters(text.letters),
      both_strands(text.both_strands),
      model(options.model),
      min_width(options.min_width),
      max_width(options.max_width),
      frequencies(letter_frequencies(text)),
      prior(options.families, frequencies),
      runs(unbroken_runs(text)),
      group(letters <= 4 ? 2 : 1),
      indices(text.codes.size() + kPadding),
      running_surprisal(text.codes.size() + kPadding + 1),
      codes_(text.codes.begin(), text.codes.end()),
      first_run_{0} {
  for (const std::int64_t end : ends) {
    sequences.push_back(
        {sequences.empty() ? 0 : sequences.back().end, static_cast<std::size_t>(end)});
    std::size_t run = first_run_.back();
    while (run < runs.size() && runs[run].begin < sequences.back().end) ++run;
    first_run_.push_back(run);
  }
  for (std::size_t position = 0; position < indices.size(); ++position) {
    checkpoint_at(position);
    const bool known = text.has_letter(position);
    if (known) indices[position] = text.codes[position];
    if (group == 2 && position > 0) indices[position - 1] += indices[position] * 4;
    const float value = known ? kStep / 2 - std::log(probabilities[position]) : kMissingScore;
    const auto steps = static_cast<std::uint32_t>(static_cast<std::int32_t>(value / kStep));
    running_surprisal[position + 1] = running_surprisal[position] + steps;
  }
}

double Problem::places(std::size_t sequence, int width) const {
  const auto length = static_cast<std::size_t>(width);
  std::size_t count = 0;
  for (std::size_t run = first_run_[sequence]; run < first_run_[sequence + 1]; ++run) {
    if (runs[run].size() >= length) count += runs[run].size() - length + 1;
  }
  return static_cast<double>(both_strands ? 2 * count : count);
}

}  // namespace randcore::motifs::discovery
