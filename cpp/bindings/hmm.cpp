#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_hmm(py::module_ /*module*/) {}

}  // namespace randcore::bindings
