#include <pybind11/stl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "bindings/random_fill.hpp"
#include "r_random/beta.hpp"
#include "r_random/binomial.hpp"
#include "r_random/derived.hpp"
#include "r_random/hypergeometric.hpp"
#include "r_random/mrg32k3a.hpp"
#include "r_random/recycle.hpp"
#include "r_random/sample.hpp"
#include "r_random/tables.hpp"

namespace randcore::bindings {
namespace {

// A parameter as R sees it: a contiguous row of doubles, or one number.
class RVector {
 public:
  explicit RVector(py::handle given) {
    if (PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr())) {
      number_ = Argument<double>::from(given);
    } else if (is_array<double>(given)) {
      row_ = view(py::reinterpret_borrow<Doubles>(given));
    } else {
      throw py::type_error("a parameter has the wrong layout");
    }
  }
  [[nodiscard]] std::span<const double> values() const {
    return row_.empty() ? std::span(&number_, 1) : row_;
  }

 private:
  double number_ = 0;
  std::span<const double> row_;
};

template <std::size_t>
using RArgument = py::handle;

// Binds a distribution of N parameters as name(source, parameters..., out).
template <class Distribution, std::size_t N, class T = double>
void def_recycled(py::module_& module, const char* name) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    def_fast(module, name, [](const Source& source, RArgument<I>... given, py::handle out) {
      const std::array<RVector, N> held{RVector(given)...};
      const std::array<std::span<const double>, N> vectors{held[I].values()...};
      const auto values = contents<T>(out);
      draw(source, values.size(),
           [&] { r_random::draw_recycled<Distribution>(source.engine, vectors, values); });
      return py::reinterpret_borrow<py::object>(out);
    });
  }(std::make_index_sequence<N>{});
}

void register_r_distributions(py::module_& module) {
  using std::int64_t;
  namespace r = r_random;
  def_fast(module, "standard_normal", [](const Source& source, py::handle out) {
    return vector_fill<r::Normals, double>(
        source, out, [](auto normals, auto& engine, auto values) { normals.fill(engine, values); });
  });
  def_recycled<r::Uniform, 2>(module, "uniform");
  def_recycled<r::Normal, 2>(module, "normal");
  def_recycled<r::Exponential, 2>(module, "exponential");
  def_recycled<r::Lognormal, 2>(module, "lognormal");
  def_recycled<r::Cauchy, 2>(module, "cauchy");
  def_recycled<r::Logistic, 2>(module, "logistic");
  def_recycled<r::Weibull, 2>(module, "weibull");
  def_recycled<r::Gamma, 2>(module, "gamma");
  def_recycled<r::ChiSquare, 2>(module, "chi_square");
  def_recycled<r::StudentT, 1>(module, "student_t");
  def_recycled<r::FisherF, 2>(module, "fisher_f");
  def_recycled<r::Beta, 2>(module, "beta");
  def_recycled<r::Poisson, 1, int64_t>(module, "poisson");
  def_recycled<r::Binomial, 2, int64_t>(module, "binomial");
  def_recycled<r::Geometric, 1, int64_t>(module, "geometric");
  def_recycled<r::NegativeBinomial, 2, int64_t>(module, "negative_binomial");
  def_recycled<r::Hypergeometric, 3, int64_t>(module, "hypergeometric");
}

void register_r_tables(py::module_& module) {
  using Margin = Array<std::int64_t>;
  def_fast(module, "multinomials",
           [](const Source& source, double trials, const Doubles& weights, py::handle out) {
             const auto counts = contents<std::int64_t>(out);
             draw(source, counts.size(),
                  [&] { r_random::multinomials(source.engine, trials, view(weights), counts); });
             return py::reinterpret_borrow<py::object>(out);
           });
  def_fast(module, "contingency_tables",
           [](const Source& source, const Margin& rows, const Margin& columns, py::handle out) {
             const auto cells = contents<std::int64_t>(out);
             draw(source, SIZE_MAX, [&] {
               r_random::contingency_tables(source.engine, view(rows), view(columns), cells);
             });
             return py::reinterpret_borrow<py::object>(out);
           });
  def_fast(module, "sample",
           [](const Source& source, bool rounding, std::int64_t n, bool replace,
              const std::optional<Doubles>& weights, py::handle out) {
             using enum r_random::Indexing;
             const auto indexing = rounding ? kRounding : kRejection;
             const auto indices = contents<std::int64_t>(out);
             draw(source, weights ? n : indices.size(), [&] {
               weights ? r_random::sample_weighted(source.engine, indexing, view(*weights), replace,
                                                   indices)
                       : r_random::sample(source.engine, indexing, n, replace, indices);
             });
             return py::reinterpret_borrow<py::object>(out);
           });
}

}  // namespace

void register_r_random(py::module_ module) {
  py::class_<r_random::Mrg32k3a, random::Engine>(module, "Mrg32k3a")
      .def(py::init())
      .def_readwrite("state", &r_random::Mrg32k3a::state);
  register_r_distributions(module);
  register_r_tables(module);
}

}  // namespace randcore::bindings
