#include "bindings/model.hpp"

#include <utility>

#include "model/function.hpp"
#include "model/transform.hpp"

namespace randcore::bindings {
namespace {

// call(points) -> values, and differentiate(points) -> (values, gradients)
class PythonFunction final : public model::Function {
 public:
  PythonFunction(py::object call, py::object differentiate)
      : call_(std::move(call)), differentiate_(std::move(differentiate)) {}

  void evaluate(std::span<double> points, std::span<double> values,
                std::span<double> gradients) override {
    const py::gil_scoped_acquire gil;
    const Doubles rows = copy_as_rows(points, values.size());
    if (gradients.empty()) return copy_result(call_(rows), values);
    const py::tuple result = differentiate_(rows);
    copy_result(result[0], values);
    copy_result(result[1], gradients);
  }

 private:
  py::object call_;
  py::object differentiate_;
};

void register_model_functions(py::module_& module) {
  using model::CompiledFunction;
  using model::Function;
  py::register_exception<CompiledFunction::Failed>(module, "Failed");
  py::class_<Function>(module, "Function")
      .def("evaluate", [](Function& function, const Doubles& rows, bool differentiate) {
        require_matching(rows.ndim() == 2 && rows.size() > 0);
        std::vector points(rows.data(), rows.data() + rows.size());
        Doubles values(rows.shape(0));
        Doubles gradients({differentiate ? rows.shape(0) : 0, rows.shape(1)});
        const std::pair out(mutable_view(values), mutable_view(gradients));
        without_gil([&] { function.evaluate(points, out.first, out.second); });
        return std::pair(values, gradients);
      });
  py::class_<PythonFunction, Function>(module, "PythonFunction")
      .def(py::init<py::object, py::object>(), py::arg(), py::arg() = py::none());
  py::class_<model::WithGradient, Function>(module, "WithGradient")
      .def(py::init<Function&, Function&>(), py::keep_alive<1, 2>(), py::keep_alive<1, 3>());
  py::class_<CompiledFunction, Function>(module, "CompiledFunction")
      .def(py::init([](const py::capsule& capsule, bool value, bool gradient, bool data) {
        return CompiledFunction(capsule.get_pointer(), {value, gradient, data},
                                PyCapsule_GetContext(capsule.ptr()));
      }))
      .def_static("fail", &CompiledFunction::fail)
      .def_static("discard", &CompiledFunction::discard);
}

// Calls each(row, result) along the last axis of `rows`, whose results have `width` values.
template <class Each>
Doubles map_points(const Doubles& rows, std::size_t length, std::size_t width, const Each& each) {
  std::vector shape(rows.shape(), rows.shape() + rows.ndim());
  require_matching(!shape.empty() && std::cmp_equal(shape.back(), length));
  std::size_t count = 1;
  for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) count *= shape[axis];
  shape.back() = static_cast<py::ssize_t>(width);
  Doubles results(shape);
  for (std::size_t i = 0; i < count; ++i)
    each(rows.data() + i * length, results.mutable_data() + i * width, i);
  return results;
}

void register_transform(py::module_& module) {
  using model::Transform;
  py::class_<Transform>(module, "Transform")
      .def(py::init([](const Doubles& low, const Doubles& high, const Array<std::uint8_t>& codes) {
        require_matching(low.size() == codes.size() && high.size() == codes.size());
        std::vector<model::Link> links;
        for (const std::uint8_t code : view(codes)) links.push_back(model::Link{code});
        return Transform(view(low), view(high), links);
      }))
      .def("constrain",
           [](const Transform& self, const Doubles& free) {
             return map_points(
                 free, self.free_dimension(), self.dimension(),
                 [&](const double* u, double* x, std::size_t) { self.constrain(u, x); });
           })
      .def("unconstrain",
           [](const Transform& self, const Doubles& points) {
             return map_points(
                 points, self.dimension(), self.free_dimension(),
                 [&](const double* x, double* u, std::size_t) { self.unconstrain(x, u); });
           })
      .def("pull_back", [](const Transform& self, const Doubles& free, const Doubles& gradients) {
        const std::size_t size = self.dimension();
        require_matching(view(free).size() * size ==
                         view(gradients).size() * self.free_dimension());
        std::vector<double> point(size);
        std::vector copy(gradients.data(), gradients.data() + gradients.size());
        return map_points(free, self.free_dimension(), self.free_dimension(),
                          [&](const double* u, double* out, std::size_t i) {
                            self.constrain(u, point.data());
                            self.pull_back(u, point.data(), &copy[i * size], out, false);
                          });
      });
}

}  // namespace

void register_model(py::module_ module) {
  register_model_functions(module);
  register_transform(module);
}

}  // namespace randcore::bindings
