#include "motifs/discovery/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

namespace randcore::motifs::discovery {
namespace {

// A window counts if its likelihood ratio passes this share of a sequence's places, or this value.
constexpr double kNegligibleShare = 0.02;
constexpr double kTellingRatio = 30;
constexpr double kPriorSites = 3;        // The shape of the rate's Beta or Gamma prior.
constexpr double kPlacesPerSite = 4000;  // The prior for anr in long sequences.

Hit best_window(const Problem& problem, const ScoreTable& table, std::size_t sequence) {
  std::vector<Hit> all;
  scan_windows(problem, table, problem.sequences[sequence], Problem::kMissingScore / 2, all);
  return std::ranges::max(all, {}, &Hit::score);
}

// How many of the sites, likeliest first, maximise the expected F-score: twice those that are
// right, over those called plus those that exist. It rises up to that number, and falls after it.
std::size_t worth_calling(std::span<const Hit> sites) {
  double existing = 0;
  for (const Hit& site : sites) existing += site.weight;
  double right = 0;
  std::size_t called = 0;
  for (; called < sites.size(); right += sites[called++].weight) {
    if (called >= 2 && sites[called].weight * (static_cast<double>(called) + existing) <= right)
      break;
  }
  return called;
}

}  // namespace

Placement::Placement(const Problem& problem, int width)
    : problem_(problem), width_(width), places_(problem.sequences.size()) {
  for (std::size_t sequence = 0; sequence < places_.size(); ++sequence) {
    total_places_ += places_[sequence] = problem.places(sequence, width);
    if (places_[sequence] > 0) {
      ++sequences_;
    } else if (problem.model == Model::kZoops && problem.places(sequence, problem.min_width) > 0) {
      ++crowded_out_;
    }
  }
  usual_sites_ = std::max({1.0, sequences_, total_places_ / kPlacesPerSite});
  const double ratio =
      std::min({kNegligibleShare * total_places_ / std::max(1.0, sequences_), kTellingRatio,
                kNegligibleShare * std::pow(problem.letters, width)});
  threshold_ = static_cast<float>(std::log(std::max(ratio, kNegligibleShare)));
}

void Placement::find_hits(const ScoreTable& table, std::size_t sequence,
                          std::vector<Hit>& hits) const {
  if (places_[sequence] == 0) return;
  const std::size_t before = hits.size();
  scan_windows(problem_, table, problem_.sequences[sequence], threshold_, hits);
  if (problem_.model == Model::kOops && hits.size() == before) {
    hits.push_back(best_window(problem_, table, sequence));
  }
}

void Placement::find_hits(const ScoreTable& table, Posterior& posterior) const {
  if (problem_.model != Model::kOops) {
    scan_sequences(problem_, table, threshold_, posterior.hits, posterior.ends);
    return;
  }
  posterior.hits.clear();
  posterior.ends.clear();
  for (std::size_t sequence = 0; sequence < places_.size(); ++sequence) {
    find_hits(table, sequence, posterior.hits);
    posterior.ends.push_back(posterior.hits.size());
  }
  jobs::checkpoint();
}

double Placement::weigh(std::size_t sequence, double rate, std::span<Hit> hits) const {
  const double places = places_[sequence];
  if (places == 0) return 0;
  if (problem_.model == Model::kAnr) return weigh_any_number(places, rate, hits);
  if (hits.empty()) return std::log1p(-rate);
  const float top = std::ranges::max(hits, {}, &Hit::score).score;
  double sum = 0;
  for (Hit& hit : hits) sum += hit.weight = std::exp(hit.score - top);
  // Both are in units of exp(top).
  const double present = rate / places;
  const double absent = rate < 1 ? (1 - rate) * std::exp(-top) : 0;
  const double total = absent + present * sum;
  for (Hit& hit : hits) hit.weight *= static_cast<float>(present / total);
  return top + std::log(total);
}

// Sums over every set of hits that do not overlap. Going forward, growth[i] is the log of the
// factor by which hit i raises that sum; going back, a hit is a site if no later one overlaps it
// and it accounts for that growth.
double Placement::weigh_any_number(double places, double rate, std::span<Hit> hits) const {
  const double density = rate * usual_sites_ / total_places_;
  const double log_density = std::log(density);
  thread_local std::vector<double> growth;
  growth.resize(hits.size());
  double total = 0;
  double overlapping = 0;
  for (std::size_t index = 0, first = 0; index < hits.size(); ++index) {
    while (!conflict(hits[first], hits[index])) overlapping -= growth[first++];
    growth[index] = std::log1p(std::exp(log_density + hits[index].score - overlapping));
    overlapping += growth[index];
    total += growth[index];
  }
  double taken = 0;
  for (std::size_t index = hits.size(), last = index; index-- > 0;) {
    while (!conflict(hits[last - 1], hits[index])) taken -= hits[--last].weight;
    hits[index].weight = static_cast<float>(std::max(0.0, 1 - taken) * -std::expm1(-growth[index]));
    taken += hits[index].weight;
  }
  return total - density * places;
}

void Placement::weigh(double rate, Posterior& posterior) const {
  posterior.width = width_;
  posterior.sites = 0;
  const double log_absent = problem_.model == Model::kZoops ? std::log1p(-rate) : 0;
  posterior.log_likelihood_ratio = crowded_out_ * log_absent;
  for (std::size_t sequence = 0; sequence < places_.size(); ++sequence) {
    const std::span<Hit> hits = posterior.hits_of(sequence);
    const bool is_empty = hits.empty() && places_[sequence] > 0 && problem_.model == Model::kZoops;
    posterior.log_likelihood_ratio += is_empty ? log_absent : weigh(sequence, rate, hits);
  }
  for (const Hit& hit : posterior.hits) posterior.sites += hit.weight;
}

bool Placement::conflict(const Hit& first, const Hit& second) const {
  const std::int64_t distance = std::int64_t{first.position} - second.position;
  return problem_.model != Model::kAnr || std::abs(distance) < width_;
}

double Placement::rate_given(double sites) const {
  if (problem_.model == Model::kOops) return 1;
  if (problem_.model == Model::kAnr) return (sites + kPriorSites) / (usual_sites_ + kPriorSites);
  return (std::min(sites, sequences_) + kPriorSites) /
         (sequences_ + crowded_out_ + kPriorSites + 1);
}

double Placement::log_occam_factor(double sites, double rate) const {
  if (problem_.model == Model::kOops) return 0;
  if (problem_.model == Model::kAnr) {
    const double mean = rate * usual_sites_;
    const double decay = kPriorSites / usual_sites_;
    return log_gamma(sites + kPriorSites) - log_gamma(kPriorSites) + kPriorSites * std::log(decay) -
           (sites + kPriorSites) * std::log1p(decay) - sites * std::log(mean) + mean;
  }
  const double without = std::max(0.0, sequences_ - sites) + crowded_out_;
  return std::log(kPriorSites) + log_gamma(sites + kPriorSites) + log_gamma(without + 1) -
         log_gamma(sites + without + kPriorSites + 1) - sites * std::log(rate) -
         without * std::log1p(-rate);
}

std::vector<Hit> call_sites(const Problem& problem, Posterior posterior) {
  const Placement placement(problem, posterior.width);
  std::vector<Hit> sites;
  std::vector<std::size_t> order;
  for (std::size_t sequence = 0; sequence < posterior.ends.size(); ++sequence) {
    const std::span<Hit> hits = posterior.hits_of(sequence);
    order.resize(hits.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](auto index) { return hits[index].weight; });
    for (const std::size_t index : order) {
      Hit site = hits[index];
      if (site.weight == 0) continue;
      std::size_t rival = index;
      while (rival > 0 && placement.conflict(hits[rival - 1], site)) --rival;
      for (site.weight = 0; rival < hits.size() && placement.conflict(hits[rival], site); ++rival) {
        site.weight += std::exchange(hits[rival].weight, 0.0F);
      }
      sites.push_back(site);
    }
  }
  std::ranges::stable_sort(sites, std::greater(), &Hit::weight);
  sites.resize(worth_calling(sites));
  std::ranges::sort(sites, {}, &Hit::position);
  return sites;
}

}  // namespace randcore::motifs::discovery
