// The one check of a distribution's parameters, for numbers and arrays alike. It is in C++ because
// in Python it would take longer than a draw of a few values does.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "bindings/bindings.hpp"
#include "random/parameter.hpp"
#include "random/shuffle.hpp"
#include "random/weights.hpp"

namespace randcore::bindings {

using Lengths = std::span<const py::ssize_t>;

inline Lengths lengths_of(py::handle handle) {
  const auto array = py::reinterpret_borrow<py::array>(handle);
  return {array.shape(), static_cast<std::size_t>(array.ndim())};
}

// A float, or a contiguous array of T that is broadcast to `shape`.
template <class T = double>
random::Broadcast<T> broadcast_to(py::handle values, Lengths shape) {
  if (PyFloat_Check(values.ptr()))
    return random::Broadcast<T>(static_cast<T>(PyFloat_AS_DOUBLE(values.ptr())));
  if (!is_array<T>(values)) throw py::type_error("a parameter has the wrong layout");
  return {py::reinterpret_borrow<Array<T>>(values).data(), lengths_of(values), shape};
}

// The items along an array's first axis. Each must be contiguous, and free of Python objects.
random::Strided strided_rows(py::handle array);

// The items of a list that no other thread knows of. The GIL must stay held while they move, since
// the garbage collector reads them.
random::Strided items_of(const py::list& list);

// The values that a parameter may take, and the words that follow "must be" in its error.
struct Domain {
  const char* name;
  double low;
  double high;
  const char* words;
  bool whole = false;
  bool upper_end = false;  // whether it must be at least the parameter before it
};

// A parameter as doubles, all within its domain.
struct Checked {
  Checked(const Domain& domain, py::handle given);

  [[nodiscard]] Lengths shape() const { return array ? lengths_of(array) : Lengths(); }
  [[nodiscard]] random::Parameter over(Lengths lengths) const {
    return array ? broadcast_to(array, lengths) : random::Parameter(extent.least);
  }

  const char* name;
  py::object array;  // null for a number
  random::Extent extent{};
};

// Says what is wrong with one draw's parameters together, or gives null. It must hold inside any
// box at whose corners it holds.
using JointRule = const char* (*)(const double* values);

// The shape of a draw: `size`, or else what the parameters broadcast to.
class DrawShape {
 public:
  // The last `own_axes` of the last parameter are no part of it.
  DrawShape(py::handle size, std::span<const Checked> parameters, std::size_t own_axes = 0);

  void append(py::ssize_t length);
  [[nodiscard]] Lengths lengths() const { return {lengths_.data(), axes_}; }
  [[nodiscard]] py::object allocate(py::dtype dtype) const;

 private:
  void read(py::handle size);
  bool include(Lengths own, bool may_grow);

  std::array<py::ssize_t, 64> lengths_;
  std::size_t axes_ = 0;
};

void check_order(const Checked& low, const Checked& high);

// Raises a ValueError for the first draw that breaks the rule.
void check_jointly(JointRule rule, std::span<const Checked> parameters);

}  // namespace randcore::bindings
