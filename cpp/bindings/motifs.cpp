#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_motifs(py::module_ /*module*/) {}

}  // namespace randcore::bindings
