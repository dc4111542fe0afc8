#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_sequences(py::module_ /*module*/) {}

}  // namespace randcore::bindings
