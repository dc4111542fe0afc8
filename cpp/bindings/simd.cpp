#include <cstdlib>

#include "bindings/bindings.hpp"
#include "simd/dispatch.hpp"
#include "simd/evaluate.hpp"

namespace randcore::bindings {

void register_simd(py::module_ module) {
  const char* const chosen = std::getenv("RANDCORE_SIMD");
  const bool overridden = chosen != nullptr && *chosen != '\0';
  simd::use_target(overridden ? chosen : simd::target_name(simd::supported_targets().back()));

  module.def("active_target", [] { return simd::target_name(simd::active_target()); });
  module.def("use_target", &simd::use_target);
  module.def("evaluate", [](std::string_view name, const Array<double>& x) {
    Array<double> y(x.size());
    simd::dispatch<simd::Functions>(
        [&](auto functions) { functions.evaluate(name, view(x), mutable_view(y)); });
    return y;
  });
  module.def("supported_targets", [] {
    py::list names;
    for (const auto target : simd::supported_targets()) names.append(simd::target_name(target));
    return names;
  });
}

}  // namespace randcore::bindings
