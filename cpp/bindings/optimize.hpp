#pragma once

#include "bindings/bindings.hpp"

namespace randcore::bindings {

void register_optimize(py::module_ module);

}  // namespace randcore::bindings
