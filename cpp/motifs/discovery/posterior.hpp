// Where the sites are, given a motif: the expectation step.
//
// A window that is too poor to be a site is taken to have a likelihood of zero. That keeps a few
// windows in a thousand, and can only lower the likelihood.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "motifs/discovery/problem.hpp"
#include "motifs/discovery/windows.hpp"

namespace randcore::motifs::discovery {

struct Posterior {
  int width = 0;
  std::vector<Hit> hits;            // In order of position.
  std::vector<std::size_t> ends;    // Where each sequence's hits end.
  double log_likelihood_ratio = 0;  // Of all the sequences, against the background alone.
  double sites = 0;                 // The sum of the weights.

  [[nodiscard]] std::span<Hit> hits_of(std::size_t sequence) {
    const std::size_t begin = sequence == 0 ? 0 : ends[sequence - 1];
    return std::span(hits).subspan(begin, ends[sequence] - begin);
  }
};

// How sites of one width are spread over the sequences. Its one parameter, the rate, is for zoops
// the chance that a sequence has a site, with a Beta prior. For anr it is the mean of a Poisson
// number of sites, in units of the mean of its Gamma prior.
class Placement {
 public:
  Placement(const Problem& problem, int width);

  // Appends the windows of a sequence that could be sites.
  void find_hits(const ScoreTable& table, std::size_t sequence, std::vector<Hit>& hits) const;

  // Replaces the hits of every sequence.
  void find_hits(const ScoreTable& table, Posterior& posterior) const;

  // Sets the weights of one sequence's hits, and returns its log likelihood ratio.
  double weigh(std::size_t sequence, double rate, std::span<Hit> hits) const;

  // Weighs the hits of every sequence, and sets the totals.
  void weigh(double rate, Posterior& posterior) const;

  // Whether two hits of one sequence cannot both be sites.
  [[nodiscard]] bool conflict(const Hit& first, const Hit& second) const;

  // The posterior mean of the rate.
  [[nodiscard]] double rate_given(double sites) const;

  // The log probability of placing these sites with the rate integrated out, less that at `rate`.
  [[nodiscard]] double log_occam_factor(double sites, double rate) const;

 private:
  double weigh_any_number(double places, double rate, std::span<Hit> hits) const;

  const Problem& problem_;
  int width_;
  std::vector<double> places_;
  double total_places_ = 0;
  double sequences_ = 0;  // Those with room for a site.
  // Those with room only for a narrower site. Under zoops they count as having none, or a motif
  // would gain by growing until it left them out.
  double crowded_out_ = 0;
  double usual_sites_ = 0;
  float threshold_ = 0;
};

// The likeliest hits, counting for each its weaker rivals, and at least two. The cut balances
// precision and recall: it is at a probability of a half for a clear motif, and lower for one that
// is mostly matched by chance, of which no single site is likely.
std::vector<Hit> call_sites(const Problem& problem, Posterior posterior);

}  // namespace randcore::motifs::discovery
