#include "bindings/bindings.hpp"
#include "jobs/checkpoint.hpp"

namespace randcore::bindings {
namespace {

// randcore.jobs.checkpoint, once that module is imported. It is kept for the life of the process.
py::handle python_listener;

}  // namespace

void register_jobs(py::module_ module) {
  jobs::set_listener([](std::uint64_t done) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (python_listener) python_listener(done);
  });
  module.def("set_listener", [](py::function listener) { python_listener = listener.release(); });
}

}  // namespace randcore::bindings
