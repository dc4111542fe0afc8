// The forward and backward steps in logarithms, which nothing can underflow. They take over the
// sequences that faster steps give up on.
//
// Such chains mostly forbid many transitions, so only the allowed ones are visited. The backward
// step shares out each state's posterior among its sources, and so needs no logarithms of its own:
//
//   P(i at t, j at t + 1) = posterior(t + 1)[j] alpha(t)[i] A[i][j] / predicted(t + 1)[j]
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "hmm/evidence.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/steps.hpp"
#include "jobs/checkpoint.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

class LogSteps final : public Steps {
 public:
  LogSteps(std::size_t stride, const Chain& chain, Evidence& evidence, Goal goal)
      : states_(chain.states()),
        stride_(stride),
        evidence_(evidence),
        goal_(goal),
        sources_(states_),
        ranks_(whole_vectors(states_) / Doubles::size),
        alphas_(kBlock * stride),
        predictions_(kBlock * stride),
        predicted_(whole_vectors(states_)),
        terms_(states_ * Doubles::size),
        later_(states_) {
    for (std::size_t i = 0; i < states_; ++i) {
      start_.push_back(std::log(chain.start[i]));
      for (std::size_t j = 0; j < states_; ++j) {
        const double probability = chain.transitions[i * states_ + j];
        if (probability > 0) sources_[j].push_back({i, std::log(probability), 0});
      }
    }
    rank_sources();
  }

  void restart() override {
    resume(start_);
    removed_ = 0;
  }

  std::span<const double> memory() const override { return {predicted_.data(), states_}; }
  void resume(std::span<const double> memory) override {
    std::ranges::copy(memory, predicted_.begin());
  }

  // Returns false at a position that no path can reach, which `impossible` then gives.
  bool forward(const Block& block) override {
    double removed = evidence_.fill(Scale::kLog, block.begin, block.count, alphas_.data());
    for (std::size_t t = 0; t < block.count; ++t) {
      const std::span alpha(&alphas_[t * stride_], states_);
      for (std::size_t j = 0; j < states_; ++j) alpha[j] += predicted_[j];
      const double top = std::ranges::max(alpha);
      if (top == kLogZero) {
        impossible_ = block.begin + t;
        return false;
      }
      for (double& value : alpha) value -= top;
      removed += top;
      predict(alpha);
      std::copy_n(predicted_.begin(), states_, &predictions_[t * stride_]);
      if (states_ > kStatesOfASlowStep) jobs::checkpoint();
    }
    removed_ += removed;
    return true;
  }

  std::size_t impossible() const { return impossible_; }

  double log_likelihood() const override {
    double mass = 0;
    for (const double value : memory()) mass += std::exp(value);
    return std::log(mass) + removed_;
  }

  void backward(const Block& block, double* posteriors) override {
    const std::size_t departures = block.last ? block.count - 1 : block.count;
    // Past the end there is no evidence, so there the posterior is the prediction.
    if (block.last) std::ranges::transform(memory(), later_.begin(), exponential);
    const double total = std::accumulate(later_.begin(), later_.end(), 0.0);
    for (double& value : later_) value /= total;
    for (std::size_t t = block.count; t-- > 0;) {
      double* posterior = posteriors + t * stride_;
      std::fill_n(posterior, stride_, 0.0);
      for (std::size_t j = 0; j < states_; ++j) {
        if (later_[j] == 0) continue;
        for (Source& source : sources_[j]) {
          const double score = alphas_[t * stride_ + source.state] + source.log_probability;
          const double flow = later_[j] * exponential(score - predictions_[t * stride_ + j]);
          posterior[source.state] += flow;
          if (t < departures) source.count += flow;
        }
      }
      std::copy_n(posterior, states_, later_.begin());
      if (states_ > kStatesOfASlowStep) jobs::checkpoint();
    }
    if (goal_ == Goal::kStatistics) evidence_.tally(block.begin, block.count, posteriors);
  }

  void add_to(const Statistics& statistics) override {
    const std::span<double> counts = statistics.transitions;
    for (std::size_t j = 0; j < states_; ++j) {
      for (const Source& source : sources_[j]) counts[source.state * states_ + j] += source.count;
    }
  }

 private:
  static constexpr std::size_t kStatesOfASlowStep = 64;

  struct Source {
    std::size_t state;
    double log_probability;
    double count;
  };

  // The kth source of each state in a vector of them, where a state has so many.
  struct Rank {
    simd::Bits states = simd::Bits(0);
    Doubles logs = Doubles(kLogZero);
  };

  // Most arguments are 0 or very negative, and need no call.
  static double exponential(double x) {
    if (x == 0) return 1;
    return x > -700 ? std::exp(x) : 0;
  }

  // The logarithm of a sum is that of its largest term, plus that of the sum over the largest.
  // The terms are taken a vector of states at a time, and their shares when any can matter.
  void predict(std::span<const double> alpha) {
    for (std::size_t first = 0; first < states_; first += Doubles::size) {
      const std::span<const Rank> ranks = ranks_[first / Doubles::size];
      Doubles top(kLogZero), second(kLogZero);
      for (std::size_t k = 0; k < ranks.size(); ++k) {
        const Doubles term = Doubles::gather(alpha.data(), ranks[k].states) + ranks[k].logs;
        term.store_aligned(&terms_[k * Doubles::size]);
        second = xsimd::max(second, xsimd::min(top, term));
        top = xsimd::max(top, term);
      }
      if (xsimd::any(second > top - 45.0)) {  // Smaller shares vanish when added to 1.
        const Doubles finite = xsimd::max(top, Doubles(std::numeric_limits<double>::lowest()));
        Doubles sum(0.0);
        for (std::size_t k = 0; k < ranks.size(); ++k) {
          const Doubles gap = Doubles::load_aligned(&terms_[k * Doubles::size]) - finite;
          sum += simd::exp(xsimd::max(gap, Doubles(-100.0)));
        }
        top += simd::log(sum);
      }
      top.store_aligned(&predicted_[first]);
    }
  }

  void rank_sources() {
    for (std::size_t j = 0; j < states_; ++j) {
      std::vector<Rank>& ranks = ranks_[j / Doubles::size];
      if (ranks.size() < sources_[j].size()) ranks.resize(sources_[j].size());
      const auto lane = simd::Doubles::batch_bool_type::from_mask(1U << j % Doubles::size);
      for (std::size_t k = 0; k < sources_[j].size(); ++k) {
        const Source& source = sources_[j][k];
        ranks[k].logs = xsimd::select(lane, Doubles(source.log_probability), ranks[k].logs);
        ranks[k].states = xsimd::select(xsimd::batch_bool_cast<std::uint64_t>(lane),
                                        simd::Bits(source.state), ranks[k].states);
      }
    }
  }

  std::size_t states_, stride_;
  Evidence& evidence_;
  Goal goal_;
  std::vector<std::vector<Source>> sources_;  // by destination
  std::vector<std::vector<Rank>> ranks_;      // the same, by vector of destinations
  Buffer alphas_, predictions_;               // row t holds alpha(t) and predicted(t + 1)
  Buffer predicted_, terms_;
  std::vector<double> start_;
  std::vector<double> later_;  // the posterior one position on
  double removed_ = 0;
  std::size_t impossible_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
