#include "motifs/discovery/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <string>

#include "motifs/discovery/em.hpp"

namespace randcore::motifs::discovery {
namespace {

constexpr std::size_t kMaxWindows = 50000;
constexpr std::size_t kMaxSequences = 40;
constexpr double kMismatchScore = -256;  // Far beyond any window's surprisal.
constexpr int kLargestRadius = 8;
constexpr int kFrameMoves = 2;
// Of a start, for each letter. The neighbours of a likelier window, as of poly-A, are no evidence.
constexpr float kLeastSurprisal = 1;

// A bit for each letter of each column: bit 4 * column + letter.
using Letters = std::array<std::uint64_t, kMaxWordWidth / 16>;

// Counts, for each letter of each column, the sets of letters that hold it: at most 255.
class Votes {
 public:
  void add(const Letters& letters) {
    for (std::size_t half = 0; half < letters.size(); ++half) {
      for (std::size_t bit = 0; bit < 8; ++bit) {
        bytes_[half][bit] += (letters[half] >> bit) & 0x0101010101010101U;
      }
    }
  }

  [[nodiscard]] int count(int column, int letter) const {
    const auto bit = static_cast<unsigned>(4 * column + letter);
    return static_cast<std::uint8_t>(bytes_[bit / 64][bit % 8] >> (bit % 64 / 8 * 8));
  }

 private:
  std::array<std::array<std::uint64_t, 8>, Letters().size()> bytes_{};
};

class Branching {
 public:
  Branching(const Problem& problem, int width) : width_(width) {
    std::vector<std::uint8_t>& codes = neighbours_.codes;
    for (std::size_t sequence = 0; sequence < problem.sequences.size(); ++sequence) {
      const double places = problem.places(sequence, width);
      if (places == 0 || codes.size() + 2 * problem.sequences[sequence].size() > kMaxWindows)
        continue;
      append(problem, problem.sequences[sequence]);
      if (neighbours_.ends.size() == kMaxSequences) break;
    }
    const std::size_t size = codes.size();
    codes.resize(size + kMaxWordWidth, kMissing);
    neighbours_.handicaps.resize(size);
    neighbours_.distances.resize(size);
    neighbours_.nearest.resize(size + 1);
    neighbours_.nearest_ends.resize(neighbours_.ends.size());
    letters_.resize(size + 1);
    for (std::size_t window = size, run = 0; window-- > 0;) {
      run = codes[window] < 4 ? run + 1 : 0;
      neighbours_.handicaps[window] = run < static_cast<std::size_t>(width) ? Neighbours::kFar : 0;
      const Letters& next = letters_[window + 1];
      letters_[window] = {next[0] << 4U | 1U << (codes[window] & 3U),
                          next[1] << 4U | next[0] >> 60U};
    }
  }

  // Returns the total distance of the word that it reaches from a window.
  int descend(std::size_t window, std::vector<std::uint8_t>& word) {
    word.assign(&neighbours_.codes[window], &neighbours_.codes[window + width_]);
    return simd::dispatch<Distances>([&](auto distances) {
      distances.measure(neighbours_, word);
      for (int step = 0; step < width_ / 2; ++step) {
        const auto [gain, column, letter] = best_change(word);
        if (gain <= 0) break;
        distances.update(neighbours_, column, word[column], letter);
        word[column] = letter;
      }
      return neighbours_.total_distance;
    });
  }

  std::vector<std::size_t> starts;

 private:
  struct Change {
    int gain = 0;
    int column = 0;
    std::uint8_t letter = 0;
  };

  void append(const Problem& problem, Range range) {
    std::vector<std::uint8_t>& codes = neighbours_.codes;
    const std::span<const std::uint8_t> forward =
        problem.text().codes.subspan(range.begin, range.size());
    for (std::size_t position = range.begin; position < range.end; ++position) {
      if (problem.surprisal(position, width_) > kLeastSurprisal * static_cast<float>(width_)) {
        starts.push_back(codes.size() + position - range.begin);
      }
    }
    codes.insert(codes.end(), forward.begin(), forward.end());
    for (std::size_t index = forward.size() - 1; problem.both_strands && index-- > 0;) {
      codes.push_back(forward[index] < 4 ? complement(forward[index]) : kMissing);
    }
    codes.resize((codes.size() / Neighbours::kBlock + 1) * Neighbours::kBlock, kMissing);
    neighbours_.ends.push_back(codes.size());
  }

  // A change brings a sequence nearer if any of its nearest windows has the new letter, and takes
  // it further if all of them have the old one.
  [[nodiscard]] Change best_change(std::span<const std::uint8_t> word) const {
    Votes any;
    Votes all;
    std::size_t index = 0;
    for (const std::size_t end : neighbours_.nearest_ends) {
      Letters in_any = {0, 0};
      Letters in_all = {~std::uint64_t{0}, ~std::uint64_t{0}};
      for (; index < end; ++index) {
        const Letters& letters = letters_[neighbours_.nearest[index]];
        in_any = {in_any[0] | letters[0], in_any[1] | letters[1]};
        in_all = {in_all[0] & letters[0], in_all[1] & letters[1]};
      }
      any.add(in_any);
      all.add(in_all);
    }
    Change best;
    for (int column = 0; column < width_; ++column) {
      const int loss = all.count(column, word[column]);
      for (std::uint8_t letter = 0; letter < 4; ++letter) {
        const int gain = letter == word[column] ? 0 : any.count(column, letter) - loss;
        if (gain > best.gain) best = {gain, column, letter};
      }
    }
    return best;
  }

