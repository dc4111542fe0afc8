// A method that hands a large draw to one function and any other call to NumPy's own. It is a C
// type because a method written in Python would add a third to the time of a single draw.
#pragma once

#include <cstddef>

#include "bindings/bindings.hpp"
// This needs Python.h first.
#include <structmember.h>

namespace randcore::bindings::gate {

struct Gate {
  PyObject base;
  vectorcallfunc call;
  PyObject* attributes;
  PyObject* numpys;
  PyObject* ours;
  Py_ssize_t size_position;  // among the arguments, with self at 0
  double least;              // the number of values from which a draw is large
  bool by_parameters;        // whether a long array or list among the arguments also makes it so
};

// The number of values that `size` asks for, or 0 if that is not plain to see.
inline double values_in(PyObject* size) {
  const auto length = [](PyObject* given) {
    const bool whole =
        PyLong_CheckExact(given) || (PyIndex_Check(given) != 0 && PySequence_Check(given) == 0);
    return whole ? static_cast<double>(PyNumber_AsSsize_t(given, nullptr)) : 0;
  };
  if (!PyTuple_CheckExact(size) && !PyList_CheckExact(size)) return length(size);
  double product = 1;
  for (Py_ssize_t i = 0; i < Py_SIZE(size) && product > 0; ++i) {
    product *= length(PySequence_Fast_GET_ITEM(size, i));
  }
  return product;
}

inline double length_of(PyObject* argument) {
  if (PyList_CheckExact(argument)) return static_cast<double>(PyList_GET_SIZE(argument));
  if (Py_TYPE(argument) != py::detail::npy_api::get().PyArray_Type_) return 0;
  return static_cast<double>(py::reinterpret_borrow<py::array>(argument).size());
}

inline PyObject* call_gate(PyObject* self, PyObject* const* arguments, std::size_t flagged_count,
                           PyObject* names) {
  const Gate& gate = *reinterpret_cast<Gate*>(self);
  const Py_ssize_t positional = PyVectorcall_NARGS(flagged_count);
  const Py_ssize_t count = positional + (names == nullptr ? 0 : PyTuple_GET_SIZE(names));
  bool large = false;
  for (Py_ssize_t i = 1; i < count && !large; ++i) {
    if (arguments[i] == Py_None || PyFloat_CheckExact(arguments[i])) continue;
    const bool is_size = i < positional ? i == gate.size_position
                                        : PyUnicode_CompareWithASCIIString(
                                              PyTuple_GET_ITEM(names, i - positional), "size") == 0;
    if (is_size) {
      large = values_in(arguments[i]) >= gate.least;
      if (PyErr_Occurred() != nullptr) PyErr_Clear();  // NumPy will say what is wrong with it.
    } else if (gate.by_parameters) {
      large = length_of(arguments[i]) >= gate.least;
    }
  }
  return PyObject_Vectorcall(large ? gate.ours : gate.numpys, arguments, flagged_count, names);
}

inline PyObject* bind_gate(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  return instance == nullptr ? Py_NewRef(self) : PyMethod_New(self, instance);
}

// Gates belong to classes that last as long as the interpreter, so they are never freed.
inline void register_gate(py::module_& module) {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Gate, call), READONLY, nullptr},
      {"__dictoffset__", T_PYSSIZET, offsetof(Gate, attributes), READONLY, nullptr},
      {}};
  static PyGetSetDef properties[] = {
      {"__dict__", PyObject_GenericGetDict, nullptr, nullptr, nullptr}, {}};
  PyType_Slot parts[] = {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                         {Py_tp_descr_get, reinterpret_cast<void*>(bind_gate)},
                         {Py_tp_members, members},
                         {Py_tp_getset, properties},
                         {}};
  PyType_Spec spec{"randcore._core.numpy_random.Gate", sizeof(Gate), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                       Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   parts};
  auto* const type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
  if (type == nullptr) throw py::error_already_set();
  module.def("gate", [type](py::object numpys, py::object ours, Py_ssize_t size_position,
                            double least, bool by_parameters) {
    auto made = py::reinterpret_steal<py::object>(PyType_GenericAlloc(type, 0));
    if (!made) throw py::error_already_set();
    Gate& gate = *reinterpret_cast<Gate*>(made.ptr());
    gate.call = call_gate;
    gate.numpys = numpys.release().ptr();
    gate.ours = ours.release().ptr();
    gate.size_position = size_position;
    gate.least = least;
    gate.by_parameters = by_parameters;
    return made;
  });
}

}  // namespace randcore::bindings::gate
