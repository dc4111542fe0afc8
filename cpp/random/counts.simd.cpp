#include "random/counts.hpp"

#include <numbers>

#include "math/stirling.hpp"
#include "random/gamma.hpp"
#include "random/rows.hpp"

namespace randcore::random {
namespace {

// Inversion is the quicker below this mean, and transformed rejection is valid from it.
constexpr double kLargeMean = 10;

// Walks up from P(0) by the ratios (a - b k) / (k + 1), until the sum passes the uniform.
XSIMD_INLINE Doubles invert(Doubles uniform, Doubles probability, Doubles a, Doubles b) {
  static constexpr auto kReciprocals = [] {  // Below a mean of 10, P(k > 63) is under 10^-29.
    std::array<double, 64> reciprocals{};
    for (int k = 0; k < 64; ++k) reciprocals[k] = 1.0 / (k + 1);
    return reciprocals;
  }();
  Doubles count(0.0);
  Doubles k(0.0);
  Doubles sum = probability;
  for (const double reciprocal : kReciprocals) {
    const auto further = uniform >= sum;
    if (xsimd::none(further)) return count;
    count = xsimd::select(further, k + 1.0, count);
    probability *= (a - b * k) * reciprocal;
    sum += probability;
    k += 1.0;
  }
  // Rounding can leave the sum just short of 1.
  return xsimd::select(count == k, Doubles(kRejected), count);
}

// ln k! less Stirling's approximation to it, for k >= 1.
XSIMD_INLINE Doubles stirling_error(Doubles k) {
  static constexpr double kSmall[] = {
      0.08106146679532726,  0.0413406959554093,   0.02767792568499834, 0.020790672103765093,
      0.016644691189821193, 0.013876128823070748, 0.01189670994589177, 0.010411265261972096};
  Doubles error = math::stirling_series(1.0 / k).value;
  if (xsimd::any(k <= 8.0)) {
    for (int i = 0; i < 8; ++i) error = xsimd::select(k == i + 1.0, Doubles(kSmall[i]), error);
  }
  return error;
}

// A Poisson probability as exp(-exponent) / sqrt(width), which is Loader's (2000) form: unlike
// k ln mean - mean - ln k!, it does not cancel when the mean is huge. Any k below 1 counts as 0.
struct PoissonTerm {
  XSIMD_INLINE PoissonTerm(Doubles k, Doubles mean) {
    const auto positive = k >= 1.0;
    const Doubles safe = xsimd::select(positive, k, mean);
    const Doubles excess = safe - mean;
    const Doubles deviance = xsimd::fms(safe, simd::log1p(excess / mean), excess);
    exponent = xsimd::select(positive, deviance + stirling_error(safe), mean);
    width = xsimd::select(positive, 2 * std::numbers::pi * k, Doubles(1.0));
  }

  // A binomial probability is, but for a constant, the product of two such terms.
  XSIMD_INLINE PoissonTerm(Doubles k, Doubles mean, Doubles n) : PoissonTerm(k, mean) {
    const PoissonTerm failures(n - k, n - mean);
    exponent += failures.exponent;
    width *= failures.width;
  }

  Doubles exponent;
  Doubles width;
};

// Hörmann's hat function. For u uniform in (-1/2, 1/2) and edge = 1/2 - |u|, the candidate is
// k = floor((2 a / edge + b) u + centre). It is accepted where a second uniform is at most
// P(k) times the slope of that transformation, over a constant. That is sure to be so if the edge
// is at least 0.07 and the second uniform at most `safe`, which settles most attempts.
struct Hat {
  Doubles a;
  Doubles b;
  Doubles centre;
  Doubles safe;

  static XSIMD_INLINE Doubles edge(Doubles u) {
    return xsimd::max(0.5 - xsimd::abs(u), Doubles(0x1p-60));
  }
  [[nodiscard]] XSIMD_INLINE Doubles candidate(Doubles u) const {
    return xsimd::floor(xsimd::fma(2.0 * a / edge(u) + b, u, centre));
  }
  [[nodiscard]] XSIMD_INLINE Doubles slope(Doubles u) const { return a / (edge(u) * edge(u)) + b; }
};

// Each family is made from a vector of rows, whose first column is the mean.
//
// With the published constants, the Poisson hat and squeeze each miss their bound by up to 0.6% at
// some means. The factors 1.01 and 0.98 make room for that.
struct Poisson {
  XSIMD_INLINE Poisson(std::span<const Column> columns, std::size_t i) : mean(columns[0].load(i)) {}

