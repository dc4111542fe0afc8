#include "motifs/discovery/gibbs.hpp"

#include <cmath>

namespace randcore::motifs::discovery {
namespace {

class Sampler {
 public:
  Sampler(const Problem& problem, const Candidate& start, random::Engine& engine)
      : counts(start.probabilities.size()),
        problem_(problem),
        placement_(problem, start.width),
        palindrome_(start.palindrome),
        engine_(engine),
        sites_of_(problem.sequences.size()) {
    Posterior posterior = expect(problem, start);
    for (std::size_t sequence = 0; sequence < sites_of_.size(); ++sequence) {
      draw(posterior.hits_of(sequence), sites_of_[sequence]);
    }
  }

  void sweep() {
    for (std::size_t sequence = 0; sequence < sites_of_.size(); ++sequence) {
      jobs::checkpoint();
      for (const Hit& site : sites_of_[sequence]) tally(site, -1);
      hits_.clear();
      placement_.find_hits(predictive_table(), sequence, hits_);
      placement_.weigh(sequence, placement_.rate_given(sites), hits_);
      draw(hits_, sites_of_[sequence]);
    }
  }

  std::vector<double> counts;
  double sites = 0;

 private:
  void tally(const Hit& site, double sign) {
    count_hit(problem_, site, sign, counts);
    sites += sign;
  }

  // The counts of the other sites, and a pseudocount in proportion to the background.
  [[nodiscard]] ScoreTable predictive_table() const {
    const double pseudocount = std::sqrt(problem_.letters) / 2;
    const double total = (palindrome_ ? 2 * sites : sites) + pseudocount;
    std::vector<double> scores(counts.size());
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      const double count = counts[cell] + (palindrome_ ? counts[counts.size() - 1 - cell] : 0);
      scores[cell] =
          std::log((count + pseudocount * problem_.frequencies[cell % problem_.letters]) / total);
    }
    return {problem_, scores};
  }

  // From the last hit back, each is drawn given that no later rival was.
  void draw(std::span<const Hit> hits, std::vector<Hit>& chosen) {
    chosen.clear();
    double passed = 0;
    for (std::size_t index = hits.size(), last = index; index-- > 0;) {
      const Hit& hit = hits[index];
      while (!placement_.conflict(hits[last - 1], hit)) passed -= hits[--last].weight;
      const bool is_free = chosen.empty() || !placement_.conflict(chosen.back(), hit);
      if (is_free && engine_.uniform() * (1 - passed) < hit.weight) {
        chosen.push_back(hit);
        tally(hit, 1);
      }
      passed += hit.weight;
    }
  }

  const Problem& problem_;
  Placement placement_;
  bool palindrome_;
  random::Engine& engine_;
  std::vector<std::vector<Hit>> sites_of_;
  std::vector<Hit> hits_;
};

}  // namespace

Candidate run_gibbs(const Problem& problem, const Candidate& start, int sweeps,
                    random::Engine& engine) {
  Sampler sampler(problem, start, engine);
  const int kept = (sweeps + 1) / 2;
  for (int sweep = kept; sweep < sweeps; ++sweep) sampler.sweep();
  std::vector<double> counts(sampler.counts.size());
  double sites = 0;
  for (int sweep = 0; sweep < kept; ++sweep) {
    sampler.sweep();
    for (std::size_t cell = 0; cell < counts.size(); ++cell)
      counts[cell] += sampler.counts[cell] / kept;
    sites += sampler.sites / kept;
  }
  Candidate result = fit_counts(problem, counts, start.palindrome);
  result.rate = Placement(problem, start.width).rate_given(sites);
  return result;
}

}  // namespace randcore::motifs::discovery
