#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_resampling(py::module_ /*module*/) {}

}  // namespace randcore::bindings
