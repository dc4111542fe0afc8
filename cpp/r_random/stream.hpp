// R's three primitives, from which all its other draws are made: a uniform, a normal and an
// exponential. Uniforms are fetched in batches, but never more than are sure to be used, so the
// engine ends where R's does.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <tuple>

#include "r_random/normal.hpp"
#include "random/engine.hpp"

namespace randcore::r_random {

// The running sums of ln 2, rounded at each step as R's are.
inline constexpr auto kMultiplesOfLn2 = [] {
  std::array<double, 34> sums{};
  for (std::size_t k = 1; k < sums.size(); ++k) sums[k] = sums[k - 1] + std::numbers::ln2;
  return sums;
}();

// The partial sums of (ln 2)^k / k! from k = 1, which tend to 1.
inline constexpr auto kSeries = [] {
  std::array<double, 16> sums{};
  double term = 1;
  double sum = 0;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    term *= std::numbers::ln2 / static_cast<double>(k + 1);
    sums[k] = sum += term;
  }
  sums.back() = 1;
  return sums;
}();

class Stream {
 public:
  explicit Stream(random::Engine& engine) : engine_(engine) {}

  // Promises that the draw about to be made, and those after it, use at least `count` uniforms.
  // The promise is renewed before each draw.
  void expect(std::size_t count) { expected_ = count; }

  double uniform() {
    if (next_ == size_) refill();
    return uniforms_[next_++];
  }

  double normal() {
    if (next_ + 1 >= size_) return normal_across_batches();
    if (!have_normals_) prepare_normals();
    next_ += 2;
    return normals_[next_ - 2];
  }

  // The next uniform if it is `wanted`, and otherwise any number. It does not branch on that.
  double uniform_if(bool wanted) {
    if (next_ == size_) return wanted ? uniform() : 0;
    const double value = uniforms_[next_];
    next_ += static_cast<std::size_t>(wanted);
    return value;
  }

  // Ahrens and Dieter's (1972) algorithm SA: 1.69 uniforms a value on average.
  double exponential() {
    constexpr std::uint64_t kMantissa = (std::uint64_t{1} << 52) - 1;
    // U = (1 + fraction) / 2^(zeros + 1), with the fraction in (0, 1].
    const std::uint64_t below = std::bit_cast<std::uint64_t>(uniform()) - 1;
    const std::uint64_t zeros = 1022 - (below >> 52);
    double fraction =
        static_cast<double>(static_cast<std::int64_t>(below & kMantissa) + 1) * 0x1p-52;
    if (fraction > kSeries[0]) {
      double least = uniform();
      for (std::size_t k = 0; fraction > kSeries[k]; ++k) least = std::min(least, uniform());
      fraction = least * std::numbers::ln2;
    }
    return kMultiplesOfLn2[zeros] + fraction;
  }

 private:
  void refill();
  void prepare_normals();
  double normal_across_batches();

  random::Engine& engine_;
  std::size_t expected_ = 1;
  std::size_t next_ = 0;
  std::size_t size_ = 0;
  bool have_normals_ = false;
  alignas(64) double uniforms_[random::kBatch];
  alignas(64) double normals_[random::kBatch];
};

// What one round of a rejection method gives.
struct Attempt {
  double value;
  bool accepted;
};

// For a rejection method whose rounds take their inputs whatever the outcome. `inputs()` draws
// them, and `attempt` judges them. Many rounds overlap, since no branch waits for a verdict.
template <class Inputs, class Judge>
void fill_by_rejection(Stream& stream, std::span<double> out, const Inputs& inputs,
                       const Judge& attempt) {
  constexpr std::size_t kRounds = 128;
  std::array<decltype(inputs()), kRounds> drawn;
  while (!out.empty()) {
    const std::size_t rounds = std::min(out.size(), kRounds);
    for (std::size_t i = 0; i < rounds; ++i) {
      stream.expect(out.size() - i);
      drawn[i] = inputs();
    }
    std::size_t kept = 0;
    for (const auto& round : std::span(drawn).first(rounds)) {
      const Attempt outcome = std::apply(attempt, round);
      out[kept] = outcome.value;
      kept += static_cast<std::size_t>(outcome.accepted);
    }
    out = out.subspan(kept);
  }
}

// The same for a single draw.
template <class Inputs, class Judge>
double draw_by_rejection(const Inputs& inputs, const Judge& attempt) {
  while (true) {
    if (const Attempt outcome = std::apply(attempt, inputs()); outcome.accepted)
      return outcome.value;
  }
}

}  // namespace randcore::r_random
