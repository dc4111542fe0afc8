#include "hmm/inference.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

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

template <class Layout, class Steps, class State>
Impossible decode(Layout layout, const Problem& problem, Steps steps, std::span<State> path) {
  Viterbi<Layout, Steps, State> viterbi(layout, problem, std::move(steps));
  for (std::size_t sequence = 0; sequence < problem.sequences(); ++sequence) {
    if (viterbi.run(sequence, path)) continue;
    ForwardBackward passes(layout, problem, Goal::kLikelihood);
    passes.run(sequence);
    return passes.impossible().value_or(problem.end(sequence) - 1);
  }
  return std::nullopt;
}

}  // namespace

template <simd::Target kTarget>
void Inference<kTarget>::log_likelihoods(const Problem& problem, std::span<double> results) {
  with_layout(problem, [&](auto layout) {
    ForwardBackward passes(layout, problem, Goal::kLikelihood);
    for (std::size_t sequence = 0; sequence < problem.sequences(); ++sequence) {
      results[sequence] = passes.run(sequence);
    }
  });
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::posterior(const Problem& problem, std::size_t window,
                                         std::span<double> probabilities) {
  return with_layout(problem, [&](auto layout) {
    const Consumer keep = [&](const Block& block, const double* rows) {
      const std::size_t states = layout.states();
      double* out = &probabilities[block.begin * states];
      for (std::size_t t = 0; t < block.count; ++t, out += states, rows += layout.stride()) {
        // Rounding can leave a certain state a hair above 1.
        for (std::size_t j = 0; j < states; ++j) out[j] = std::min(rows[j], 1.0);
      }
    };
    const Consumer pool = [&](const Block& block, const double* rows) {
      for (std::size_t t = 0; t < block.count; ++t, rows += layout.stride()) {
        double* out = &probabilities[(block.begin + t) / window * layout.states()];
        for (std::size_t j = 0; j < layout.states(); ++j) out[j] += rows[j];
      }
    };
    ForwardBackward passes(layout, problem, Goal::kPosterior);
    for (std::size_t sequence = 0; sequence < problem.sequences(); ++sequence) {
      passes.run(sequence, window == 1 ? keep : pool);
      if (passes.impossible()) break;
    }
    return passes.impossible();
  });
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::expect(const Problem& problem, const Statistics& statistics,
                                      double& log_likelihood) {
  return with_layout(problem, [&](auto layout) {
    ForwardBackward passes(layout, problem, Goal::kStatistics);
    std::size_t sequence = 0;
    const Consumer add_start = [&](const Block& block, const double* rows) {
      if (block.begin != problem.begin(sequence)) return;
      for (std::size_t j = 0; j < layout.states(); ++j) statistics.starts[j] += rows[j];
    };
    log_likelihood = 0;
    for (; sequence < problem.sequences() && !passes.impossible(); ++sequence) {
      log_likelihood += passes.run(sequence, add_start);
    }
    passes.add_to(statistics);
    return passes.impossible();
  });
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::viterbi(const Problem& problem, std::span<std::int8_t> path) {
  return with_layout(problem, [&](auto layout) {
    if (const auto words = Words::worthwhile(problem, layout.stride())) {
      return decode(layout, problem, BestByWord(layout, problem.chain, *words), path);
    }
    return decode(layout, problem, BestByPosition(layout, problem), path);
  });
}

template <simd::Target kTarget>
Impossible Inference<kTarget>::viterbi(const Problem& problem, std::span<std::int16_t> path) {
  const Many layout(problem.chain.states());
  return decode(layout, problem, BestByPosition(layout, problem), path);
}

template struct Inference<simd::kTarget>;

}  // namespace randcore::hmm