  [[nodiscard]] XSIMD_INLINE Doubles inverse(Doubles uniform) const {
    return invert(uniform, simd::exp(-mean), mean, Doubles(0.0));
  }

  [[nodiscard]] XSIMD_INLINE Hat hat() const {
    const Doubles b = 0.931 + 2.53 * xsimd::sqrt(mean);
    return {-0.059 + 0.02483 * b, b, mean + 0.43, 0.98 * (0.9277 - 3.6224 / (b - 2.0))};
  }

  // `level` is the second uniform over the slope.
  [[nodiscard]] XSIMD_INLINE auto accepts(Doubles k, Doubles level, Doubles b) const {
    const PoissonTerm term(k, mean);
    const Doubles height = 1.01 * (1.1239 + 1.1328 / (b - 3.4)) * xsimd::sqrt(term.width);
    return (k >= 0.0) & (simd::log(level * height) + term.exponent <= 0.0);
  }

  Doubles mean;
};

// The second column is n, and p is at most 1/2.
struct Binomial {
  XSIMD_INLINE Binomial(std::span<const Column> columns, std::size_t i)
      : mean(columns[0].load(i)), n(columns[1].load(i)), p(mean / xsimd::max(n, Doubles(1.0))) {}

  [[nodiscard]] XSIMD_INLINE Doubles inverse(Doubles uniform) const {
    const Doubles odds = p / (1.0 - p);
    return invert(uniform, simd::exp(n * simd::log1p(-p)), n * odds, odds);
  }

  [[nodiscard]] XSIMD_INLINE Doubles spread() const { return xsimd::sqrt(mean * (1.0 - p)); }

  [[nodiscard]] XSIMD_INLINE Hat hat() const {
    const Doubles b = 1.15 + 2.53 * spread();
    return {-0.0873 + 0.0248 * b + 0.01 * p, b, mean + 0.5, 0.92 - 4.2 / b};
  }

  [[nodiscard]] XSIMD_INLINE auto accepts(Doubles k, Doubles level, Doubles b) const {
    const PoissonTerm term(k, mean, n);
    const PoissonTerm mode(xsimd::floor(mean + p), mean, n);
    const Doubles height = (2.83 + 5.1 / b) * spread() * xsimd::sqrt(term.width / mode.width);
    return (k >= 0.0) & (k <= n) & (simd::log(level * height) + term.exponent <= mode.exponent);
  }

  Doubles mean;
  Doubles n;
  Doubles p;
};

// One attempt at each row by transformed rejection.
template <class Family, std::size_t P>
void attempt_large(Engine& engine, const Rows<P>& rows, Column& values) {
  Rows<P + 2> doubtful(rows.count);  // with the two uniforms as further columns
  Column& first = doubtful.columns[P];
  Column& second = doubtful.columns[P + 1];
  first.uniforms(engine, rows.count);
  second.uniforms(engine, rows.count);
  compute(values, rows.count, [&](std::size_t i) {
    for (std::size_t p = 0; p < P; ++p) doubtful.columns[p].store(i, rows.columns[p].load(i));
    const Hat hat = Family(rows.columns, i).hat();
    const Doubles u = first.load(i) - 0.5;
    const auto sure = (Hat::edge(u) >= 0.07) & (1.0 - second.load(i) <= hat.safe);
    return xsimd::select(sure, hat.candidate(u), Doubles(kRejected));
  });

  doubtful.select(doubtful, [&](std::size_t i) { return values.load(i) == kRejected; });
  Column verdicts;
  compute(verdicts, doubtful.count, [&](std::size_t i) {
    const Family family(doubtful.columns, i);
    const Hat hat = family.hat();
    const Doubles u = first.load(i) - 0.5;
    const Doubles k = hat.candidate(u);
    const Doubles level = (1.0 - second.load(i)) / hat.slope(u);
    return xsimd::select(family.accepts(k, level, hat.b), k, Doubles(kRejected));
  });
  doubtful.scatter(verdicts, values);
}

template <class Family, std::size_t P>
void draw_counts(Engine& engine, Rows<P>& rows, Column& out) {
  const auto is_small = [&](std::size_t i) { return rows.columns[0].load(i) < kLargeMean; };
  Rows<P> small(0);
  small.select(rows, is_small);
  if (small.count > 0) rows.select(rows, [&](std::size_t i) { return ~is_small(i); });

  small.draw(out, [&](const Rows<P>& waiting, Column& values) {
    values.uniforms(engine, waiting.count);
    compute(values, waiting.count,
            [&](std::size_t i) { return Family(waiting.columns, i).inverse(values.load(i)); });
  });
  rows.draw(out, [&](const Rows<P>& waiting, Column& values) {
    attempt_large<Family>(engine, waiting, values);
  });
}

// Whole numbers below 2^52 are the low bits of their sum with it.
void to_integers(const Column& counts, std::span<std::int64_t> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = std::bit_cast<std::int64_t>(counts.values[i] + 0x1p52) -
             std::bit_cast<std::int64_t>(0x1p52);
  }
}

}  // namespace

