#include "bindings/random_arguments.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace randcore::bindings {
namespace {

// All that is unusual goes to the checks that the rest of the library uses.
py::object python_check(const char* name) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::module_> checks;
  return checks.call_once_and_store_result([] { return py::module_::import("randcore._checks"); })
      .get_stored()
      .attr(name);
}

// The value of a float, or of an integer of any kind that a double can hold.
bool read_number(PyObject* given, double& number) {
  if (PyFloat_Check(given)) {
    number = PyFloat_AS_DOUBLE(given);
    return true;
  }
  const bool python = PyLong_Check(given);
  if (!python && (PyIndex_Check(given) == 0 || PySequence_Check(given) != 0)) return false;
  number = python ? PyLong_AsDouble(given) : PyFloat_AsDouble(given);
  if (number != -1 || PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
}

// A contiguous array of doubles. Those that are one already, and flat lists, need no Python.
py::object as_doubles(const char* name, py::handle given) {
  PyObject* const object = given.ptr();
  if (Py_TYPE(object) == py::detail::npy_api::get().PyArray_Type_ && is_array<double>(given)) {
    return py::reinterpret_borrow<py::object>(given);
  }
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    DrawShape row(py::none(), {});
    row.append(Py_SIZE(object));
    py::object array = row.allocate(py::dtype::of<double>());
    double* next = py::reinterpret_borrow<Doubles>(array).mutable_data();
    const auto read = [&](PyObject* item) {
      return (PyFloat_Check(item) || PyLong_Check(item)) && read_number(item, *next++);
    };
    if (std::ranges::all_of(std::span(PySequence_Fast_ITEMS(object), row.lengths()[0]), read)) {
      return array;
    }
  }
  return python_check("floats")(name, given);
}

// For a number from 0 to 2^52.
bool is_whole_number(double x) { return (x + 0x1p52) - 0x1p52 == x; }

void refuse_values(const Domain& domain, const Doubles& values) {
  Array<bool> valid(std::vector(values.shape(), values.shape() + values.ndim()));
  std::ranges::transform(view(values), valid.mutable_data(), [&](double x) {
    return x >= domain.low && x <= domain.high && (!domain.whole || is_whole_number(x));
  });
  python_check("require")(domain.name, values, valid, domain.words);
}

std::string shape_text(Lengths lengths) {
  py::list list;
  for (const py::ssize_t length : lengths) list.append(length);
  return py::str(py::tuple(list));
}

}  // namespace

random::Strided strided_rows(py::handle array) {
  auto rows = py::reinterpret_borrow<py::array>(array);
  const std::size_t n = rows.shape(0);
  return {static_cast<std::byte*>(rows.mutable_data()), rows.strides(0), n,
          rows.nbytes() / std::max<std::size_t>(n, 1)};
}

random::Strided items_of(const py::list& list) {
  return {reinterpret_cast<std::byte*>(PySequence_Fast_ITEMS(list.ptr())), sizeof(void*),
          list.size(), sizeof(void*)};
}

Checked::Checked(const Domain& domain, py::handle given) : name(domain.name) {
  bool whole = true;
  if (double number = 0; read_number(given.ptr(), number)) {
    extent = {number, number, number};
    whole = !domain.whole || is_whole_number(number);
  } else {
    array = as_doubles(name, given);
    const auto doubles = py::reinterpret_borrow<Doubles>(array);
    extent = random::extent(view(doubles));
    whole = !domain.whole || is_array<std::int64_t>(given) ||
            std::ranges::all_of(view(doubles), is_whole_number);
  }
  if (!(extent.least >= domain.low && extent.greatest <= domain.high && whole)) {
    refuse_values(domain, as_doubles(name, given));
  }
}

DrawShape::DrawShape(py::handle size, std::span<const Checked> parameters, std::size_t own_axes) {
  if (!size.is_none()) read(size);
  const auto shape_of = [&](const Checked& parameter) {
    const Lengths own = parameter.shape();
    return own.first(own.size() - (&parameter == &parameters.back() ? own_axes : 0));
  };
  for (const Checked& parameter : parameters) {
    if (!parameter.array || include(shape_of(parameter), size.is_none())) continue;
    std::string shapes;
    for (const Checked& each : parameters) {
      if (shape_of(each).empty()) continue;
      shapes += (shapes.empty() ? "" : " and ") + std::string(each.name) + " has shape " +
                shape_text(shape_of(each));
    }
    throw py::value_error(shapes + ", which cannot be broadcast to " +
                          (size.is_none() ? "one shape" : "size " + shape_text(lengths())));
  }
}

