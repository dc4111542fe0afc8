// Each distribution of the generator, with the values that its parameters may take.
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>

#include "bindings/random_arguments.hpp"
#include "bindings/random_fill.hpp"
#include "random/continuous.hpp"
#include "random/counts.hpp"
#include "random/gamma.hpp"
#include "random/integers.hpp"
#include "random/inverted.hpp"

namespace randcore::bindings::distributions {
namespace {

using namespace randcore::random;
using std::int64_t;

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kSmallest = std::numeric_limits<double>::denorm_min();
constexpr double kMostCounts = 1e15;  // The kernels count in doubles, which are whole up to 9e15.

constexpr Domain finite(const char* name) { return {name, -kLargest, kLargest, "finite"}; }
constexpr Domain from_zero(const char* name) {
  return {name, 0, kLargest, "finite and not negative"};
}
constexpr Domain positive(const char* name) {
  return {name, kSmallest, kLargest, "finite and positive"};
}
// Small enough that products of a few do not overflow.
constexpr Domain moderate(const char* name) { return {name, 1e-70, 1e70, "from 1e-70 to 1e70"}; }
constexpr Domain chance(const char* name) { return {name, 0, 1, "from 0 to 1"}; }
constexpr Domain kTrials{"n", 0, kMostCounts, "a whole number from 0 to 1e+15", true};
constexpr Domain kSuccess{"p", kSmallest, 1, "above 0 and at most 1"};

// No engine makes a positive uniform below 2^-64, which bounds what is made from one.
constexpr double kLargestExponential = 45;
constexpr double kLargestNormal = 10;
constexpr double largest_gamma(double shape) { return 2 * shape + 500; }

constexpr const char* fits(double reach, double limit = kLargest) {
  return reach <= limit ? nullptr : "a draw could then overflow: work in larger units";
}
const char* fits_normal(const double* x) { return fits(std::abs(x[0]) + kLargestNormal * x[1]); }
const char* fits_shifted(const double* x) {
  return fits(std::abs(x[0]) + kLargestExponential * x[1]);
}
const char* fits_scaled(const double* x) { return fits(kLargestExponential * x[0]); }

template <std::size_t>
using Handle = py::handle;

// Binds kernel(family, engine, parameters..., values) as name(source, parameters..., size). Where
// it can also make floats, the last argument is followed by an array to fill, or None.
template <template <simd::Target> class Family, class T, class... Narrower, std::size_t P,
          class Kernel>
void def_draw(py::module_& module, const char* name, const std::array<Domain, P>& domains,
              JointRule joint, Kernel /*kernel*/) {
  [[maybe_unused]] static const std::array<Domain, P> kDomains = domains;
  static const JointRule kJoint = joint;
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    def_fast(
        module, name,
        [](const Source& source, Handle<I>... given, py::handle size,
           Handle<sizeof(Narrower)>... into) {
          const std::array<Checked, P> checked{Checked(kDomains[I], given)...};
          const DrawShape shape(size, checked);
          if constexpr (P == 2) {
            if (kDomains[1].upper_end) check_order(checked[0], checked[1]);
          }
          if (kJoint != nullptr) check_jointly(kJoint, checked);
          py::object out = py::none();
          ((out = py::reinterpret_borrow<py::object>(into)), ...);
          if (out.is_none() && !(size.is_none() && shape.lengths().empty())) {
            out = shape.allocate(py::dtype::of<T>());
          }
          [[maybe_unused]] std::array<Parameter, P> parameters{checked[I].over(shape.lengths())...};
          return vector_fill<Family, T, Narrower...>(
              source, out, [&](auto family, Engine& engine, std::span<T> values) {
                Kernel{}(family, engine, parameters[I]..., values);
              });
        });
  }(std::make_index_sequence<P>{});
}

constexpr std::array<Domain, 0> kNone{};
constexpr std::array kLocationAndScale{finite("loc"), from_zero("scale")};

void register_continuous(py::module_& module) {
  def_draw<Continuous, double, float>(module, "standard_normal", kNone, nullptr,
                                      [](auto f, auto&... a) { f.standard_normal(a...); });
  def_draw<Continuous, double>(
      module, "uniform",
      std::array{finite("low"), Domain{"high", -kLargest, kLargest, "finite", false, true}},
      [](const double* x) { return fits(x[1] - x[0]); },
      [](auto f, auto&... a) { f.uniform(a...); });
  def_draw<Continuous, double>(module, "normal", kLocationAndScale, fits_normal,
                               [](auto f, auto&... a) { f.normal(a...); });
  def_draw<Continuous, double>(
      module, "lognormal", std::array{finite("mean"), from_zero("sigma")},
      [](const double* x) { return fits(x[0] + kLargestNormal * x[1], 709.78); },  // ln kLargest
      [](auto f, auto&... a) { f.lognormal(a...); });
  def_draw<Continuous, double, float>(module, "exponential", std::array{from_zero("scale")},
                                      fits_scaled, [](auto f, auto&... a) { f.exponential(a...); });
}

void register_gammas(py::module_& module) {
  def_draw<Gamma, double, float>(
      module, "gamma", std::array{from_zero("shape"), from_zero("scale")},
      [](const double* x) { return fits(largest_gamma(x[0]) * x[1]); },
      [](auto f, auto&... a) { f.gamma(a...); });
  def_draw<Gamma, double>(
      module, "chisquare", std::array{positive("df")},
      [](const double* x) { return fits(2 * largest_gamma(x[0] / 2)); },
      [](auto f, auto&... a) { f.chisquare(a...); });
  def_draw<Gamma, double>(
      module, "beta", std::array{positive("a"), positive("b")},
      [](const double* x) { return fits(largest_gamma(x[0]) + largest_gamma(x[1])); },
      [](auto f, auto&... a) { f.beta(a...); });
  def_draw<Gamma, double>(module, "standard_t", std::array{moderate("df")}, nullptr,
                          [](auto f, auto&... a) { f.student_t(a...); });
  def_draw<Gamma, double>(module, "f", std::array{moderate("dfnum"), moderate("dfden")}, nullptr,
                          [](auto f, auto&... a) { f.f(a...); });
  def_fast(module, "dirichlet", [](const Source& source, py::handle given, py::handle size) {
    const Checked alpha({"alpha", 0, 1e290, "from 0 to 1e290"}, given);
    if (alpha.shape().size() != 1) throw py::value_error("alpha must be one-dimensional");
    DrawShape shape(size, {});
    shape.append(alpha.shape().front());
    py::object out = shape.allocate(py::dtype::of<double>());
    const auto shapes = view(py::reinterpret_borrow<Array<double>>(alpha.array));
    const auto rows = contents<double>(out);
    draw(source, rows.size(), [&] {
      simd::dispatch<Gamma>([&](auto family) { family.dirichlet(source.engine, shapes, rows); });
    });
    return out;
  });
}

void register_inverted(py::module_& module) {
  def_draw<Inverted, double>(module, "laplace", kLocationAndScale, fits_shifted,
                             [](auto f, auto&... a) { f.laplace(a...); });
  def_draw<Inverted, double>(module, "logistic", kLocationAndScale, fits_shifted,
                             [](auto f, auto&... a) { f.logistic(a...); });
  def_draw<Inverted, double>(module, "gumbel", kLocationAndScale, fits_shifted,
                             [](auto f, auto&... a) { f.gumbel(a...); });
  def_draw<Inverted, double>(module, "standard_cauchy", kNone, nullptr,
                             [](auto f, auto&... a) { f.cauchy(a...); });
  def_draw<Inverted, double>(module, "rayleigh", std::array{from_zero("scale")}, fits_scaled,
                             [](auto f, auto&... a) { f.rayleigh(a...); });
  def_draw<Inverted, double>(module, "weibull", std::array{from_zero("a")}, nullptr,
                             [](auto f, auto&... a) { f.weibull(a...); });
  def_draw<Inverted, double>(module, "pareto", std::array{positive("a")}, nullptr,
                             [](auto f, auto&... a) { f.pareto(a...); });
  def_draw<Inverted, double>(module, "wald", std::array{moderate("mean"), moderate("scale")},
                             nullptr, [](auto f, auto&... a) { f.wald(a...); });
  def_draw<Inverted, double>(
      module, "triangular", std::array{finite("left"), finite("mode"), finite("right")},
      [](const double* x) {
        if (x[1] < x[0] || x[1] > x[2]) return "mode must lie from left to right";
        return x[0] == x[2] ? "right must be above left" : fits(x[2] - x[0]);
      },
      [](auto f, auto&... a) { f.triangular(a...); });
  def_draw<Inverted, int64_t>(module, "geometric", std::array{kSuccess}, nullptr,
                              [](auto f, auto&... a) { f.geometric(a...); });
}

py::object draw_multinomial(const Source& source, py::handle n, py::handle pvals, py::handle size) {
  const std::array checked{Checked(kTrials, n), Checked(chance("pvals"), pvals)};
  const Lengths own = checked[1].shape();
  if (own.empty() || own.back() == 0) throw py::value_error("pvals needs at least one category");
  const auto categories = static_cast<std::size_t>(own.back());
  in_parts(view(py::reinterpret_borrow<Array<double>>(checked[1].array)), categories, [](auto row) {
    const double others = extent(row.first(row.size() - 1)).sum;
    if (others <= 1 + 1e-12) return;
    throw py::value_error("pvals sums to " + std::string(py::repr(py::float_(others))) +
                          " without its last entry, but must sum to 1: divide it by its sum, as "
                          "float64");
  });
  DrawShape shape(size, checked, 1);
  Parameter trials = checked[0].over(shape.lengths());
  shape.append(own.back());
  Parameter chances = checked[1].over(shape.lengths());
  py::object out = shape.allocate(py::dtype::of<int64_t>());
  const auto counts = contents<int64_t>(out);
  draw(source, counts.size(),
       [&] { multinomial(source.engine, trials, chances, own.size() == 1, categories, counts); });
  return out;
}

void register_counts(py::module_& module) {
  def_draw<Integers, int64_t>(
      module, "roll",
      std::array{Domain{"sides", 1, 0x1p31 - 1, "a whole number from 1 to 2**31 - 1", true}},
      nullptr, [](auto f, auto&... a) { f.roll(a...); });
  def_draw<Counts, int64_t>(module, "poisson",
                            std::array{Domain{"lam", 0, kMostCounts, "from 0 to 1e+15"}}, nullptr,
                            [](auto f, auto&... a) { f.poisson(a...); });
  def_draw<Counts, int64_t>(module, "binomial", std::array{kTrials, chance("p")}, nullptr,
                            [](auto f, auto&... a) { f.binomial(a...); });
  def_draw<Counts, int64_t>(
      module, "negative_binomial", std::array{positive("n"), kSuccess},
      [](const double* x) {  // The Poisson mean is a gamma times (1 - p) / p.
        const bool countable = largest_gamma(x[0] * (1 - x[1])) <= kMostCounts * x[1];
        return countable ? nullptr : "p must be large enough for n to keep the counts below 1e15";
      },
      [](auto f, auto&... a) { f.negative_binomial(a...); });
  def_fast(module, "multinomial",
           [](const Source& source, py::handle n, py::handle pvals, py::handle size) {
             return draw_multinomial(source, n, pvals, size);
           });
}

}  // namespace
}  // namespace randcore::bindings::distributions

void randcore::bindings::register_distributions(py::module_& module) {
  distributions::register_continuous(module);
  distributions::register_gammas(module);
  distributions::register_inverted(module);
  distributions::register_counts(module);
}
