#include "motifs/discovery/framing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "motifs/discovery/gibbs.hpp"

namespace randcore::motifs::discovery {
namespace {

constexpr int kShift = 3;       // The margin at a fixed width.
constexpr int kGrowth = 6;      // The most that a range of widths adds to it.
constexpr float kLostSite = 3;  // The cost of moving a site off its sequence.
constexpr int kSweepsPerStep = 2;
// No background is exact, so with enough sites any column seems to gain. It must gain this a site.
constexpr float kSlack = 0.04F;
constexpr float kFaintHit = 0.01F;

// The letters of the sites and of `margin` columns on each side.
struct Columns {
  int margin;
  int width;
  std::vector<double> counts;
  std::vector<double> surprisals;
};

Columns gather(const Problem& problem, const Posterior& posterior) {
  const int room = std::clamp(problem.max_width - posterior.width, 0, kGrowth);
  const int margin = kShift + std::max(room, problem.min_width - posterior.width);
  const int width = posterior.width + 2 * margin;
  Columns columns{margin, width,
                  std::vector<double>(static_cast<std::size_t>(width) * problem.letters),
                  std::vector<double>(width)};
  const Text text = problem.text();
  for (const Hit& hit : posterior.hits) {
    if (hit.weight < kFaintHit) continue;
    int begin = 0;
    int end = posterior.width;
    while (begin > -margin && text.has_letter(std::size_t{hit.position} + begin - 1)) --begin;
    while (end < posterior.width + margin && text.has_letter(hit.position + end)) ++end;
    const auto column_of = [&](int offset) {
      return hit.reverse ? width - 1 - (offset + margin) : offset + margin;
    };
    // A site is lost once, at the first column that it lacks.
    if (begin > -margin) columns.surprisals[column_of(begin - 1)] -= hit.weight * kLostSite;
    if (end < width - margin) columns.surprisals[column_of(end)] -= hit.weight * kLostSite;
    const unsigned flip = hit.reverse ? 3 : 0;
    for (int offset = begin; offset < end; ++offset) {
      const std::size_t position = std::size_t{hit.position} + offset;
      const auto column = static_cast<std::size_t>(column_of(offset));
      columns.counts[column * problem.letters + (text.codes[position] ^ flip)] += hit.weight;
      columns.surprisals[column] += hit.weight * (problem.surprisal(position) - kSlack);
    }
  }
  return columns;
}

struct Frame {
  int begin = 0;
  int end = 0;
  double gain = kNoEvidence;

