#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_segmentation(py::module_ /*module*/) {}

}  // namespace randcore::bindings
