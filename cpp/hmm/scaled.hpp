// The fast forward and backward steps: plain probabilities, with one scale for all states.
//
//   forward:   alpha(t) = predicted(t) * density(t),  predicted(t + 1) = alpha(t) A
//   backward:  beta(t) = A ratio(t + 1),              ratio(t) = density(t) * beta(t)
//
// Whenever every alpha has fallen below 1, that position's densities are multiplied by 2^256. This
// is exact and needs no division or logarithm, and it scales the backward pass too, so that the
// posterior is alpha * beta.
//
// One scale cannot hold a state that is 1e308 times less probable than another. That loses nothing
// if every transition is at least 1e-30, because the leading state then feeds all others with far
// more than was lost. For any other chain `forward` checks that no product can have underflowed.
// Where it cannot vouch for its result it gives up, and the caller turns to ExtendedSteps.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include "hmm/evidence.hpp"
#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "hmm/steps.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

constexpr std::int64_t kBoostBits = 256;
constexpr double kBoost = 0x1p256;

constexpr double kLeastToMix = 1e-30;

inline bool mixes(const Chain& chain) { return std::ranges::min(chain.transitions) >= kLeastToMix; }

inline bool none_between_zero_and(double limit, std::span<const double> values) {
  std::uint64_t found = 0;
  for (const double value : values) found += (value > 0) & (value < limit);
  return found == 0;
}

// What scaled steps carry from block to block.
template <class Layout>
class Carry : public Steps {
 public:
  Carry(Layout layout, const Chain& chain)
      : predicted_(layout.row()), ratio_(layout.row()), start_(chain.start) {}

  void restart() override {
    resume(start_);
    std::fill_n(ratio_.begin(), start_.size(), 1.0);
    removed_ = 0;
    boosts_ = 0;
  }

  std::span<const double> memory() const override { return {predicted_.data(), start_.size()}; }
  void resume(std::span<const double> memory) override {
    std::ranges::copy(memory, predicted_.begin());
  }

  double log_likelihood() const override {
    int exponent = 0;
    const double mass = std::accumulate(predicted_.begin(), predicted_.end(), 0.0);
    const double fraction = std::frexp(mass, &exponent);
    const auto twos = static_cast<double>(exponent - kBoostBits * boosts_);
    return std::log(fraction) + twos * std::numbers::ln2 + removed_;
  }

 protected:
  // Makes the posteriors sum to 1 at the end of a block, so rounding errors do not build up.
  void normalise_ratio() {
    const double total =
        std::inner_product(predicted_.begin(), predicted_.end(), ratio_.begin(), 0.0);
    for (double& value : ratio_) value /= total;
  }

  typename Layout::Row predicted_, ratio_;
  double removed_ = 0;
  std::int64_t boosts_ = 0;

 private:
  std::span<const double> start_;
};

template <class Layout>
class ScaledSteps final : public Carry<Layout> {
 public:
  ScaledSteps(Layout layout, const Problem& problem, Evidence& evidence, Goal goal)
      : Carry<Layout>(layout, problem.chain),
        layout_(layout),
        chain_(problem.chain),
        evidence_(evidence),
        goal_(goal),
        matrix_(square(layout, 0, [&](auto i, auto j) { return transition(i, j); })),
        transposed_(square(layout, 0, [&](auto i, auto j) { return transition(j, i); })),
        rows_(room(layout, std::min(kBlock, problem.positions()) + 1)),
        alphas_(rows_.size()),
        products_(matrix_.size()),
        spare_(layout.row()),
        mixes_(mixes(chain_)),
        in_range_(mixes_ || (none_between_zero_and(1e-50, chain_.transitions) &&
                             none_between_zero_and(1e-100, chain_.start))) {}

