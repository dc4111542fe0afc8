#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_random(py::module_ /*module*/) {}

}  // namespace randcore::bindings
