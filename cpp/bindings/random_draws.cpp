#include <cstdint>
#include <span>

#include "bindings/random_arguments.hpp"
#include "bindings/random_fill.hpp"
#include "random/choice.hpp"
#include "random/continuous.hpp"
#include "random/integers.hpp"
#include "random/shuffle.hpp"

namespace randcore::bindings {
namespace {

using namespace randcore::random;
using std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

void register_uniforms(py::module_& module) {
  const auto uniforms = [](const Source& source, py::handle out) {
    return fill<double>(source, out, [](Engine& engine, auto values) { engine.uniforms(values); });
  };
  def_fast(module, "unit_doubles", uniforms);
  def_fast(module, "random", [](const Source& source, py::handle size) {
    if (size.is_none()) return decltype(uniforms){}(source, size);
    return decltype(uniforms){}(source, DrawShape(size, {}).allocate(py::dtype::of<double>()));
  });
  def_fast(module, "unit_floats", [](const Source& source, py::handle out) {
    return vector_fill<Continuous, float>(
        source, out,
        [](auto family, Engine& engine, auto values) { family.unit_floats(engine, values); });
  });
}

void register_integers(py::module_& module) {
  def_fast(module, "integers",
           [](const Source& source, uint64_t low, uint64_t high, py::handle out) {
             return vector_fill<Integers, uint64_t, uint32_t, uint16_t, uint8_t>(
                 source, out, [&](auto family, Engine& engine, auto values) {
                   family.between(engine, low, high, values);
                 });
           });
  def_fast(
      module, "integers_each",
      [](const Source& source, py::handle low, py::handle high, bool endpoint, py::handle out) {
        auto lows = broadcast_to<uint64_t>(low, lengths_of(out));
        auto highs = broadcast_to<uint64_t>(high, lengths_of(out));
        return vector_fill<Integers, uint64_t, uint32_t, uint16_t, uint8_t>(
            source, out, [&](auto family, Engine& engine, auto values) {
              family.between_each(engine, lows, highs, endpoint, values);
            });
      });
}

void register_orderings(py::module_& module) {
  def_fast(module, "shuffle_rows", [](const Source& source, py::handle array) -> py::object {
    const Strided rows = strided_rows(array);
    draw(source, py::reinterpret_borrow<py::array>(array).size(),
         [&] { shuffle(source.engine, rows); });
    return py::none();
  });
  def_fast(module, "shuffle_list", [](const Source& source, const py::list& list) -> py::object {
    const Lock lock(source);
    shuffle(source.engine, items_of(list));
    return list;
  });
  def_fast(module, "choose_distinct",
           [](const Source& source, int64_t n, py::handle p, py::handle out) {
             const auto indices = contents<int64_t>(out);
             if (p.is_none()) {
               draw(source, indices.size(), [&] { choose_distinct(source.engine, n, indices); });
             } else {
               const auto weights = Argument<Array<double>>::from(p);
               draw(source, n, [&] { choose_distinct(source.engine, view(weights), indices); });
             }
             return py::reinterpret_borrow<py::object>(out);
           });
}

}  // namespace

void register_draws(py::module_& module) {
  register_uniforms(module);
  register_integers(module);
  register_orderings(module);
}

}  // namespace randcore::bindings
