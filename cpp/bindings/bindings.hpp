// What the binding files share: each area's entry point, and NumPy arrays seen as spans.
// The files are compiled as one, so their own names must differ too.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstddef>
#include <span>
#include <vector>

namespace randcore::bindings {

namespace py = pybind11;

void register_simd(py::module_ module);
void register_jobs(py::module_ module);
void register_random(py::module_ module);
void register_numpy_random(py::module_ module);
void register_r_random(py::module_ module);
void register_sequences(py::module_ module);
void register_segmentation(py::module_ module);
void register_hmm(py::module_ module);
void register_motifs(py::module_ module);
void register_model(py::module_ module);
void register_optimize(py::module_ module);
void register_sampling(py::module_ module);
void register_likelihood(py::module_ module);
void register_resampling(py::module_ module);
void register_simulate(py::module_ module);

// A contiguous and aligned array, which one that was unpickled need not be. An argument that is
// written to needs py::arg().noconvert(), or a copy of it may be filled instead.
template <class T>
using Array = py::array_t<T, py::array::c_style | int{py::detail::npy_api::NPY_ARRAY_ALIGNED_}>;
using Doubles = Array<double>;

// Whether an object is such an array as it stands.
template <class T>
bool is_array(py::handle object) {
  return Array<T>::check_(object) &&
         py::detail::check_flags(object.ptr(), py::detail::npy_api::NPY_ARRAY_ALIGNED_);
}

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
std::span<T> mutable_view(Array<T>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

// Runs a kernel while other Python threads go on.
template <class Kernel>
decltype(auto) without_gil(const Kernel& kernel) {
  const py::gil_scoped_release release;
  return kernel();
}

}  // namespace randcore::bindings