template <simd::Target T>
void Counts<T>::poisson(Engine& engine, Parameter& mean, std::span<std::int64_t> out) {
  if (mean.constant() && draw_from_table(engine, mean.value(), 0, out)) return;
  in_parts(out, kRows, [&](std::span<std::int64_t> part) {
    Rows<1> rows(part.size());
    rows.columns[0].read(mean, part.size());
    Column counts;
    draw_counts<Poisson>(engine, rows, counts);
    to_integers(counts, part);
  });
}

template <simd::Target T>
void Counts<T>::binomial(Engine& engine, Parameter& n, Parameter& p, std::span<std::int64_t> out) {
  // Each way draws the rarer outcome, and takes that from n where it is failure.
  if (n.constant() && p.constant()) {
    const double rarer = std::min(p.value(), 1 - p.value());
    const double odds = rarer / (1 - rarer);
    if (draw_from_table(engine, n.value() * odds, odds, out)) {
      if (p.value() <= 0.5) return;
      const auto trials = static_cast<std::int64_t>(n.value());
      for (std::int64_t& count : out) count = trials - count;
      return;
    }
  }
  in_parts(out, kRows, [&](std::span<std::int64_t> part) {
    Column trials;
    Column chances;
    trials.read(n, part.size());
    chances.read(p, part.size());
    Rows<2> rows(part.size());
    compute(rows.columns[0], part.size(), [&](std::size_t i) {
      rows.columns[1].store(i, trials.load(i));
      return trials.load(i) * xsimd::min(chances.load(i), 1.0 - chances.load(i));
    });
    Column counts;
    counts.fill(part.size(), [&](auto /*out*/) { draw_counts<Binomial>(engine, rows, counts); });
    compute(counts, part.size(), [&](std::size_t i) {
      return xsimd::select(chances.load(i) > 0.5, trials.load(i) - counts.load(i), counts.load(i));
    });
    to_integers(counts, part);
  });
}

template <simd::Target T>
void Counts<T>::negative_binomial(Engine& engine, Parameter& n, Parameter& p,
                                  std::span<std::int64_t> out) {
  if (n.constant() && p.constant() &&
      draw_from_table(engine, n.value() * (1 - p.value()), p.value() - 1, out)) {
    return;
  }
  in_parts(out, kRows, [&](std::span<std::int64_t> part) {
    Column chances;
    chances.read(p, part.size());
    Rows<1> rows(part.size());
    Column& means = rows.columns[0];
    Parameter one(1.0);
    means.fill(part.size(), [&](auto values) { Gamma<T>::gamma(engine, n, one, values); });
    compute(means, part.size(), [&](std::size_t i) {
      return means.load(i) * (1.0 - chances.load(i)) / chances.load(i);
    });
    Column counts;
    draw_counts<Poisson>(engine, rows, counts);
    to_integers(counts, part);
  });
}

template struct Counts<simd::kTarget>;

}  // namespace randcore::random
