#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_motif_discovery(py::module_ /*module*/) {}

}  // namespace randcore::bindings
