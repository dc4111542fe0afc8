#include "motifs/discovery/windows.hpp"

namespace randcore::motifs::discovery {

constexpr std::size_t kWidestVector = 16;

ScoreTable::ScoreTable(const Problem& problem, std::span<const double> log_probabilities)
    : width(static_cast<int>(log_probabilities.size()) / problem.letters),
      rows((width + problem.group - 1) / problem.group),
      stride((problem.letters + kWidestVector - 1) / kWidestVector * kWidestVector) {
  const auto letters = static_cast<std::size_t>(problem.letters);
  const std::size_t cells = log_probabilities.size();
  const auto fill = [&](std::vector<float>& table, const auto& scores) {
    table.resize(rows * stride);
    for (std::size_t row = 0, cell = 0; row < rows; ++row, cell += problem.group * letters) {
      for (std::size_t second = 0; second < (problem.group == 2 ? letters : 1); ++second) {
        const bool paired = problem.group == 2 && cell + letters < cells;
        const double base = paired ? scores[cell + letters + second] : 0;
        for (std::size_t first = 0; first < letters; ++first) {
          table[row * stride + second * 4 + first] =
              static_cast<float>(base + scores[cell + first]);
        }
      }
    }
  };
  fill(forward, log_probabilities.begin());
  // Reversing a matrix over ACGT complements it too.
  if (problem.both_strands) fill(reverse, log_probabilities.rbegin());
}

void scan_sequences(const Problem& problem, const ScoreTable& table, float threshold,
                    std::vector<Hit>& hits, std::vector<std::size_t>& ends) {
  hits.clear();
  ends.clear();
  scan_windows(problem, table, {0, problem.size()}, threshold, hits);
  std::size_t end = 0;
  for (const Range sequence : problem.sequences) {
    while (end < hits.size() && hits[end].position < sequence.end) ++end;
    ends.push_back(end);
  }
  jobs::checkpoint();
}

}  // namespace randcore::motifs::discovery
