#include "hmm/inference.hpp"

#include <algorithm>
#include <cstddef>

#include "hmm/forward_backward.hpp"
#include "hmm/layouts.hpp"
#include "hmm/viterbi.hpp"

namespace randcore::hmm {
namespace {

template <class Call>
auto with_layout(const Problem& problem, const Call& call) {
  switch (problem.chain.states()) {
    case 2:
      return call(Few<2>{});
    case 3:
      return call(Few<3>{});
    case 4:
      return call(Few<4>{});
    default:
      return call(Many(problem.chain.states()));
  }
}

ForwardBackward passes_for(const Problem& problem, Goal goal) {
  return with_layout(problem, [&](auto layout) { return ForwardBackward(layout, problem, goal); });
}

template <class State>
Impossible decode(Viterbi<State> viterbi, const Problem& problem, std::span<State> path) {
  for (std::size_t sequence = 0; sequence < problem.sequences(); ++sequence) {
    if (viterbi.run(sequence, path)) continue;
    ForwardBackward passes = passes_for(problem, Goal::kLikelihood);
    passes.run(sequence);
    return passes.impossible().value_or(problem.end(sequence) - 1);
  }
  return std::nullopt;
}

// Copies rows without their padding. Rounding can leave a certain state a hair above 1.
void copy_probabilities(const double* rows, std::size_t count, std::size_t stride,
                        std::size_t states, double* out) {
  const std::size_t run = stride == states ? count * states : states;
  for (std::size_t done = 0; done < count * states; done += run, rows += stride) {
    for (std::size_t j = 0; j < run; ++j) out[done + j] = std::min(rows[j], 1.0);
  }
}

}  // namespace

template <simd::Target kTarget>
void Inference<kTarget>::log_likelihoods(const Problem& problem, std::span<double> results) {
  ForwardBackward passes = passes_for(problem, Goal::kLikelihood);
  for (std::size_t sequence = 0; sequence < problem.sequences(); ++sequence) {
    results[sequence] = passes.run(sequence);
  }
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::posterior(const Problem& problem, std::size_t window,
                                         std::span<double> probabilities) {
  ForwardBackward passes = passes_for(problem, Goal::kPosterior);
  const std::size_t states = problem.chain.states(), stride = passes.stride();
  const Consumer keep = [&](const Block& block, const double* rows) {
    copy_probabilities(rows, block.count, stride, states, &probabilities[block.begin * states]);
  };
  const Consumer pool = [&](const Block& block, const double* rows) {
    for (std::size_t t = 0; t < block.count; ++t, rows += stride) {
      double* out = &probabilities[(block.begin + t) / window * states];
      for (std::size_t j = 0; j < states; ++j) out[j] += rows[j];
    }
  };
  for (std::size_t sequence = 0; sequence < problem.sequences(); ++sequence) {
    passes.run(sequence, window == 1 ? keep : pool);
    if (passes.impossible()) break;
  }
  return passes.impossible();
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::expect(const Problem& problem, const Statistics& statistics,
                                      double& log_likelihood) {
  ForwardBackward passes = passes_for(problem, Goal::kStatistics);
  std::size_t sequence = 0;
  const Consumer add_start = [&](const Block& block, const double* rows) {
    if (block.begin != problem.begin(sequence)) return;
    for (std::size_t j = 0; j < problem.chain.states(); ++j) statistics.starts[j] += rows[j];
  };
  log_likelihood = 0;
  for (; sequence < problem.sequences() && !passes.impossible(); ++sequence) {
    log_likelihood += passes.run(sequence, add_start);
  }
  passes.add_to(statistics);
  return passes.impossible();
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::viterbi(const Problem& problem, std::span<std::int8_t> path) {
  const auto make = [&](auto layout) { return Viterbi<std::int8_t>(layout, problem); };
  return decode(with_layout(problem, make), problem, path);
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::viterbi(const Problem& problem, std::span<std::int16_t> path) {
  return decode(Viterbi<std::int16_t>(Many(problem.chain.states()), problem), problem, path);
}

template struct Inference<simd::kTarget>;

}  // namespace randcore::hmm
