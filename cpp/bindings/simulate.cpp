#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_simulate(py::module_ /*module*/) {}

}  // namespace randcore::bindings