  void consider(const Frame& other) {
    if (other.gain > gain) *this = other;
  }
};

std::vector<double> column_gains(const Problem& problem, const Columns& columns) {
  std::vector<double> gains = columns.surprisals;
  for (std::size_t column = 0; column < gains.size(); ++column) {
    gains[column] +=
        kLogWidthRatio +
        problem.prior.log_marginal(
            std::span(columns.counts).subspan(column * problem.letters, problem.letters));
  }
  return gains;
}

Frame best_plain_frame(const Problem& problem, std::span<const double> gains) {
  const int width = static_cast<int>(gains.size());
  Frame best;
  for (int begin = 0; begin < width; ++begin) {
    double gain = 0;
    for (int end = begin + 1; end <= std::min(width, begin + problem.max_width); ++end) {
      gain += gains[end - 1];
      if (end - begin >= problem.min_width) best.consider({begin, end, gain});
    }
  }
  return best;
}

// Sums over pairs of columns how alike one is to the other's complement, beyond chance. This picks
// the centre of a palindrome at little cost.
double symmetry(const Problem& problem, const Columns& columns, int twice_centre, double sites) {
  double sum = 0;
  for (int left = (twice_centre - 1) / 2, right = twice_centre - left;
       left >= 0 && right < columns.width && right - left < problem.max_width; --left, ++right) {
    for (int letter = 0; letter < 4; ++letter) {
      const double expected = sites * problem.frequencies[letter];
      sum += (columns.counts[left * 4 + letter] - expected) *
             (columns.counts[right * 4 + complement(letter)] - expected);
    }
  }
  return sum;
}

Frame best_palindromic_frame(const Problem& problem, const Columns& columns,
                             std::span<const double> gains, double sites) {
  Frame centre;
  for (int twice = problem.min_width - 1; twice <= 2 * columns.width - problem.min_width - 1;
       ++twice) {
    if (problem.min_width == problem.max_width && (twice + problem.min_width) % 2 == 0) continue;
    centre.consider({twice / 2, (twice + 1) / 2, symmetry(problem, columns, twice, sites)});
  }
  Frame best;
  double gain = 0;
  for (int left = centre.begin, right = centre.end;
       left >= 0 && right < columns.width && right - left < problem.max_width; --left, ++right) {
    std::array<double, 4> tied{};
    for (int letter = 0; letter < 4; ++letter) {
      tied[letter] =
          columns.counts[left * 4 + letter] + columns.counts[right * 4 + complement(letter)];
    }
    gain += left == right ? gains[left]
                          : problem.prior.log_marginal(tied) + 2 * kLogWidthRatio +
                                columns.surprisals[left] + columns.surprisals[right];
    if (right - left + 1 >= problem.min_width) best.consider({left, right + 1, gain});
  }
  return best;
}

// The frames other than the present one that promise most.
std::vector<Candidate> propose(const Problem& problem, const Candidate& candidate,
                               const Posterior& posterior) {
  const Columns columns = gather(problem, posterior);
  const std::vector<double> gains = column_gains(problem, columns);
  std::vector<Candidate> proposals;
  const auto add = [&](const Frame& frame, bool palindrome) {
    const bool moved = frame.begin != columns.margin || frame.end != columns.width - columns.margin;
    if (!moved && palindrome == candidate.palindrome) return;
    const auto letters = static_cast<std::size_t>(problem.letters);
    const auto counts = std::span(columns.counts)
                            .subspan(frame.begin * letters, (frame.end - frame.begin) * letters);
    Candidate& proposal = proposals.emplace_back(fit_counts(problem, counts, palindrome));
    proposal.rate = candidate.rate;
    proposal.evidence = kNoEvidence;
  };
  const Frame plain = best_plain_frame(problem, gains);
  add(plain, false);
  if (problem.both_strands) {
    // A palindrome's sites can lie on either strand, which doubles the likelihood of each.
    const Frame tied = best_palindromic_frame(problem, columns, gains, posterior.sites);
    if (tied.gain + posterior.sites * std::numbers::ln2 > plain.gain) add(tied, true);
  }
  return proposals;
}

}  // namespace

Candidate refine(const Problem& problem, Candidate candidate, int steps, int turns,
                 random::Engine* engine) {
  const auto improve = [&](Candidate start, Posterior& sites) {
    if (engine == nullptr) return run_em(problem, std::move(start), steps, sites);
    return run_em(problem, run_gibbs(problem, start, kSweepsPerStep * steps, *engine), 1, sites);
  };
  const bool allowed = candidate.width >= problem.min_width && candidate.width <= problem.max_width;
  Posterior posterior;
  Posterior trial;
  candidate.evidence = kNoEvidence;
  candidate = allowed ? improve(candidate, posterior) : run_em(problem, candidate, 1, posterior);
  if (!allowed) candidate.evidence = kNoEvidence;
  for (int turn = 0; turn < turns; ++turn) {
    bool improved = false;
    for (Candidate& proposal : propose(problem, candidate, posterior)) {
      proposal = improve(proposal, trial);
      const double slack = kSlack * posterior.sites * (proposal.width - candidate.width);
      if (proposal.evidence - slack <= candidate.evidence) continue;
      candidate = std::move(proposal);
      std::swap(posterior, trial);
      improved = true;
    }
    if (!improved) break;
  }
  return candidate;
}

}  // namespace randcore::motifs::discovery
