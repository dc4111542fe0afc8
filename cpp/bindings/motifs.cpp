#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_motif_discovery(py::module_ module);

void register_motifs(py::module_ module) {
  register_motif_discovery(module.def_submodule("discovery"));
}

}  // namespace randcore::bindings
