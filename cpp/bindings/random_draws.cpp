#include <cstdint>
#include <span>
#include <tuple>
#include <utility>

#include "bindings/random_fill.hpp"
#include "random/choice.hpp"
#include "random/continuous.hpp"
#include "random/counts.hpp"
#include "random/gamma.hpp"
#include "random/integers.hpp"
#include "random/shuffle.hpp"

namespace randcore::bindings {
namespace {

using namespace randcore::random;
using std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

std::span<const py::ssize_t> shape_of(py::handle handle) {
  const auto array = py::reinterpret_borrow<py::array>(handle);
  return {array.shape(), static_cast<std::size_t>(array.ndim())};
}

// A number, or a contiguous array of T that is broadcast to all but the last axes of `out`.
template <class T = double>
Broadcast<T> broadcast(py::handle values, py::handle out, std::size_t axes_left_out = 0) {
  const bool number = PyFloat_Check(values.ptr()) || !py::isinstance<py::array>(values);
  if (number) return Broadcast<T>(Argument<T>::from(values));
  if (!is_array<T>(values)) throw py::type_error("a parameter has the wrong layout");
  const auto shape = shape_of(out);
  return {py::reinterpret_borrow<Array<T>>(values).data(), shape_of(values),
          shape.first(shape.size() - axes_left_out)};
}

template <std::size_t>
using Handle = py::handle;

// Binds kernel(family, engine, parameters..., values) as name(source, parameters..., out).
template <std::size_t Parameters, template <simd::Target> class Family, class T, class... Narrower,
          class Kernel>
void def_draw(py::module_& module, const char* name, Kernel /*kernel*/) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    def_fast(module, name, [](const Source& source, Handle<I>... given, py::handle out) {
      std::array<Parameter, Parameters> parameters{broadcast(given, out)...};
      return vector_fill<Family, T, Narrower...>(
          source, out, [&](auto family, Engine& engine, std::span<T> values) {
            std::apply([&](auto&... each) { Kernel{}(family, engine, each..., values); },
                       parameters);
          });
    });
  }(std::make_index_sequence<Parameters>{});
}

void register_continuous(py::module_& module) {
  def_fast(module, "unit_doubles", [](const Source& source, py::handle out) {
    return fill<double>(source, out, [](Engine& engine, auto values) { engine.uniforms(values); });
  });
  def_draw<0, Continuous, float>(module, "unit_floats",
                                 [](auto f, auto&... a) { f.unit_floats(a...); });
  def_draw<2, Continuous, double>(module, "uniform", [](auto f, auto&... a) { f.uniform(a...); });
  def_draw<0, Continuous, double, float>(module, "standard_normal",
                                         [](auto f, auto&... a) { f.standard_normal(a...); });
  def_draw<2, Continuous, double>(module, "normal", [](auto f, auto&... a) { f.normal(a...); });
  def_draw<2, Continuous, double>(module, "lognormal",
                                  [](auto f, auto&... a) { f.lognormal(a...); });
  def_draw<1, Continuous, double, float>(module, "exponential",
                                         [](auto f, auto&... a) { f.exponential(a...); });
  def_draw<2, Gamma, double, float>(module, "gamma", [](auto f, auto&... a) { f.gamma(a...); });
  def_draw<2, Gamma, double>(module, "beta", [](auto f, auto&... a) { f.beta(a...); });
}

void register_integers(py::module_& module) {
  def_fast(module, "integers",
           [](const Source& source, uint64_t low, uint64_t high, py::handle out) {
             return vector_fill<Integers, uint64_t, uint32_t, uint16_t, uint8_t>(
                 source, out, [&](auto family, Engine& engine, auto values) {
                   family.between(engine, low, high, values);
                 });
           });
  def_fast(
      module, "integers_each",
      [](const Source& source, py::handle low, py::handle high, bool endpoint, py::handle out) {
        auto lows = broadcast<uint64_t>(low, out);
        auto highs = broadcast<uint64_t>(high, out);
        return vector_fill<Integers, uint64_t, uint32_t, uint16_t, uint8_t>(
            source, out, [&](auto family, Engine& engine, auto values) {
              family.between_each(engine, lows, highs, endpoint, values);
            });
      });
  def_draw<1, Integers, int64_t>(module, "roll", [](auto f, auto&... a) { f.roll(a...); });
}

void register_counts(py::module_& module) {
  def_draw<1, Counts, int64_t>(module, "poisson", [](auto f, auto&... a) { f.poisson(a...); });
  def_draw<2, Counts, int64_t>(module, "binomial", [](auto f, auto&... a) { f.binomial(a...); });
  def_draw<2, Counts, int64_t>(module, "negative_binomial",
                               [](auto f, auto&... a) { f.negative_binomial(a...); });
  def_fast(module, "multinomial",
           [](const Source& source, py::handle n, py::handle p, py::handle out) {
             Parameter trials = broadcast(n, out, 1);
             Parameter chances = broadcast(p, out);
             const auto counts = contents<int64_t>(out);
             const std::size_t categories = shape_of(out).back();
             const bool same_chances = shape_of(p).size() == 1;
             draw(source, counts.size(), [&] {
               multinomial(source.engine, trials, chances, same_chances, categories, counts);
             });
             return py::reinterpret_borrow<py::object>(out);
           });
}

void register_orderings(py::module_& module) {
  // Each row of the array must be contiguous, and free of Python objects.
  def_fast(module, "shuffle_rows", [](const Source& source, py::handle rows) -> py::object {
    auto array = py::reinterpret_borrow<py::array>(rows);
    const std::size_t n = array.shape(0);
    const Strided items{static_cast<std::byte*>(array.mutable_data()), array.strides(0), n,
                        array.nbytes() / std::max<std::size_t>(n, 1)};
    draw(source, array.size(), [&] { shuffle(source.engine, items); });
    return py::none();
  });
  // No other thread may know of the list.
  def_fast(module, "shuffle_list", [](const Source& source, const py::list& list) -> py::object {
    const std::span items(PySequence_Fast_ITEMS(list.ptr()), list.size());
    const Lock lock(source);  // The GIL stays held, since the garbage collector reads the items.
    shuffle(source.engine, items);
    return list;
  });
  def_fast(module, "choose_distinct",
           [](const Source& source, int64_t n, py::handle p, py::handle out) {
             const auto indices = contents<int64_t>(out);
             if (p.is_none()) {
               draw(source, indices.size(), [&] { choose_distinct(source.engine, n, indices); });
             } else {
               const auto weights = Argument<Array<double>>::from(p);
               draw(source, n, [&] { choose_distinct(source.engine, view(weights), indices); });
             }
             return py::reinterpret_borrow<py::object>(out);
           });
}

}  // namespace

void register_draws(py::module_& module) {
  register_continuous(module);
  register_integers(module);
  register_counts(module);
  register_orderings(module);
}

}  // namespace randcore::bindings
