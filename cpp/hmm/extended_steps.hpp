// The forward and backward steps in extended range: each probability is a fraction near 1 and a
// power of two of its own, so that nothing can underflow and no step takes a logarithm. They take
// over the sequences that faster steps give up on, as under a left-to-right chain, where a state
// that has fallen far behind may lead again.
//
// Such chains mostly forbid many transitions, so only the allowed ones are visited. The backward
// step shares out each state's posterior among its sources, and so works in plain probabilities:
//
//   P(i at t, j at t + 1) = posterior(t + 1)[j] alpha(t)[i] A[i][j] / predicted(t + 1)[j]
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "hmm/evidence.hpp"
#include "hmm/extended_range.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/steps.hpp"
#include "jobs/checkpoint.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

class ExtendedSteps final : public Steps {
 public:
  ExtendedSteps(std::size_t stride, const Chain& chain, Evidence& evidence, Goal goal)
      : states_(chain.states()),
        stride_(stride),
        width_(whole_vectors(states_)),
        start_(chain.start),
        evidence_(evidence),
        goal_(goal),
        sources_(states_),
        densities_{Buffer(kBlock * stride + 2 * kLanes), Buffer(kBlock * stride + 2 * kLanes)},
        alphas_{Buffer(kBlock * width_ + 2 * kLanes, 1.0),
                Buffer(kBlock * width_ + 2 * kLanes, kLogZero)},
        predictions_{Buffer(kBlock * width_), Buffer(kBlock * width_)},
        predicted_(2 * width_),
        later_(states_) {
    for (std::size_t i = 0; i < states_; ++i) {
      for (std::size_t j = 0; j < states_; ++j) {
        const double probability = chain.transitions[i * states_ + j];
        if (probability > 0) sources_[j].push_back({i, extended(probability), 0});
      }
    }
    find_diagonals(chain);
  }

  void restart() override {
    for (std::size_t j = 0; j < width_; ++j) {
      const auto [fraction, exponent] = extended(j < states_ ? start_[j] : 0);
      predicted_[j] = fraction;
      predicted_[width_ + j] = exponent;
    }
    removed_ = 0;
  }

  std::span<const double> memory() const override { return predicted_; }
  void resume(std::span<const double> memory) override {
    std::ranges::copy(memory, predicted_.begin());
  }

  // Returns false at a position that no path can reach, which `impossible` then gives.
  bool forward(const Block& block) override {
    removed_ += evidence_.fill(Scale::kLog, block, densities_.fraction.data());
    const Row densities = row(densities_, 0);
    for (std::size_t i = 0; i < block.count * stride_; i += kLanes) {
      store(densities, i, exponential(Many::load(densities.fraction + i)));
    }
    const std::size_t reached = states_ <= kFew ? advance<true>(block) : advance<false>(block);
    impossible_ = block.begin + reached;
    return reached == block.count;
  }

  std::size_t impossible() const { return impossible_; }

  double log_likelihood() const override {
    double mass = 0;
    const double top = highest_exponent();
    for (std::size_t j = 0; j < states_; ++j) mass += prediction(j, top);
    return std::log(mass) + top * std::numbers::ln2 + removed_;
  }

  void backward(const Block& block, double* posteriors) override {
    const std::size_t departures = block.last ? block.count - 1 : block.count;
    if (block.last) {  // Past the end there is no evidence, so the posterior is the prediction.
      const double top = highest_exponent();
      for (std::size_t j = 0; j < states_; ++j) later_[j] = prediction(j, top);
    }
    const double total = std::accumulate(later_.begin(), later_.end(), 0.0);
    for (double& value : later_) value /= total;
    std::fill_n(posteriors, block.count * stride_, 0.0);
    const double* later = later_.data();
    for (std::size_t t = block.count; t-- > 0;) {
      double* posterior = posteriors + t * stride_;
      const Row alpha = row(alphas_, kLanes + t * width_), next = row(predictions_, t * width_);
      for (std::size_t j = 0; j < states_; ++j) {
        if (later[j] < 1e-300) continue;
        const double inverse = 1 / next.fraction[j];
        for (Source& source : sources_[j]) {
          const auto [fraction, exponent] = source.probability;
          const double scale =
              power_of_two(alpha.exponent[source.state] + exponent - next.exponent[j]);
          const double flow = alpha.fraction[source.state] * fraction * inverse * scale * later[j];
          posterior[source.state] += flow;
          if (t < departures) source.count += flow;
        }
      }
      later = posterior;
      if (states_ > kStatesOfASlowStep) jobs::checkpoint();
    }
    std::copy_n(later, states_, later_.begin());
    if (goal_ == Goal::kStatistics) evidence_.tally(block, posteriors);
  }

  void add_to(const Statistics& statistics) override {
    const std::span<double> counts = statistics.transitions;
    for (std::size_t j = 0; j < states_; ++j) {
      for (const Source& source : sources_[j]) counts[source.state * states_ + j] += source.count;
    }
  }

 private:
  static constexpr std::size_t kLanes = Doubles::size;
  static constexpr std::size_t kStatesOfASlowStep = 64;
  static constexpr std::size_t kFew = 4;
  // A step changes a fraction by a factor from 1/3 to twice the number of states.
  static constexpr std::size_t kStepsBetweenNormalising = 8;
  using Row = Extended<double*>;

  struct Source {
    std::size_t state;
    Extended<double> probability;
    double count;
  };

