#include "random/gamma.hpp"

#include <limits>
#include <vector>

#include "jobs/pacer.hpp"
#include "random/continuous.hpp"
#include "random/rows.hpp"

namespace randcore::random {
namespace {

using Standard = Continuous<simd::kTarget>;
using Batch = ColumnOf<kBatch>;
using Places = std::array<std::uint16_t, kBatch>;

// The log of the chance to accept, 3 d (ln(1 + t) - t + t^2/2 - t^3/3), for t = Z / sqrt(9 d).
// A huge shape makes t tiny, and then only the rest of the series is free of cancellation.
XSIMD_INLINE Doubles log_chance(Doubles d, Doubles t) {
  const Doubles root = xsimd::max(1.0 + t, Doubles(0x1p-100));
  const Doubles direct = xsimd::fma(t, simd::polynomial(t, -1.0 / 3, 0.5, -1.0), simd::log(root));
  const Doubles series = (t * t) * (t * t) * simd::polynomial(t, 1.0 / 7, -1.0 / 6, 0.2, -0.25);
  return 3.0 * (d * xsimd::select(xsimd::abs(t) < 0x1p-8, series, direct));
}

// Makes one attempt for each d, which are all the same if `constant`. Lists the rejected places
// and returns their number.
//
// The chance to reject is below 3 d t^4 / (4 min(1, 1 + t)), so the leading 31 bits of a uniform
// settle 95% of attempts or more. Only the others take the rest of it, and logarithms.
std::size_t attempt_gammas(Engine& engine, const Batch& d, bool constant, std::size_t count,
                           Batch& values, Places& places) {
  Batch ts;
  Batch levels;
  ts.fill(count, [&](std::span<double> out) { Standard::standard_normal(engine, out); });
  levels.fill(count, [&](std::span<double> out) {
    alignas(64) std::uint32_t words[kBatch];
    engine.words({words, count});
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<int>(words[i] >> 1) * 0x1p-31;
  });
  const auto slope = [&](std::size_t i) { return (1.0 / 3) / xsimd::sqrt(d.load(i)); };
  const Doubles first_slope(slope(0).first());
  std::size_t doubts = 0;
  for_each_wanted(
      count,
      [&](std::size_t i) {
        const Doubles t = ts.load(i) * (constant ? first_slope : slope(i));
        const Doubles root = 1.0 + t;
        ts.store(i, t);
        values.store(i, d.load(i) * (root * root * root));
        return levels.load(i) * xsimd::min(root, Doubles(1.0)) <=
               0.75 * d.load(i) * (t * t) * (t * t);
      },
      [&](std::size_t row) { places[doubts++] = static_cast<std::uint16_t>(row); });
  if (doubts == 0) return 0;

  Batch own_d;
  Batch rest;
  rest.uniforms(engine, doubts);
  own_d.fill(doubts, [&](std::span<double> out) {
    for (std::size_t k = 0; k < doubts; ++k) {
      out[k] = d.values[places[k]];
      ts.values[k] = ts.values[places[k]];
      levels.values[k] = levels.values[places[k]];
    }
  });
  std::size_t rejected = 0;
  for_each_wanted(
      doubts,
      [&](std::size_t i) {
        const Doubles uniform = (1.0 - levels.load(i)) - rest.load(i) * 0x1p-31;
        return (ts.load(i) <= -1.0) | (simd::log(uniform) > log_chance(own_d.load(i), ts.load(i)));
      },
      [&](std::size_t k) { places[rejected++] = places[k]; });
  return rejected;
}

void draw_gammas(Engine& engine, const Batch& d, bool constant, std::size_t count, Batch& values) {
  Places places;
  std::size_t waiting = attempt_gammas(engine, d, constant, count, values, places);
  for (StuckEngineGuard guard; waiting > 0; guard.failed()) {
    Batch own_d;
    Batch fresh;
    Places again;
    own_d.fill(waiting, [&](std::span<double> out) {
      for (std::size_t k = 0; k < waiting; ++k) out[k] = d.values[places[k]];
    });
    const std::size_t rejected = attempt_gammas(engine, own_d, constant, waiting, fresh, again);
    for (std::size_t k = 0; k < waiting; ++k) values.values[places[k]] = fresh.values[k];
    for (std::size_t k = 0; k < rejected; ++k) places[k] = places[again[k]];
    waiting = rejected;
  }
}

// Standard gammas, each as a value and a discount: the draw is value * exp(-discount / shape).
class Gammas {
 public:
  // The shapes are `factor` times the parameter.
  explicit Gammas(Parameter& parameter, double factor = 1)
      : parameter_(parameter), factor_(factor) {}

