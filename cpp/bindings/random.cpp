#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "bindings/bindings.hpp"
#include "random/continuous.hpp"
#include "random/integers.hpp"
#include "random/lcg.hpp"
#include "random/mt19937.hpp"
#include "random/r_sample.hpp"
#include "random/r_variates.hpp"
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

void attach(Engine& engine, const py::capsule& capsule) {
  *capsule.get_pointer<NumpyBitGenerator>() = {
      &engine, [](void* self) { return static_cast<Engine*>(self)->long_word(); },
      [](void* self) { return static_cast<Engine*>(self)->word(); },
      [](void* self) { return static_cast<Engine*>(self)->uniform(); },
      [](void* self) { return static_cast<Engine*>(self)->raw(); }};
}

// Runs a kernel on a new or already checked array. A short draw keeps the GIL, which costs less.
template <class T, class Kernel>
void fill_array(py::array& array, const Kernel& kernel) {
  const std::span values(static_cast<T*>(array.mutable_data()),
                         static_cast<std::size_t>(array.size()));
  if (values.size() <= 4096) return kernel(values);
  without_gil([&] { interruptibly(values, kernel); });
}

// The same, for an array of a narrower type than the kernel makes.
template <class Narrow, class T, class Kernel>
void fill_narrowed(py::array& array, const Kernel& kernel) {
  fill_array<Narrow>(array, [&](std::span<Narrow> values) {
    alignas(64) T wide[kBatch];
    in_parts(values, kBatch, [&](std::span<Narrow> part) {
      kernel(std::span(wide, part.size()));
      std::transform(wide, wide + part.size(), part.begin(),
                     [](T value) { return static_cast<Narrow>(value); });
    });
  });
}

// Fills and returns `out`, or returns a single value if `out` is None.
template <class T, class Kernel>
py::object fill(py::handle out, const Kernel& kernel) {
  if (out.is_none()) {
    T value{};
    kernel(std::span(&value, 1));
    return py::cast(value);
  }
  auto array = py::reinterpret_borrow<py::array>(out);
  const py::ssize_t width = array.itemsize();
  if (width == sizeof(T)) {
    fill_array<T>(array, kernel);
  } else if constexpr (std::is_same_v<T, double>) {
    fill_narrowed<float, T>(array, kernel);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    if (width == 4) fill_narrowed<std::uint32_t, T>(array, kernel);
    if (width == 2) fill_narrowed<std::uint16_t, T>(array, kernel);
    if (width == 1) fill_narrowed<std::uint8_t, T>(array, kernel);
  }
  return array;
}

// The same, through the active instruction set's `Family` of kernels.
template <class T, template <simd::Target> class Family, class Kernel>
py::object vector_fill(py::handle out, const Kernel& kernel) {
  return fill<T>(out, [&](std::span<T> values) {
    simd::dispatch<Family>([&](auto family) { kernel(family, values); });
  });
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
  module.def("expand_pool", [](const Array<std::uint32_t>& pool) {
    return Array<std::uint32_t>(Mt19937::kWords, expand_pool(view(pool)).data());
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

void register_continuous(py::module_& module) {
  module.def("unit_doubles", [](Engine& engine, py::handle out) {
    return fill<double>(out, [&](auto values) { engine.uniforms(values); });
  });
  module.def("unit_floats", [](Engine& engine, py::handle out) {
    return vector_fill<float, Continuous>(
        out, [&](auto draw, auto values) { draw.unit_floats(engine, values); });
  });
  module.def("uniform", [](Engine& engine, double low, double high, py::handle out) {
    return vector_fill<double, Continuous>(
        out, [&](auto draw, auto values) { draw.uniform(engine, low, high, values); });
  });
  module.def("uniform_each", [](Engine& engine, const Array<double>& low, const Array<double>& high,
                                Array<double> out) {
    simd::dispatch<Continuous>(
        [&](auto draw) { draw.uniform_each(engine, view(low), view(high), mutable_view(out)); });
  });
  module.def("normal", [](Engine& engine, double location, double scale, py::handle out) {
    return vector_fill<double, Continuous>(
        out, [&](auto draw, auto values) { draw.normal(engine, location, scale, values); });
  });
  module.def("exponential", [](Engine& engine, double scale, py::handle out) {
    return vector_fill<double, Continuous>(
        out, [&](auto draw, auto values) { draw.exponential(engine, scale, values); });
  });
}

void register_discrete(py::module_& module) {
  module.def("integers", [](Engine& engine, std::uint64_t low, std::uint64_t high, py::handle out) {
    return vector_fill<std::uint64_t, Integers>(
        out, [&](auto draw, auto values) { draw.between(engine, low, high, values); });
  });
  module.def("integers_each", [](Engine& engine, bool endpoint, const Array<std::uint64_t>& low,
                                 const Array<std::uint64_t>& high, Array<std::uint64_t> out) {
    integers_each(engine, view(low), view(high), endpoint, mutable_view(out));
  });
  module.def("roll", [](Engine& engine, std::int32_t sides, py::handle out) {
    return vector_fill<std::int64_t, Integers>(
        out, [&](auto draw, auto values) { draw.roll(engine, sides, values); });
  });

  const auto sample = []<class Table>(py::class_<Table> table) {
    return table.def("sample", [](const Table& self, Engine& engine, py::handle out) {
      return fill<std::int64_t>(out, [&](Indices indices) { self.sample(engine, indices); });
    });
  };
  module.def("probabilities",
             [](const Array<double>& weights) { return to_array(probabilities(view(weights))); });
  sample(py::class_<AliasTable>(module, "AliasTable"))
      .def(py::init([](const Array<double>& weights) {
        return without_gil([&] { return AliasTable(probabilities(view(weights))); });
      }));
  sample(py::class_<InverseTable>(module, "InverseTable"))
      .def(py::init([](const Array<double>& weights, std::size_t draws) {
             return without_gil(
                 [&] { return InverseTable(cumulative_probabilities(view(weights)), draws); });
           }),
           py::arg("weights"), py::arg("draws") = SIZE_MAX)
      .def("quantiles", [](const InverseTable& table, const Array<double>& levels) {
        Array<std::int64_t> indices(levels.size());
        const Indices out = mutable_view(indices);
        without_gil([&] { table.quantiles(view(levels), out); });
        return indices;
      });
}

void register_r(py::module_& module) {
  module.def("r_normal", [](Mt19937& engine, py::handle out) {
    return vector_fill<double, RVariates>(
        out, [&](auto draw, auto values) { draw.normal(engine, values); });
  });
  module.def("r_exponential", [](Mt19937& engine, py::handle out) {
    return vector_fill<double, RVariates>(
        out, [&](auto draw, auto values) { draw.exponential(engine, values); });
  });
  module.def("r_sample", [](Mt19937& engine, std::int64_t n, bool replace,
                            const std::optional<Array<double>>& weights, py::ssize_t size) {
    Array<std::int64_t> indices(size);
    const Indices out = mutable_view(indices);
    without_gil([&] {
      weights ? r_sample_weighted(engine, view(*weights), replace, out)
              : r_sample(engine, n, replace, out);
    });
    return indices;
  });
}

}  // namespace

void register_random(py::module_ module) {
  register_engines(module);
  register_continuous(module);
  register_discrete(module);
  register_r(module);
}

}  // namespace randcore::bindings
