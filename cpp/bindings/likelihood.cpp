#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_likelihood(py::module_ /*module*/) {}

}  // namespace randcore::bindings