  bool forward(const Block& block) override {
    if (!in_range_) return false;
    this->removed_ += evidence_.fill(Scale::kPlain, block, rows_.data());
    const std::size_t size = block.count * layout_.stride();
    if (!mixes_ && !none_between_zero_and(1e-150, {rows_.data(), size})) return false;
    if (!advance(block.count)) return false;
    if (mixes_) return true;
    // Nothing else bounds the backward variable of a state that cannot be reached.
    for (std::size_t i = 0; i < size; ++i) rows_[i] = alphas_[i] > 0 ? rows_[i] : 0;
    return none_between_zero_and(1e-100, {alphas_.data(), size});
  }

  void backward(const Block& block, double* posteriors) override {
    const std::size_t stride = layout_.stride();
    this->normalise_ratio();
    std::ranges::copy(this->ratio_, &rows_[block.count * stride]);
    retreat(block.count, posteriors);
    if (goal_ != Goal::kStatistics) return;
    const std::size_t departures = block.last ? block.count - 1 : block.count;
    layout_.add_products(alphas_.data(), &rows_[stride], departures, products_.data());
    evidence_.tally(block, posteriors);
  }

  void add_to(const Statistics& statistics) override {
    const std::size_t states = layout_.states();
    for (std::size_t i = 0; i < states; ++i) {
      for (std::size_t j = 0; j < states; ++j) {
        statistics.transitions[i * states + j] +=
            products_[i * layout_.stride() + j] * transition(i, j);
      }
    }
  }

 private:
  using Lane = typename Layout::Lane;
  using Row = typename Layout::Row;

  double transition(std::size_t from, std::size_t to) const {
    return chain_.transitions[from * chain_.states() + to];
  }

  // Here and in `retreat`, rows move into local variables so that Few's can live in registers.
  bool advance(std::size_t count) {
    const Layout layout = layout_;
    Row alpha = std::move(spare_), next = std::move(this->predicted_);
    const double* matrix = matrix_.data();
    double *density = rows_.data(), *kept = alphas_.data();
    const auto weigh = [&](std::size_t j, Lane predicted) {
      Layout::store(&next[j], predicted * Layout::load(density + j));
    };
    for (std::size_t j = 0; j < layout.stride(); j += Layout::kWidth) {
      weigh(j, Layout::load(&next[j]));
    }
    while (true) {
      std::swap(alpha, next);
      if (!reaches_one(layout, alpha.data())) [[unlikely]] {
        scale_row(layout, alpha.data(), kBoost);
        scale_row(layout, density, kBoost);
        ++this->boosts_;
        if (!reaches_one(layout, alpha.data())) break;
      }
      copy_row(layout, alpha.data(), kept);
      if (--count == 0) break;
      density += layout.stride();
      kept += layout.stride();
      layout.multiply(alpha.data(), matrix, weigh);
    }
    product(layout, alpha.data(), matrix, next.data());
    this->predicted_ = std::move(next);
    spare_ = std::move(alpha);
    return count == 0;
  }

  // Replaces each row of densities by its ratios.
  void retreat(std::size_t count, double* posteriors) {
    const Layout layout = layout_;
    Row ratio = std::move(this->ratio_), next = std::move(spare_);
    const double *transposed = transposed_.data(), *alphas = alphas_.data();
    double* rows = rows_.data();
    for (std::size_t t = count; t-- > 0;) {
      const std::size_t row = t * layout.stride();
      layout.multiply(ratio.data(), transposed, [&](std::size_t j, Lane beta) {
        Layout::store(&next[j], Layout::load(rows + row + j) * beta);
        Layout::store(posteriors + row + j, Layout::load(alphas + row + j) * beta);
      });
      std::swap(ratio, next);
      copy_row(layout, ratio.data(), rows + row);
    }
    this->ratio_ = std::move(ratio);
    spare_ = std::move(next);
  }

  Layout layout_;
  Chain chain_;
  Evidence& evidence_;
  Goal goal_;
  Buffer matrix_, transposed_;
  Buffer rows_, alphas_;
  Buffer products_;  // the sum over t of alpha(t)[i] ratio(t + 1)[j]
  Row spare_;
  bool mixes_, in_range_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
