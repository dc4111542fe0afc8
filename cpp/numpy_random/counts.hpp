// NumPy's Poisson and binomial, for many draws with the same parameters. Whatever depends only on
// those and on the candidate is worked out once. Means and trials are positive, and at most 10^15.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "numpy_random/stream.hpp"

namespace randcore::numpy_random {

// Says whether NumPy accepts an attempt with these two uniforms. Its releases round the last test
// in different ways, so NumPy itself decides the few attempts on which that could matter.
using Referee = std::function<bool(double, double)>;

// Knuth's product of uniforms below a mean of 10, and Hörmann's (1993) PTRS from there.
void poisson(Stream& stream, double mean, const Referee& referee, std::span<std::int64_t> out);

// Inversion up to a mean of 30 for the rarer outcome, and Kachitvichyanukul and Schmeiser's (1988)
// BTPE above. p lies strictly between 0 and 1.
void binomial(Stream& stream, std::int64_t n, double p, std::span<std::int64_t> out);

constexpr std::size_t kWidest = 32;

template <simd::Target>
struct Products {
  // Sets runs[i] to how many of the first `most` running products from uniforms[i] on are above
  // the limit. It goes on to the next multiple of kWidest places.
  static void count_above(const double* uniforms, double limit, std::size_t most,
                          std::span<std::int64_t> runs);
};

// Remembers a function's values at the counts near a centre.
class Memo {
 public:
  explicit Memo(std::int64_t centre)
      : first_(centre - kReach), values_(2 * kReach, std::numeric_limits<double>::quiet_NaN()) {}

  template <class Function>
  double operator()(std::int64_t count, const Function& function) {
    const auto place = static_cast<std::size_t>(count - first_);
    if (place >= values_.size()) return function(count);
    double& value = values_[place];
    if (std::isnan(value)) value = function(count);
    return value;
  }

 private:
  static constexpr std::int64_t kReach = 1024;
  std::int64_t first_;
  std::vector<double> values_;
};

// Fills `out` by a rejection method that takes two uniforms an attempt. Its attempt(uniforms,
// counts) makes one for each place of `counts`, and marks a failure with a negative number.
template <class Method>
void by_pairs(Stream& stream, std::span<std::int64_t> out, Method& method) {
  alignas(64) double uniforms[2 * kBatch];
  while (!out.empty()) {
    const auto counts = out.first(std::min(out.size(), kBatch));
    stream.take(std::span(uniforms, 2 * counts.size()));
    method.attempt(uniforms, counts);
    std::size_t kept = 0;
    for (const std::int64_t count : counts) {
      counts[kept] = count;
      kept += count >= 0 ? 1 : 0;
    }
    out = out.subspan(kept);
  }
}

// The floor of a number that fits, without the call that the baseline needs for std::floor.
inline std::int64_t whole_part(double x) {
  const auto truncated = static_cast<std::int64_t>(x);
  return truncated - (x < static_cast<double>(truncated) ? 1 : 0);
}

}  // namespace randcore::numpy_random
