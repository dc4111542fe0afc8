#include "bindings/bindings.hpp"
#include "jobs/checkpoint.hpp"

namespace randcore::bindings {

void register_jobs(py::module_ /*module*/) {
  jobs::set_listener([](std::uint64_t /*done*/) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
}

}  // namespace randcore::bindings
