#include <pybind11/stl.h>

#include <cstdint>
#include <optional>

#include "bindings/random_fill.hpp"
#include "r_random/sample.hpp"
#include "r_random/standard.hpp"

namespace randcore::bindings {

void register_r_random(py::module_ module) {
  using namespace randcore::random;
  def_fast(module, "r_normal", [](const Source& source, py::handle out) {
    return vector_fill<RVariates, double>(source, out,
                                          [](auto family, Engine& engine, auto values) {
                                            family.normal(dynamic_cast<Mt19937&>(engine), values);
                                          });
  });
  def_fast(module, "r_exponential", [](const Source& source, py::handle out) {
    return vector_fill<RVariates, double>(
        source, out, [](auto family, Engine& engine, auto values) {
          family.exponential(dynamic_cast<Mt19937&>(engine), values);
        });
  });
  def_fast(module, "r_sample",
           [](const Source& source, std::int64_t n, bool replace,
              const std::optional<Array<double>>& weights, py::handle out) {
             auto& engine = dynamic_cast<Mt19937&>(source.engine);
             const auto indices = contents<std::int64_t>(out);
             draw(source, weights ? n : indices.size(), [&] {
               weights ? r_sample_weighted(engine, view(*weights), replace, indices)
                       : r_sample(engine, n, replace, indices);
             });
             return py::reinterpret_borrow<py::object>(out);
           });
}

}  // namespace randcore::bindings
