// The forward and backward steps in logarithms, which nothing can underflow. They take over the
// sequences that faster steps give up on.
//
// Such chains mostly forbid many transitions, so only the allowed ones are visited. The backward
// step shares out each state's posterior among its sources, and so needs no logarithms of its own:
//
//   P(i at t, j at t + 1) = posterior(t + 1)[j] alpha(t)[i] A[i][j] / predicted(t + 1)[j]
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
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
        width_(states_ <= kFew ? 1 : Many::kWidth),
        evidence_(evidence),
        goal_(goal),
        sources_(states_),
        evidence_rows_(kBlock * stride),
        alphas_(evidence_rows_.size()),
        predictions_(evidence_rows_.size()),
        predicted_(whole_vectors(states_), kLogZero),
        alpha_(predicted_.size() + 2 * kPadding, kLogZero),
        later_(states_) {
    for (std::size_t i = 0; i < states_; ++i) {
      start_.push_back(std::log(chain.start[i]));
      for (std::size_t j = 0; j < states_; ++j) {
        const double probability = chain.transitions[i * states_ + j];
        if (probability > 0) sources_[j].push_back({i, std::log(probability), 0});
      }
    }
    find_diagonals(chain);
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
    return width_ == 1 ? advance<Few<kFew>>(block) : advance<Many>(block);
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
  static constexpr std::size_t kFew = 4;
  static constexpr std::size_t kPadding = Doubles::size;
  static constexpr double kNegligible = -45;  // Its exponential vanishes when added to 1.
  static constexpr std::size_t kStatesOfASlowStep = 64;

  struct Source {
    std::size_t state;
    double log_probability;
    double count;
  };

  // The moves into a lane of neighbouring states from as many others, which start at `place` in
  // the padded alpha. A chain that only moves a little way has few such diagonals.
  struct Diagonal {
    std::size_t place;
    std::array<double, Doubles::size> logs;
  };

  // Most arguments are 0 or very negative, and need no call.
  static double exponential(double x) {
    if (x == 0) return 1;
    return x > -700 ? std::exp(x) : 0;
  }

  // A term's size beside the largest, given the logarithm of their ratio, which may be NaN.
  static double share(double gap) { return gap > kNegligible ? exponential(gap) : 0; }
  static Doubles share(Doubles gap) {
    return simd::exp(xsimd::select(gap > kNegligible, gap, Doubles(2 * kNegligible)));
  }
  static double logarithm(double sum) { return std::log(sum); }
  static Doubles logarithm(Doubles sum) { return simd::log(sum); }

  // Here and below, a layout only says how many states go in a lane.
  template <class Layout>
  bool advance(const Block& block) {
    double removed = evidence_.fill(Scale::kLog, block.begin, block.count, evidence_rows_.data());
    for (std::size_t t = 0; t < block.count; ++t) {
      const double top = weigh<Layout>(&evidence_rows_[t * stride_]);
      if (top == kLogZero) {
        impossible_ = block.begin + t;
        return false;
      }
      removed += top;
      for (std::size_t j = 0; j < states_; j += Layout::kWidth) {
        const auto prediction = predict<Layout>(diagonals_[j / Layout::kWidth]);
        Layout::store(&predicted_[j], prediction);
        Layout::store(&predictions_[t * stride_ + j], prediction);
        Layout::store(&alphas_[t * stride_ + j], Layout::load(&alpha_[kPadding + j]));
      }
      if (states_ > kStatesOfASlowStep) jobs::checkpoint();
    }
    removed_ += removed;
    return true;
  }

  // Sets alpha to the prediction plus a row of evidence, less its largest entry, which it returns.
  template <class Layout>
  double weigh(const double* row) {
    const auto sum = [&](std::size_t j) {
      return Layout::load(&predicted_[j]) + Layout::load(row + j);
    };
    typename Layout::Lane tops(kLogZero);
    for (std::size_t j = 0; j < states_; j += Layout::kWidth) tops = xsimd::max(tops, sum(j));
    const double top = Layout::largest(tops);
    for (std::size_t j = 0; j < states_; j += Layout::kWidth) {
      Layout::store(&alpha_[kPadding + j], sum(j) - top);
    }
    return top;
  }

  // The logarithm of a sum is that of its largest term, plus that of the sum over the largest.
  template <class Layout, class Lane = typename Layout::Lane>
  Lane predict(std::span<const Diagonal> diagonals) const {
    const auto term = [alpha = alpha_.data()](const Diagonal& diagonal) {
      return Layout::load(alpha + diagonal.place) + Layout::load(diagonal.logs.data());
    };
    Lane top(kLogZero), second(kLogZero);
    for (const Diagonal& diagonal : diagonals) {
      second = xsimd::max(second, xsimd::min(top, term(diagonal)));
      top = xsimd::max(top, term(diagonal));
    }
    if (!Layout::any(second > top + kNegligible)) return top;
    Lane sum(0.0);
    for (const Diagonal& diagonal : diagonals) sum += share(term(diagonal) - top);
    return top + logarithm(sum);
  }

  void find_diagonals(const Chain& chain) {
    for (std::size_t first = 0; first < states_; first += width_) {
      std::vector<Diagonal>& found = diagonals_.emplace_back();
      for (std::size_t place = kPadding + 1 - width_; place < kPadding + states_; ++place) {
        Diagonal diagonal{place, {}};
        diagonal.logs.fill(kLogZero);
        for (std::size_t lane = 0; lane < width_; ++lane) {
          const std::size_t i = place + lane - kPadding, j = first + lane;  // i may wrap around.
          if (i < states_ && j < states_)
            diagonal.logs[lane] = std::log(chain.transitions[i * states_ + j]);
        }
        if (std::ranges::max(diagonal.logs) > kLogZero) found.push_back(diagonal);
      }
    }
  }

  std::size_t states_, stride_;
  std::size_t width_;  // the states in a lane
  Evidence& evidence_;
  Goal goal_;
  std::vector<std::vector<Source>> sources_;      // by destination
  std::vector<std::vector<Diagonal>> diagonals_;  // by lane of destinations
  Buffer evidence_rows_;
  Buffer alphas_, predictions_;  // row t holds alpha(t) and predicted(t + 1)
  Buffer predicted_;
  Buffer alpha_;  // of the position in hand, with a vector of padding at each end
  std::vector<double> start_;
  std::vector<double> later_;  // the posterior one position on
  double removed_ = 0;
  std::size_t impossible_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