  int width_;
  Neighbours neighbours_;
  std::vector<Letters> letters_;
};

int largest_radius(std::size_t width) {
  return std::min(static_cast<int>(width) / 3, kLargestRadius);
}

double log_ball_size(int width, int radius) {
  double size = 1;
  double shell = 1;
  for (int changes = 1; changes <= radius; ++changes)
    size += shell *= 3.0 * (width - changes + 1) / changes;
  return std::log(size);
}

// Returns the evidence for a ball, and leaves its sites in `posterior`.
double weigh_ball(const Problem& problem, const Ball& ball, Posterior& posterior) {
  const int width = static_cast<int>(ball.word.size());
  std::vector<double> scores(4 * ball.word.size(), kMismatchScore);
  for (int column = 0; column < width; ++column) scores[4 * column + ball.word[column]] = 0;
  const ScoreTable table(problem, scores);
  const double log_size = log_ball_size(width, ball.radius);
  scan_sequences(problem, table, static_cast<float>(kMismatchScore * ball.radius), posterior.hits,
                 posterior.ends);
  for (Hit& hit : posterior.hits) {
    hit.score = problem.surprisal(hit.position, width) - static_cast<float>(log_size);
  }
  const Placement placement(problem, width);
  placement.weigh(placement.rate_given(static_cast<double>(problem.sequences.size())), posterior);
  const double rate = placement.rate_given(posterior.sites);
  placement.weigh(rate, posterior);
  return posterior.log_likelihood_ratio + placement.log_occam_factor(posterior.sites, rate) +
         log_shape_prior(problem, width, false) - width * std::log(4.0) -
         std::log(largest_radius(width));
}

// Tries the wider radii; EM finds whatever is closer.
Ball best_radius(const Problem& problem, const std::vector<std::uint8_t>& word) {
  Ball best{word, 0, kNoEvidence};
  Posterior posterior;
  for (Ball ball{word, largest_radius(word.size())}; 2 * ball.radius >= largest_radius(word.size());
       --ball.radius) {
    ball.evidence = weigh_ball(problem, ball, posterior);
    if (ball.evidence > best.evidence) best = ball;
  }
  return best;
}

// The commonest letters of the sites, with `kFrameMoves` more columns on each side.
std::vector<std::uint8_t> wider_consensus(const Problem& problem, const Ball& ball) {
  const int width = static_cast<int>(ball.word.size()) + 2 * kFrameMoves;
  std::vector<double> counts(4 * static_cast<std::size_t>(width));
  for (Hit hit : expect(problem, ball).hits) {
    hit.position -= std::min<std::uint32_t>(hit.position, kFrameMoves);
    const bool fits = hit.position > 0 && hit.position + width < problem.size() &&
                      problem.surprisal(hit.position, width) > 0;
    if (fits) count_hit(problem, hit, hit.weight, counts);
  }
  std::vector<std::uint8_t> word;
  for (auto column = counts.begin(); column != counts.end(); column += 4) {
    word.push_back(static_cast<std::uint8_t>(std::max_element(column, column + 4) - column));
  }
  return word;
}

// Shifts, grows and trims a word while that adds evidence.
Ball reframe(const Problem& problem, Ball best) {
  for (double before = kNoEvidence; best.evidence > before;) {
    before = best.evidence;
    const std::vector<std::uint8_t> wider = wider_consensus(problem, best);
    for (int left = 0; left <= 2 * kFrameMoves; ++left) {
      for (int right = 0; right <= 2 * kFrameMoves; ++right) {
        const int width = static_cast<int>(wider.size()) - left - right;
        if (width < std::max(problem.min_width, 3) ||
            width > std::min(problem.max_width, kMaxWordWidth))
          continue;
        const Ball ball = best_radius(problem, {wider.begin() + left, wider.end() - right});
        if (ball.evidence > best.evidence) best = ball;
      }
    }
  }
  return best;
}

}  // namespace

Ball search_neighbours(const Problem& problem, int width, std::size_t starts, double enough) {
  Branching branching(problem, width);
  branching.starts.resize(std::min(starts, branching.starts.size()));
  Ball best{{}, 0, kNoEvidence};
  std::vector<std::uint8_t> word;
  std::set<std::string> weighed;
  double best_unframed = kNoEvidence;
  int record = std::numeric_limits<int>::max() - 1;
  for (const std::size_t window : branching.starts) {
    jobs::checkpoint();
    const int distance = branching.descend(window, word);
    if (distance > record + 1) continue;
    record = std::min(record, distance);
    if (!weighed.emplace(word.begin(), word.end()).second) continue;
    Ball ball = best_radius(problem, word);
    if (ball.evidence <= best_unframed) continue;
    best_unframed = ball.evidence;
    ball = reframe(problem, ball);
    if (ball.evidence > best.evidence) best = ball;
    if (best.evidence > enough) break;
  }
  return best;
}

Posterior expect(const Problem& problem, const Ball& ball) {
  Posterior posterior;
  weigh_ball(problem, ball, posterior);
  return posterior;
}

}  // namespace randcore::motifs::discovery
