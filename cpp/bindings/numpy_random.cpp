#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>

#include "bindings/numpy_random_gate.hpp"
#include "bindings/random_arguments.hpp"
#include "bindings/random_fill.hpp"
#include "numpy_random/continuous.hpp"
#include "numpy_random/counts.hpp"
#include "numpy_random/integers.hpp"
#include "random/continuous.hpp"

namespace randcore::bindings::numpy_streams {
namespace {

using numpy_random::Stream;

// The bytes of an object's own C structure.
std::span<std::byte> memory_of(py::handle object) {
  return {reinterpret_cast<std::byte*>(object.ptr()),
          static_cast<std::size_t>(Py_TYPE(object.ptr())->tp_basicsize)};
}

// NumPy does not promise its layouts, so no pointer is followed until it is seen to lie inside the
// object that should own it.
void require_inside(py::handle object, const void* part, std::size_t bytes) {
  const auto memory = memory_of(object);
  const auto offset =
      reinterpret_cast<std::uintptr_t>(part) - reinterpret_cast<std::uintptr_t>(memory.data());
  if (offset > memory.size() || bytes > memory.size() - offset) {
    throw std::runtime_error("this NumPy lays out its generators in an unknown way");
  }
}

// A RandomState holds a copy of its engine's bitgen_t, then a pointer to that, then its spare.
numpy_random::NumpySpareNormal* spare_normal_of(py::handle generator, const void* engine) {
  struct Fields {
    const void* bit_generator[5];
    const void* pointer;
    numpy_random::NumpySpareNormal spare;
  };
  const auto memory = memory_of(generator);
  for (std::size_t at = 0; at + sizeof(Fields) <= memory.size(); at += sizeof(void*)) {
    auto* const fields = reinterpret_cast<Fields*>(&memory[at]);
    if (fields->bit_generator[0] == engine && fields->pointer == fields) return &fields->spare;
  }
  throw std::runtime_error("this NumPy lays out its RandomState in an unknown way");
}

// Runs kernel(stream) under the generator's lock. `loan` is the tuple that _guard.loan makes.
template <class Kernel>
void with_stream(py::handle loan, const Kernel& kernel) {
  const auto item = [&](py::ssize_t i) { return py::handle(PyTuple_GET_ITEM(loan.ptr(), i)); };
  const numpy_random::Dialect dialect(py::cast<unsigned>(item(0)));
  const py::handle engine = item(2);
  const py::capsule bit_generator = py::reinterpret_borrow<py::capsule>(item(3));
  void* const state = *bit_generator.get_pointer<void*>();
  if (dialect.twister) {
    require_inside(engine, state, sizeof(numpy_random::NumpyMt19937));
  } else {
    require_inside(engine, state, sizeof(numpy_random::NumpyPcg64));
    require_inside(engine, static_cast<numpy_random::NumpyPcg64*>(state)->numbers, 32);
  }
  const Lock lock(item(4), item(5));
  Stream stream(dialect, state, dialect.legacy ? spare_normal_of(item(1), state) : nullptr);
  kernel(stream);
}

// Fills `out`, whose items are T or `Narrow`, through kernel(stream, values).
template <class T, class Narrow = T, class Kernel>
py::object fill_from(py::handle loan, py::handle out, const Kernel& kernel) {
  const auto run = [&](auto values) {
    with_stream(loan, [&](Stream& stream) {
      const py::gil_scoped_release release;
      fill_narrowing<T>(values, [&](std::span<T> part) { kernel(stream, part); });
    });
  };
  const bool wide = py::reinterpret_borrow<py::array>(out).itemsize() == sizeof(T);
  wide ? run(contents<T>(out)) : run(contents<Narrow>(out));
  return py::reinterpret_borrow<py::object>(out);
}

using TwoParameters = void (*)(Stream&, random::Parameter&, random::Parameter&, std::span<double>);

py::object fill_with(TwoParameters kernel, py::handle loan, py::handle a, py::handle b,
                     py::handle out) {
  auto first = broadcast_to(a, lengths_of(out));
  auto second = broadcast_to(b, lengths_of(out));
  return fill_from<double>(loan, out,
                           [&](Stream& stream, auto part) { kernel(stream, first, second, part); });
}

template <TwoParameters Kernel>
void def_continuous(py::module_& module, const char* name) {
  def_fast(module, name, [](py::handle loan, py::handle a, py::handle b, py::handle out) {
    return fill_with(Kernel, loan, a, b, out);
  });
}

void register_reals(py::module_& module) {
  def_fast(module, "unit_doubles", [](py::handle loan, py::handle out) {
    return fill_from<double>(loan, out, [](Stream& stream, auto part) { stream.take(part); });
  });
  def_fast(module, "unit_floats", [](py::handle loan, py::handle out) {
    return fill_from<float>(loan, out, [](Stream& stream, auto part) {
      simd::dispatch<random::Continuous>([&](auto f) { f.unit_floats(stream.engine(), part); });
    });
  });
  def_fast(module, "standard_normal", [](py::handle loan, py::handle out) {
    return fill_from<double>(loan, out, numpy_random::standard_normal);
  });
  def_fast(module, "exponential", [](py::handle loan, py::handle given, py::handle out) {
    auto scale = broadcast_to(given, lengths_of(out));
    return fill_from<double>(loan, out, [&](Stream& stream, auto part) {
      numpy_random::exponential(stream, scale, part);
    });
  });
  def_continuous<numpy_random::uniform>(module, "uniform");
  def_continuous<numpy_random::normal>(module, "normal");
  def_continuous<numpy_random::lognormal>(module, "lognormal");
  def_continuous<numpy_random::gamma>(module, "gamma");
  def_continuous<numpy_random::beta>(module, "beta");
}

void register_whole_numbers(py::module_& module) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;
  def_fast(module, "poisson", [](py::handle loan, double mean, py::handle accepts, py::handle out) {
    const numpy_random::Referee referee = [accepts](double u, double v) {
      const py::gil_scoped_acquire acquire;
      return accepts(u, v).cast<bool>();
    };
    return fill_from<int64_t, int32_t>(loan, out, [&](Stream& stream, auto part) {
      numpy_random::poisson(stream, mean, referee, part);
    });
  });
  def_fast(module, "binomial", [](py::handle loan, int64_t n, double p, py::handle out) {
    return fill_from<int64_t, int32_t>(
        loan, out, [&](Stream& stream, auto part) { numpy_random::binomial(stream, n, p, part); });
  });
  def_fast(module, "integers", [](py::handle loan, uint64_t low, uint64_t largest, py::handle out) {
    return fill_from<uint64_t, uint32_t>(loan, out, [&](Stream& stream, auto part) {
      numpy_random::integers(stream, low, largest, part);
    });
  });
  def_fast(module, "choice", [](py::handle loan, const Doubles& p, py::handle out) {
    const auto indices = contents<int64_t>(out);
    with_stream(loan, [&](Stream& stream) {
      without_gil([&] { numpy_random::choice(stream, view(p), indices); });
    });
    return py::reinterpret_borrow<py::object>(out);
  });
  def_fast(module, "shuffle_rows", [](py::handle loan, py::handle array) -> py::object {
    const random::Strided rows = strided_rows(array);
    with_stream(loan, [&](Stream& stream) { without_gil([&] { shuffle(stream, rows); }); });
    return py::none();
  });
  def_fast(module, "shuffle_list", [](py::handle loan, const py::list& list) -> py::object {
    with_stream(loan, [&](Stream& stream) { shuffle(stream, items_of(list)); });
    return list;
  });
}

}  // namespace
}  // namespace randcore::bindings::numpy_streams

void randcore::bindings::register_numpy_random(py::module_ module) {
  numpy_streams::register_reals(module);
  numpy_streams::register_whole_numbers(module);
  gate::register_gate(module);
}
