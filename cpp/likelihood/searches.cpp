#include "likelihood/searches.hpp"

#include <algorithm>
#include <type_traits>

#include "jobs/checkpoint.hpp"
#include "likelihood/profile_end.hpp"

namespace randcore::likelihood {
namespace {

template <class Search, class... Options>
auto run(const Likelihoods& likelihoods, std::span<const Problem> problems, Options... options) {
  std::vector<std::decay_t<decltype(std::declval<Search>().estimate())>> results;
  results.reserve(problems.size());
  const std::size_t batch = std::min(likelihoods.batch(), problems.size());
  std::vector<Search> searches;
  searches.reserve(batch);
  std::vector<Vector> trials(batch);
  std::vector<Derivatives> derivatives(batch);
  for (std::size_t first = 0; first < problems.size(); first += batch) {
    if (first % 32 == 31) jobs::checkpoint();
    searches.clear();
    for (const Problem& problem : problems.subspan(first, batch)) {
      searches.emplace_back(problem, options...);
    }
    const std::size_t count = derivative_count(problems[first].size);
    while (!std::ranges::all_of(searches, &Search::done)) {
      for (std::size_t i = 0; i < batch; ++i) {
        trials[i] = searches[i].trial();
        if (searches[i].done()) trials[i].fill(kNaN);
      }
      likelihoods.derivatives(first, trials, derivatives);
      for (std::size_t i = 0; i < batch; ++i) {
        if (!searches[i].done()) searches[i].advance({derivatives[i].data(), count});
      }
    }
    for (const Search& search : searches) results.push_back(search.estimate());
  }
  return results;
}

}  // namespace

void FamilyLikelihoods::derivatives(std::size_t first, std::span<const Vector> trials,
                                    std::span<Derivatives> out) const {
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (i % 64 == 63) jobs::checkpoint();
    if (std::ranges::any_of(trials[i], [](double value) { return std::isnan(value); })) {
      out[i].fill(kNaN);
    } else {
      out[i] = family_.derivatives(samples_[first + i], trials[i]);
    }
  }
}

std::vector<Estimate> maximize(const Likelihoods& likelihoods, std::span<const Problem> problems) {
  return run<Newton>(likelihoods, problems);
}

std::vector<double> profile_ends(const Likelihoods& likelihoods, std::span<const Problem> problems,
                                 std::size_t position, double root) {
  return run<ProfileEnd>(likelihoods, problems, position, root);
}

}  // namespace randcore::likelihood
