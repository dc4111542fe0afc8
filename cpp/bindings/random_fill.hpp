// How a draw takes its engine's lock and fills a NumPy array, or makes a single value.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>

#include "bindings/bindings.hpp"
#include "bindings/fast_call.hpp"
#include "random/engine.hpp"
#include "random/narrow.hpp"
#include "simd/dispatch.hpp"

namespace randcore::bindings {

// An engine with the lock that NumPy's own methods take. Python holds it in a capsule.
struct Source {
  static constexpr const char* kName = "randcore.Source";

  random::Engine& engine;
  py::object owner;
  py::object acquire;
  py::object release;
};

template <>
struct Argument<Source> {
  static const Source& from(py::handle capsule) {
    const void* const source = PyCapsule_GetPointer(capsule.ptr(), Source::kName);
    if (source == nullptr) throw py::error_already_set();
    return *static_cast<const Source*>(source);
  }
};

// Holds a source's lock. It is made and destroyed with the GIL held.
class Lock {
 public:
  explicit Lock(const Source& source) : Lock(source.acquire, source.release) {}
  Lock(py::handle acquire, py::handle release) : release_(release) {
    if (!call(acquire)) throw py::error_already_set();
  }
  ~Lock() {
    if (!call(release_)) PyErr_WriteUnraisable(nullptr);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  static py::object call(py::handle method) {
    return py::reinterpret_steal<py::object>(PyObject_CallNoArgs(method.ptr()));
  }

  py::handle release_;
};

// Runs a kernel that makes `count` values. A short one keeps the GIL, which costs less.
template <class Kernel>
void draw(const Source& source, std::size_t count, const Kernel& kernel) {
  const Lock lock(source);
  if (count <= 4096) return kernel();
  without_gil(kernel);
}

// The contents of a contiguous array, in the order of memory.
template <class T>
std::span<T> contents(py::handle out) {
  auto array = py::reinterpret_borrow<py::array>(out);
  return {static_cast<T*>(array.mutable_data()), static_cast<std::size_t>(array.size())};
}

// Fills values of type `Stored` through kernel(part), which makes `T`. That may be wider.
template <class T, class Stored, class Kernel>
void fill_narrowing(std::span<Stored> values, const Kernel& kernel) {
  random::interruptibly(values, [&](std::span<Stored> stretch) {
    if constexpr (std::is_same_v<Stored, T>) {
      kernel(stretch);
    } else {
      alignas(64) T wide[random::kBatch];
      random::in_parts(stretch, random::kBatch, [&](std::span<Stored> part) {
        kernel(std::span(wide, part.size()));
        simd::dispatch<random::Narrow>([&](auto narrow) { narrow.store(wide, part); });
      });
    }
  });
}

template <class Stored, class T, class Kernel>
void fill_array(const Source& source, py::handle out, const Kernel& kernel) {
  const auto values = contents<Stored>(out);
  draw(source, values.size(),
       [&] { fill_narrowing<T>(values, [&](std::span<T> part) { kernel(source.engine, part); }); });
}

// Fills `out` through kernel(engine, values) and returns it; or one value, if `out` is None.
// The items of `out` have the width of T or of one of the narrower types.
template <class T, class... Narrower, class Kernel>
py::object fill(const Source& source, py::handle out, const Kernel& kernel) {
  if (out.is_none()) {
    T value{};
    const Lock lock(source);
    kernel(source.engine, std::span(&value, 1));
    return py::cast(value);
  }
  const py::ssize_t width = py::reinterpret_borrow<py::array>(out).itemsize();
  if (width == sizeof(T)) fill_array<T, T>(source, out, kernel);
  ((width == sizeof(Narrower) ? fill_array<Narrower, T>(source, out, kernel) : void()), ...);
  return py::reinterpret_borrow<py::object>(out);
}

// The same, through kernel(family, engine, values) with the active instruction set's `Family`.
template <template <simd::Target> class Family, class T, class... Narrower, class Kernel>
py::object vector_fill(const Source& source, py::handle out, const Kernel& kernel) {
  return fill<T, Narrower...>(source, out, [&](random::Engine& engine, std::span<T> values) {
    simd::dispatch<Family>([&](auto family) { kernel(family, engine, values); });
  });
}

// The methods of the generator, in random_draws.cpp and random_distributions.cpp.
void register_draws(py::module_& module);
void register_distributions(py::module_& module);

}  // namespace randcore::bindings