  // No batch is longer than the first.
  void draw(Engine& engine, std::size_t count) {
    if (!started_ || !parameter_.constant()) read_shapes(count);
    values.fill(count, [&](std::span<double> /*out*/) {
      draw_gammas(engine, d_, parameter_.constant(), count, values);
    });
    if (!discounted) return;
    Parameter one(1.0);
    discounts_.fill(count, [&](std::span<double> out) { Standard::exponential(engine, one, out); });
  }

  [[nodiscard]] XSIMD_INLINE Doubles discount(std::size_t i) const {
    if (!discounted) return 0.0;
    return xsimd::select(shapes.load(i) < 1.0, discounts_.load(i), Doubles(0.0));
  }

  // The log of the ratio of this one's factor to the other's, without overflow on the way.
  [[nodiscard]] XSIMD_INLINE Doubles log_ratio(const Gammas& other, std::size_t i) const {
    const Doubles own = shapes.load(i);
    const Doubles theirs = other.shapes.load(i);
    const Doubles least = xsimd::min(own, theirs);
    const Doubles ratio = least / xsimd::max(own, theirs);
    return xsimd::select(own < theirs, other.discount(i) * ratio - discount(i),
                         other.discount(i) - discount(i) * ratio) /
           least;
  }

  Batch shapes;
  Batch values;
  bool discounted = false;

 private:
  void read_shapes(std::size_t count) {
    shapes.fill(count, [&](std::span<double> out) { parameter_.read(out); }, 1 / factor_);
    Doubles::batch_bool_type small(false);
    compute(d_, count, [&](std::size_t i) {
      const Doubles shape = factor_ * shapes.load(i);
      shapes.store(i, shape);
      small = small | (shape < 1.0);
      return shape + xsimd::select(shape < 1.0, Doubles(2.0 / 3), Doubles(-1.0 / 3));
    });
    discounted = xsimd::any(small);
    started_ = true;
  }