void DrawShape::read(py::handle size) {
  double product = 1;
  const auto take = [&](py::handle given) {
    double length = 0;
    if (PyFloat_Check(given.ptr()) || !read_number(given.ptr(), length)) return false;
    product *= length;
    if (length < 0 || length > 1e9 || product > 1e9) return false;
    append(static_cast<py::ssize_t>(length));
    return true;
  };
  PyObject* const object = size.ptr();
  const bool several = PyTuple_CheckExact(object) || PyList_CheckExact(object);
  bool plain = several || take(size);
  for (py::ssize_t i = 0; several && plain && i < Py_SIZE(object); ++i) {
    plain = take(PySequence_Fast_GET_ITEM(object, i));
  }
  if (plain) return;
  axes_ = 0;
  for (const py::handle length : python_check("shape_of")(size)) append(length.cast<py::ssize_t>());
}

void DrawShape::append(py::ssize_t length) {
  if (axes_ == lengths_.size()) throw py::value_error("size has more axes than NumPy allows");
  lengths_[axes_++] = length;
}

bool DrawShape::include(Lengths own, bool may_grow) {
  if (own.size() > axes_) {
    if (!may_grow) return false;
    std::copy_backward(lengths_.data(), lengths_.data() + axes_, lengths_.data() + own.size());
    std::fill_n(lengths_.data(), own.size() - axes_, 1);
    axes_ = own.size();
  }
  py::ssize_t* length = lengths_.data() + axes_ - own.size();
  for (const py::ssize_t wanted : own) {
    if (may_grow && *length == 1) *length = wanted;
    if (wanted != *length++ && wanted != 1) return false;
  }
  return true;
}

py::object DrawShape::allocate(py::dtype dtype) const {
  // py::array's constructors take twice as long.
  const auto& api = py::detail::npy_api::get();
  auto array = py::reinterpret_steal<py::object>(
      api.PyArray_NewFromDescr_(api.PyArray_Type_, dtype.release().ptr(), static_cast<int>(axes_),
                                lengths_.data(), nullptr, nullptr, 0, nullptr));
  if (!array) throw py::error_already_set();
  return array;
}

void check_order(const Checked& low, const Checked& high) {
  if (low.extent.greatest <= high.extent.least) return;
  const auto values = [](const Checked& p) {
    return p.array ? p.array : py::float_(p.extent.least);
  };
  const auto valid = py::reinterpret_steal<py::object>(
      PyObject_RichCompare(values(high).ptr(), values(low).ptr(), Py_GE));
  if (!valid) throw py::error_already_set();
  python_check("require")(high.name, values(high), valid, std::string("at least ") + low.name);
}

void check_jointly(JointRule rule, std::span<const Checked> parameters) {
  const std::size_t count = parameters.size();
  const bool arrays = std::ranges::any_of(parameters, [](const Checked& p) { return !!p.array; });
  double values[3] = {};
  bool corners_hold = true;
  for (unsigned corner = 0; corner < (arrays ? 1U << count : 1); ++corner) {
    for (std::size_t p = 0; p < count; ++p) {
      values[p] =
          (corner >> p & 1) != 0 ? parameters[p].extent.greatest : parameters[p].extent.least;
    }
    corners_hold = corners_hold && rule(values) == nullptr;
  }
  if (corners_hold) return;

  const DrawShape shape(py::none(), parameters);
  std::vector<random::Parameter> readers;
  for (const Checked& parameter : parameters) readers.push_back(parameter.over(shape.lengths()));
  std::size_t left = 1;
  for (const py::ssize_t length : shape.lengths()) left *= length;
  double batches[3][random::kBatch];
  for (std::size_t batch = 0; left > 0; left -= batch) {
    batch = std::min(left, random::kBatch);
    for (std::size_t p = 0; p < count; ++p) readers[p].read({batches[p], batch});
    for (std::size_t i = 0; i < batch; ++i) {
      for (std::size_t p = 0; p < count; ++p) values[p] = batches[p][i];
      const char* const fault = rule(values);
      if (fault == nullptr) continue;
      std::string given;
      for (std::size_t p = 0; p < count; ++p) {
        given += (p == 0 ? "" : " and ") + std::string(parameters[p].name) + " is " +
                 std::string(py::repr(py::float_(values[p])));
      }
      throw py::value_error(given + ", but " + fault);
    }
    if (left % random::kBetweenCheckpoints < batch && PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
  }
}

}  // namespace randcore::bindings