  // The moves into a vector of neighbouring states from as many others, which start at state
  // `place` - kLanes. A chain that only moves a little way has few such diagonals. Loading one has
  // to wait for the row's stores to finish, so with few states all lanes take state `place`
  // instead.
  struct Diagonal {
    std::size_t place;
    std::array<double, kLanes> fraction, exponent;
  };

  static Row row(Extended<Buffer>& rows, std::size_t at) {
    return {&rows.fraction[at], &rows.exponent[at]};
  }
  static XSIMD_INLINE Extended<Doubles> load(Row row, std::size_t j) {
    return {Many::load(row.fraction + j), Many::load(row.exponent + j)};
  }
  static XSIMD_INLINE void store(Row row, std::size_t j, const Extended<Doubles>& values) {
    Many::store(row.fraction + j, values.fraction);
    Many::store(row.exponent + j, values.exponent);
  }

  double highest_exponent() const { return std::ranges::max(memory().subspan(width_)); }
  double prediction(std::size_t j, double top) const {
    return predicted_[j] * power_of_two(predicted_[width_ + j] - top);
  }

  // Returns the number of positions that some path can reach.
  template <bool kBroadcast>
  std::size_t advance(const Block& block) {
    const std::size_t count = block.count, width = width_, stride = stride_;
    const Row densities = row(densities_, 0), alphas = row(alphas_, kLanes);
    const Row predictions = row(predictions_, 0), carried{predicted_.data(), &predicted_[width]};
    const std::vector<Diagonal>* diagonals = diagonals_.data();
    const auto predicted = [=](std::size_t t, std::size_t j) {
      const Row alpha{alphas.fraction + t * width, alphas.exponent + t * width};
      auto next = predict<kBroadcast>(alpha, diagonals[j / kLanes]);
      if (t % kStepsBetweenNormalising == 0) next = normalised(next.fraction, next.exponent);
      store(predictions, t * width + j, next);
      return next;
    };
    for (std::size_t t = 0; t < count; ++t) {
      Doubles tops(kLogZero);
      for (std::size_t j = 0; j < width; j += kLanes) {
        const auto before = t == 0 ? load(carried, j) : predicted(t - 1, j);
        const auto density = load(densities, t * stride + j);
        const Doubles exponent = before.exponent + density.exponent;
        store(alphas, t * width + j, {before.fraction * density.fraction, exponent});
        tops = xsimd::max(tops, exponent);
      }
      if (!xsimd::any(tops > -0x1p20) && !recentre(alphas.exponent + t * width)) return t;
      if (width > kStatesOfASlowStep) jobs::checkpoint();
    }
    for (std::size_t j = 0; j < width; j += kLanes) store(carried, j, predicted(count - 1, j));
    return count;
  }

  // Keeps the leading exponents near 0, where a double counts them exactly. False if no state is
  // left.
  bool recentre(double* exponents) {
    const double top = *std::max_element(exponents, exponents + width_);
    if (top == kLogZero) return false;
    for (std::size_t j = 0; j < width_; ++j) exponents[j] -= top;
    removed_ += top * std::numbers::ln2;
    return true;
  }

  // A diagonal may overhang the row, where its moves have no probability.
  template <bool kBroadcast>
  static XSIMD_INLINE Extended<Doubles> predict(Row alpha, std::span<const Diagonal> diagonals) {
    const auto from = [](const double* values, const Diagonal& moves) {
      return kBroadcast ? Doubles(values[moves.place]) : Many::load(values - kLanes + moves.place);
    };
    const auto exponent = [&](const Diagonal& moves) {
      return from(alpha.exponent, moves) + Many::load(moves.exponent.data());
    };
    Doubles top(kLogZero), sum(0x1p-200);
    for (const Diagonal& moves : diagonals) top = xsimd::max(top, exponent(moves));
    for (const Diagonal& moves : diagonals) {
      const Doubles term = from(alpha.fraction, moves) * Many::load(moves.fraction.data());
      sum = xsimd::fma(term, share_of_two(exponent(moves) - top), sum);
    }
    return {sum, top};
  }

  void find_diagonals(const Chain& chain) {
    for (std::size_t first = 0; first < states_; first += kLanes) {
      std::vector<Diagonal>& found = diagonals_.emplace_back();
      for (std::size_t place = 0; place < kLanes + states_; ++place) {
        Diagonal moves{place, {}, {}};
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          const std::size_t i = states_ <= kFew ? place : place + lane - kLanes;  // may wrap around
          const std::size_t j = first + lane;
          const auto [fraction, exponent] =
              extended(i < states_ && j < states_ ? chain.transitions[i * states_ + j] : 0);
          moves.fraction[lane] = fraction;
          moves.exponent[lane] = exponent;
        }
        if (std::ranges::max(moves.exponent) > kLogZero) found.push_back(moves);
      }
    }
  }

  std::size_t states_, stride_;
  std::size_t width_;  // the states, in whole vectors
  std::span<const double> start_;
  Evidence& evidence_;
  Goal goal_;
  std::vector<std::vector<Source>> sources_;      // by destination
  std::vector<std::vector<Diagonal>> diagonals_;  // by vector of destinations
  // Row t holds density(t), alpha(t) and predicted(t + 1). The alphas follow a vector of padding.
  Extended<Buffer> densities_, alphas_, predictions_;
  Buffer predicted_;           // for the next block: the fractions, and then the exponents
  std::vector<double> later_;  // the posterior at the start of the next block
  double removed_ = 0;
  std::size_t impossible_ = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
