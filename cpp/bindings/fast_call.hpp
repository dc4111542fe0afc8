// Binds a function through CPython's fastest calling convention. pybind11's general dispatcher
// takes longer than a whole call for one random number does in NumPy.
//
// Arguments are positional. Each is converted by Argument<T>::from, which an area can specialise.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "bindings/bindings.hpp"

namespace randcore::bindings {

template <class T>
struct Argument {
  static T from(py::handle value) { return value.cast<T>(); }
};

// An array that is already as the kernel needs it is taken without a look at NumPy's converters.
template <class T>
struct Argument<Array<T>> {
  static Array<T> from(py::handle value) {
    return is_array<T>(value) ? py::reinterpret_borrow<Array<T>>(value) : value.cast<Array<T>>();
  }
};

template <>
struct Argument<py::handle> {
  static py::handle from(py::handle value) { return value; }
};

template <>
struct Argument<double> {
  static double from(py::handle value) {
    const auto convert = PyLong_Check(value.ptr()) ? PyLong_AsDouble : PyFloat_AsDouble;
    const double number = convert(value.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
    return number;
  }
};

template <class Function, class... Parameters>
py::object call_with(py::object (Function::* /*signature*/)(Parameters...) const,
                     PyObject* const* arguments, std::size_t count) {
  if (count != sizeof...(Parameters)) throw py::type_error("wrong number of arguments");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return Function{}(Argument<std::remove_cvref_t<Parameters>>::from(arguments[I])...);
  }(std::index_sequence_for<Parameters...>{});
}

// `Function` is a lambda that captures nothing and returns a py::object.
template <class Function>
void def_fast(py::module_& module, const char* name, Function /*function*/) {
  const auto entry = [](PyObject* /*self*/, PyObject* const* arguments,
                        Py_ssize_t count) -> PyObject* {
    try {
      return call_with(&Function::operator(), arguments, count).release().ptr();
    } catch (const std::exception&) {
      py::detail::try_translate_exceptions();
      return nullptr;
    }
  };
  static PyMethodDef definition{name,
                                reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+entry)),
                                METH_FASTCALL, nullptr};
  module.add_object(name, py::reinterpret_steal<py::object>(PyCFunction_New(&definition, nullptr)));
}

}  // namespace randcore::bindings