  Parameter& parameter_;
  double factor_;
  bool started_ = false;
  Batch d_;
  Batch discounts_;
};

void scaled_gammas(Engine& engine, Gammas& x, Parameter& scale, std::span<double> out) {
  in_parts(out, kBatch, [&](std::span<double> part) {
    x.draw(engine, part.size());
    if (x.discounted) {
      compute(x.values, part.size(), [&](std::size_t i) {
        const Doubles shapes = x.shapes.load(i);
        const Doubles value = x.values.load(i) * simd::exp(-x.discount(i) / shapes);
        return xsimd::select(shapes > 0.0, value, Doubles(0.0));
      });
    }
    scale.read(part);
    for (std::size_t i = 0; i < part.size(); ++i) part[i] *= x.values.values[i];
  });
}

// Fills `out` with formula(i, leads), for the vector at each i of a batch of x and y. `leads` has
// their log_ratio, from a loop of its own so that the CPU can overlap the divisions.
template <class Formula>
void from_two(Engine& engine, Gammas& x, Gammas& y, std::span<double> out, const Formula& formula) {
  Batch leads;
  in_parts(out, kBatch, [&](std::span<double> part) {
    x.draw(engine, part.size());
    y.draw(engine, part.size());
    if (x.discounted || y.discounted) {
      compute(leads, part.size(), [&](std::size_t i) { return x.log_ratio(y, i); });
    }
    compute(x.values, part.size(), [&](std::size_t i) { return formula(i, leads); });
    std::copy_n(x.values.values, part.size(), part.data());
  });
}

// Multiplies each value by U^(1 / shape), over the largest such factor in its row, since with tiny
// shapes they could all underflow.
void discount_rows(Engine& engine, std::span<const double> alpha, double largest,
                   std::span<double> rows) {
  std::vector<double> logs(rows.size() + kLanes);
  Parameter one(1.0);
  Standard::exponential(engine, one, std::span(logs).first(rows.size()));
  constexpr double kNever = std::numeric_limits<double>::max();
  for (std::size_t k = 0; k < alpha.size(); ++k) {
    const double slowness = largest / alpha[k];
    for (std::size_t i = k; i < rows.size(); i += alpha.size()) {
      logs[i] = slowness < kNever ? logs[i] * slowness : kNever;
    }
  }
  for (double* row = logs.data(); row != logs.data() + rows.size(); row += alpha.size()) {
    double least = kNever;
    for (const double wait : std::span(row, alpha.size())) least = wait < least ? wait : least;
    for (double& wait : std::span(row, alpha.size())) wait = least - wait;
  }
  for (std::size_t i = 0; i < rows.size(); i += kLanes) {
    simd::exp(Doubles::load_unaligned(&logs[i]) / largest).store_unaligned(&logs[i]);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] *= logs[i];
}

}  // namespace

template <simd::Target T>
void Gamma<T>::gamma(Engine& engine, Parameter& shape, Parameter& scale, std::span<double> out) {
  if (shape.constant() && shape.value() == 1) return Standard::exponential(engine, scale, out);
  Gammas x(shape);
  scaled_gammas(engine, x, scale, out);
}

template <simd::Target T>
void Gamma<T>::chisquare(Engine& engine, Parameter& df, std::span<double> out) {
  Parameter two(2.0);
  if (df.constant() && df.value() == 2) return Standard::exponential(engine, two, out);
  Gammas x(df, 0.5);
  scaled_gammas(engine, x, two, out);
}

template <simd::Target T>
void Gamma<T>::beta(Engine& engine, Parameter& a, Parameter& b, std::span<double> out) {
  Gammas x(a);
  Gammas y(b);
  from_two(engine, x, y, out, [&](std::size_t i, const Batch& leads) {
    Doubles first = x.values.load(i);
    Doubles second = y.values.load(i);
    if (x.discounted || y.discounted) {
      const Doubles lead = leads.load(i);
      const Doubles factor = simd::exp(-xsimd::abs(lead));
      first = xsimd::select(lead < 0.0, first * factor, first);
      second = xsimd::select(lead < 0.0, second, second * factor);
    }
    return first / (first + second);
  });
}

template <simd::Target T>
void Gamma<T>::f(Engine& engine, Parameter& above, Parameter& below, std::span<double> out) {
  Gammas x(above, 0.5);
  Gammas y(below, 0.5);
  from_two(engine, x, y, out, [&](std::size_t i, const Batch& leads) {
    const Doubles ratio =
        (x.values.load(i) * y.shapes.load(i)) / (y.values.load(i) * x.shapes.load(i));
    return x.discounted || y.discounted ? ratio * simd::exp(leads.load(i)) : ratio;
  });
}

template <simd::Target T>
void Gamma<T>::student_t(Engine& engine, Parameter& df, std::span<double> out) {
  Gammas x(df, 0.5);
  in_parts(out, kBatch, [&](std::span<double> part) {
    Standard::standard_normal(engine, part);
    x.draw(engine, part.size());
    compute(x.values, part.size(), [&](std::size_t i) {
      const Doubles spread = xsimd::sqrt(x.shapes.load(i) / x.values.load(i));
      return x.discounted ? spread * simd::exp(0.5 * x.discount(i) / x.shapes.load(i)) : spread;
    });
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] = part[i] == 0 ? 0 : part[i] * x.values.values[i];  // The spread may be infinite.
    }
  });
}

template <simd::Target T>
void Gamma<T>::dirichlet(Engine& engine, std::span<const double> alpha, std::span<double> out) {
  if (out.empty()) return;
  const double largest = std::ranges::max(alpha);
  if (largest == 0) return void(std::ranges::fill(out, 0.0));
  const std::size_t rows_at_once = std::min(out.size(), 4 * kBatch + alpha.size()) / alpha.size();
  const bool sparse = largest < 0.1;  // From there up, no uniform makes U^(1 / shape) underflow.
  std::vector<double> shapes(rows_at_once * alpha.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    shapes[i] = i < alpha.size() ? alpha[i] + (sparse ? 1 : 0) : shapes[i - alpha.size()];
  }
  jobs::Pacer pacer(16);
  in_parts(out, shapes.size(), [&](std::span<double> rows) {
    Parameter each{std::span<const double>(shapes)};
    Parameter one(1.0);
    interruptibly(rows, [&](std::span<double> part) { gamma(engine, each, one, part); });
    if (sparse) discount_rows(engine, alpha, largest, rows);
    for (double* row = rows.data(); row != rows.data() + rows.size(); row += alpha.size()) {
      const double factor = 1 / std::accumulate(row, row + alpha.size(), 0.0);
      for (double& share : std::span(row, alpha.size())) share *= factor;
    }
    pacer.passed(rows.size());
  });
}

template struct Gamma<simd::kTarget>;

}  // namespace randcore::random
