#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "bindings/bindings.hpp"
#include "bindings/random_fill.hpp"
#include "random/lcg.hpp"
#include "random/mt19937.hpp"
#include "random/tables.hpp"

namespace randcore::bindings {
namespace {

using namespace randcore::random;
using Indices = std::span<std::int64_t>;

// The layout of NumPy's bitgen_t, through which its own methods draw.
struct NumpyBitGenerator {
  void* engine;
  std::uint64_t (*next_uint64)(void*);
  std::uint32_t (*next_uint32)(void*);
  double (*next_double)(void*);
  std::uint64_t (*next_raw)(void*);
};

template <class Kind>
NumpyBitGenerator as_bit_generator(Kind* engine) {
  return {engine, [](void* self) { return static_cast<Kind*>(self)->long_word(); },
          [](void* self) { return static_cast<Kind*>(self)->word(); },
          [](void* self) { return static_cast<Kind*>(self)->uniform(); },
          [](void* self) { return static_cast<Kind*>(self)->raw(); }};
}

// Points NumPy's capsule at the engine, and returns the source for our own draws.
py::capsule attach(const py::object& owner, const py::capsule& capsule, const py::object& lock) {
  auto& engine = owner.cast<Engine&>();
  auto* const twister = dynamic_cast<Mt19937*>(&engine);  // It then needs no virtual calls.
  *capsule.get_pointer<NumpyBitGenerator>() =
      twister != nullptr ? as_bit_generator(twister) : as_bit_generator(&engine);
  return {new Source{engine, owner, lock.attr("acquire"), lock.attr("release")}, Source::kName,
          [](void* source) { delete static_cast<Source*>(source); }};
}

void register_engines(py::module_& module) {
  py::class_<Engine>(module, "Engine")
      .def("attach", &attach)
      .def_readwrite("spare_normal", &Engine::spare_normal);

  py::class_<Mt19937, Engine>(module, "Mt19937")
      .def(py::init())
      .def("set_state",
           [](Mt19937& engine, const Array<std::uint32_t>& key, std::size_t position,
              bool single_word) {
             if (key.size() != Mt19937::kWords) throw std::invalid_argument("a key has 624 words");
             engine.set_state(view(key).first<Mt19937::kWords>(), position, single_word);
           })
      .def("key",
           [](const Mt19937& engine) {
             return Array<std::uint32_t>(Mt19937::kWords, engine.key().data());
           })
      .def("position", &Mt19937::position);
  // Seeds as NumPy does from a SeedSequence's pool.
  def_fast(
      module, "seed_twister",
      [](const Source& source, const Array<std::uint32_t>& pool, bool single_word) -> py::object {
        Mt19937::Key key = expand_pool(view(pool));
        key.front() = 1U << 31;
        dynamic_cast<Mt19937&>(source.engine).set_state(key, key.size() - 1, single_word);
        return py::none();
      });

  using Parameters = std::array<std::uint64_t, 4>;
  py::class_<Lcg, Engine>(module, "Lcg")
      .def(py::init())
      .def_property(
          "state",
          [](const Lcg& lcg) {
            return Parameters{lcg.state.a, lcg.state.c, lcg.state.m, lcg.state.x};
          },
          [](Lcg& lcg, Parameters state) { lcg.state = {state[0], state[1], state[2], state[3]}; })
      .def("advance", &Lcg::advance)
      .def("period", &Lcg::period);
}

template <class Table>
py::object sample(const Table& table, py::handle source, py::handle out) {
  return fill<std::int64_t>(
      Argument<Source>::from(source), out,
      [&](Engine& engine, Indices indices) { table.sample(engine, indices); });
}

void register_tables(py::module_& module) {
  def_fast(module, "extent", [](const Doubles& values) -> py::object {
    const auto [least, greatest, sum] = extent(view(values));
    return py::make_tuple(least, greatest, sum);
  });
  module.def("probabilities",
             [](const Doubles& weights) { return to_array(probabilities(view(weights))); });
  py::class_<AliasTable>(module, "AliasTable")
      .def(py::init([](const Doubles& weights) {
        return without_gil([&] { return AliasTable(probabilities(view(weights))); });
      }))
      .def("sample", &sample<AliasTable>);
  py::class_<InverseTable>(module, "InverseTable")
      .def(py::init([](const Doubles& weights, std::size_t draws) {
             return without_gil(
                 [&] { return InverseTable(cumulative_probabilities(view(weights)), draws); });
           }),
           py::arg("weights"), py::arg("draws") = SIZE_MAX)
      .def("sample", &sample<InverseTable>)
      .def("quantiles", [](const InverseTable& table, const Doubles& levels) {
        Array<std::int64_t> indices(levels.size());
        const Indices out = mutable_view(indices);
        without_gil([&] { table.quantiles(view(levels), out); });
        return indices;
      });
}

}  // namespace

void register_random(py::module_ module) {
  register_engines(module);
  register_draws(module);
  register_distributions(module);
  register_tables(module);
}

}  // namespace randcore::bindings
