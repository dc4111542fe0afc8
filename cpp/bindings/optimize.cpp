#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "bindings/bindings.hpp"
#include "optimize/maximize.hpp"

namespace randcore::bindings {
namespace {
namespace optimize_bindings {  // All the bindings are compiled as one file.

optimize::Vector as_vector(const Doubles& array) {
  return {view(array).begin(), view(array).end()};
}

optimize::Vectors as_vectors(const Doubles& matrix, std::size_t width) {
  const auto all = view(matrix);
  if (width == 0 ? !all.empty() : all.size() % width != 0) {
    throw std::invalid_argument("each row must have a number for each parameter");
  }
  optimize::Vectors rows;
  for (std::size_t start = 0; start < all.size(); start += width) {
    const auto row = all.subspan(start, width);
    rows.emplace_back(row.begin(), row.end());
  }
  return rows;
}

Doubles as_matrix(const optimize::Vectors& rows, std::size_t width) {
  Doubles matrix({rows.size(), width});
  double* out = matrix.mutable_data();
  for (const optimize::Vector& row : rows) out = std::ranges::copy(row, out).out;
  return matrix;
}

// Python's functions take a matrix with a point in each row.
class PythonObjective final : public optimize::Objective {
 public:
  PythonObjective(py::object values, py::object gradients)
      : values_(std::move(values)), gradients_(std::move(gradients)) {}

  optimize::Vector values(const optimize::Vectors& points) override {
    optimize::Vector result = as_vector(values_(as_matrix(points, points[0].size())));
    if (result.size() != points.size()) throw std::invalid_argument("each point needs one value");
    for (double& value : result) {
      if (!std::isfinite(value)) value = -std::numeric_limits<double>::infinity();
    }
    return result;
  }

  [[nodiscard]] bool has_gradient() const override { return !gradients_.is_none(); }

  optimize::Vectors gradients(const optimize::Vectors& points) override {
    const std::size_t width = points[0].size();
    optimize::Vectors result = as_vectors(gradients_(as_matrix(points, width)), width);
    if (result.size() != points.size()) throw std::invalid_argument("each point needs a gradient");
    return result;
  }

 private:
  py::object values_;
  py::object gradients_;
};

optimize::Frame as_frame(const Doubles& point, double value, const Doubles& axes) {
  return {as_vector(point), value, as_vectors(axes, view(point).size()), {}};
}

py::tuple maximize_objective(const py::object& values, const py::object& gradients,
                             const Doubles& start, const Doubles& low, const Doubles& high,
                             const Doubles& axes, double unit, double noise, bool check,
                             double known) {
  PythonObjective objective(values, gradients);
  const optimize::Box box{as_vector(low), as_vector(high)};
  const std::size_t size = view(start).size();
  if (box.low.size() != size || box.high.size() != size) {
    throw std::invalid_argument("each parameter needs its bounds");
  }
  const optimize::Options options{{unit, noise}, as_vectors(axes, size), check, known};
  const optimize::Optimum found = optimize::maximize(objective, box, as_vector(start), options);
  return py::make_tuple(to_array(found.point), found.value, static_cast<int>(found.outcome),
                        as_matrix(found.axes, size), as_matrix(found.doubtful, found.axes.size()),
                        found.noise);
}

py::tuple take_newton_step(const py::object& values, const py::object& gradients,
                           const Doubles& point, double value, const Doubles& axes, double level,
                           double least_curvature) {
  PythonObjective objective(values, gradients);
  const auto step =
      optimize::newton_step(objective, as_frame(point, value, axes), level, least_curvature);
  py::list flat;
  for (const optimize::Shape shape : step.shapes) flat.append(shape == optimize::Shape::kFlat);
  return py::make_tuple(as_matrix(step.here.axes, step.point.size()), to_array(step.pivots), flat,
                        to_array(step.point), step.value);
}

void define(py::module_& module) {
  module.def("maximize", &maximize_objective);
  module.def("newton_step", &take_newton_step);
  module.def("measure_noise", [](const py::object& values, const Doubles& point, double value,
                                 const Doubles& axes, double level) {
    PythonObjective objective(values, py::none());
    return optimize::measure_noise(objective, as_frame(point, value, axes), level);
  });
}

}  // namespace optimize_bindings
}  // namespace

void register_optimize(py::module_ module) { optimize_bindings::define(module); }

}  // namespace randcore::bindings
