#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_sampling(py::module_ /*module*/) {}

}  // namespace randcore::bindings
