#include <pybind11/stl.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "bindings/model.hpp"
#include "sampling/diagnostics.hpp"
#include "sampling/hamiltonian.hpp"
#include "sampling/integral.hpp"
#include "sampling/inversion.hpp"
#include "sampling/metropolis.hpp"
#include "sampling/rejection.hpp"

namespace randcore::bindings {
namespace {

using namespace randcore::sampling;
using model::Function;
using random::Engine;

Doubles shaped_like(const Doubles& array) {
  return Doubles(std::vector(array.shape(), array.shape() + array.ndim()));
}

std::vector<double> copied(const Doubles& array) {
  return {array.data(), array.data() + array.size()};
}

// call(current) -> (proposed, log_ratios)
class PythonProposal final : public Proposal {
 public:
  explicit PythonProposal(py::function call) : call_(std::move(call)) {}

  void propose(Engine& /*engine*/, std::span<const double> current, std::span<double> proposed,
               std::span<double> log_ratios) override {
    const py::gil_scoped_acquire gil;
    const py::tuple result = call_(copy_as_rows(current, log_ratios.size()));
    copy_result(result[0], proposed);
    copy_result(result[1], log_ratios);
  }

 private:
  py::function call_;
};

// The matrices of an array of shape (count, order, order).
std::vector<Matrix> matrices(const Doubles& stack) {
  require_matching(stack.ndim() == 3 && stack.shape(1) == stack.shape(2) && stack.size() > 0);
  const auto order = static_cast<std::size_t>(stack.shape(1));
  std::vector<Matrix> result;
  random::in_parts(view(stack), order * order,
                   [&](std::span<const double> rows) { result.emplace_back(rows, order); });
  return result;
}

StudentMixture new_mixture(const Doubles& weights, const Doubles& log_volumes,
                           const Doubles& centres, const Doubles& factors, const Doubles& inverses,
                           unsigned degrees, double inflation) {
  std::vector<Matrix> forward = matrices(factors);
  std::vector<Matrix> backward = matrices(inverses);
  std::vector<StudentMixture::Component> components;
  for (py::ssize_t k = 0; k < factors.shape(0); ++k) {
    const std::vector centre(centres.data(k), centres.data(k) + centres.shape(1));
    components.push_back({weights.at(k), log_volumes.at(k), centre, std::move(forward.at(k)),
                          std::move(backward.at(k))});
  }
  return {std::move(components), degrees, inflation};
}

void register_target(py::module_& module) {
  static const py::handle bad_value = py::exception<BadValue>(module, "BadValue").release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const BadValue& error) {
      py::set_error(bad_value, py::make_tuple(to_array(error.point)));
    }
  });

  py::class_<Target>(module, "Target")
      .def(py::init<Function&, model::Transform, std::vector<double>, std::vector<double>, bool>(),
           py::keep_alive<1, 2>())
      .def("evaluate",
           [](Target& target, const Doubles& points, Doubles& gradients) {
             Doubles values(static_cast<py::ssize_t>(view(points).size() / target.dimension()));
             const std::pair out(mutable_view(values), mutable_view(gradients));
             without_gil([&] { target.evaluate(view(points), out.first, out.second); });
             return values;
           })
      .def(
          "constrain",
          [](const Target& target, Doubles& rows, std::size_t count) {
            target.constrain(mutable_view(rows), count);
          },
          py::arg().noconvert(), py::arg());
}

void register_proposals(py::module_& module) {
  const py::class_<Proposal> base(module, "Proposal");
  py::class_<PythonProposal, Proposal>(module, "PythonProposal").def(py::init<py::function>());
  py::class_<RandomWalk, Proposal>(module, "RandomWalk")
      .def(py::init([](const Doubles& factors, double size, StudentMixture* guide) {
             require_matching(guide != nullptr || factors.shape(0) == 1);
             return RandomWalk(matrices(factors), size, guide);
           }),
           py::keep_alive<1, 4>());
  py::class_<StudentMixture>(module, "StudentMixture")
      .def(py::init(&new_mixture))
      .def("log_density", [](StudentMixture& mixture, const Doubles& points) {
        Doubles values(points.shape(0));
        mixture.log_density(view(points), mutable_view(values));
        return values;
      });
}

void register_chains(py::module_& module) {
  py::class_<Jumps>(module, "Jumps")
      .def(py::init<StudentMixture*, double, double>(), py::keep_alive<1, 2>());
  module.def("metropolis", [](Engine& engine, Target& target, Proposal& move, const Jumps* jumps,
                              Doubles& points, Doubles& log_densities, std::size_t thin,
                              Doubles& kept, Doubles& kept_log_densities) {
    const Jumps none;
    const Chains chains{mutable_view(points), mutable_view(log_densities)};
    const Record record{thin, mutable_view(kept), mutable_view(kept_log_densities), {}};
    const Tally tally = without_gil([&] {
      return metropolis(engine, target, move, jumps != nullptr ? *jumps : none, chains, record);
    });
    return py::make_tuple(tally.moves, tally.accepted_moves, tally.jumps, tally.accepted_jumps);
  });
}

void register_hamiltonian(py::module_& module) {
  py::class_<Leapfrog>(module, "Leapfrog")
      .def(py::init([](const Doubles& scales, const Doubles& directions, const Doubles& stretches,
                       double step_size, std::size_t fewest, std::size_t most, bool approaching) {
        require_matching(directions.size() == scales.size() * stretches.size() && 0 < fewest &&
                         fewest <= most);
        return Leapfrog{{copied(scales), copied(directions), copied(stretches)},
                        step_size,
                        fewest,
                        most,
                        approaching};
      }));
  module.def("hamiltonian", [](Engine& engine, Target& target, const Leapfrog& leapfrog,
                               Doubles& points, Doubles& log_densities, std::size_t thin,
                               Doubles& kept, Doubles& kept_log_densities, Doubles& kept_gradients,
                               std::size_t stride, Doubles& squares, Doubles& counts) {
    const Chains chains{mutable_view(points), mutable_view(log_densities)};
    const Record record{thin, mutable_view(kept), mutable_view(kept_log_densities),
                        mutable_view(kept_gradients)};
    const Displacements displacements{stride, mutable_view(squares), mutable_view(counts)};
    const PathTally tally = without_gil(
        [&] { return hamiltonian(engine, target, leapfrog, chains, record, displacements); });
    return py::make_tuple(tally.accepted, tally.divergences, tally.first_tries,
                          tally.first_chances);
  });
}

void register_diagnostics(py::module_& module) {
  module.def("normal_scores", [](const Doubles& values, const Doubles& lower_scores) {
    require_matching(values.size() == lower_scores.size() && values.size() > 0 &&
                     values.size() % 2 == 0);
    Doubles bulk = shaped_like(values);
    Doubles folded = shaped_like(values);
    Doubles sorted(values.size());
    normal_scores(view(values), view(lower_scores), mutable_view(sorted), mutable_view(bulk),
                  mutable_view(folded));
    return py::make_tuple(sorted, bulk, folded);
  });
  module.def("read_off", [](const Doubles& knots, const Doubles& scores, const Doubles& values) {
    require_matching(knots.size() == scores.size() && knots.size() > 0);
    Doubles out = shaped_like(values);
    read_off(view(knots), view(scores), view(values), mutable_view(out));
    return out;
  });
  module.def("lagged_products", [](const Doubles& series, py::ssize_t lags) {
    Doubles means(series.shape(0));
    Doubles sums(lags);
    lagged_products(view(series), mutable_view(means), mutable_view(sums));
    return std::pair(means, sums);
  });
}

// Python holds the pieces as the rows of an array, which pickles.
constexpr std::size_t kPieceFields = sizeof(Piece) / sizeof(double);

Doubles piece_rows(const std::vector<Piece>& pieces) {
  Doubles rows({pieces.size(), kPieceFields});
  std::memcpy(rows.mutable_data(), pieces.data(), pieces.size() * sizeof(Piece));
  return rows;
}

void register_inversion(py::module_& module) {
  module.def("invert_cdf", [](Function& cdf, const Doubles& edges) {
    return piece_rows(invert(cdf, view(edges)));
  });
  module.def("invert_pdf", [](Function& pdf, const Doubles& points, const Doubles& values,
                              const Doubles& anchors, double mass) {
    Integral cdf(pdf, {view(points), view(values), view(anchors), mass});
    return piece_rows(invert(cdf, cdf.edges()));
  });
  py::class_<QuantileTable>(module, "QuantileTable")
      .def(py::init([](const Doubles& rows, double low, double high) {
        require_matching(rows.ndim() == 2 && rows.shape(0) > 0 && rows.shape(1) == kPieceFields);
        std::vector<Piece> pieces(rows.shape(0));
        std::memcpy(pieces.data(), rows.data(), pieces.size() * sizeof(Piece));
        return QuantileTable(std::move(pieces), low, high);
      }))
      .def("quantiles",
           [](const QuantileTable& table, const Doubles& levels) {
             Doubles values = shaped_like(levels);
             const auto out = mutable_view(values);
             without_gil([&] {
               random::interruptibly(out, [&](std::span<double> part) {
                 table.quantiles(view(levels).subspan(part.data() - out.data()), part);
               });
             });
             return values;
           })
      .def(
          "sample",
          [](const QuantileTable& table, Engine& engine, Doubles& values) {
            const auto out = mutable_view(values);
            without_gil([&] {
              random::interruptibly(out,
                                    [&](std::span<double> part) { table.sample(engine, part); });
            });
          },
          py::arg(), py::arg().noconvert());
}

}  // namespace

void register_sampling(py::module_ module) {
  register_target(module);
  register_proposals(module);
  register_chains(module);
  register_hamiltonian(module);
  register_diagnostics(module);
  register_inversion(module);
  module.def("accept", [](Engine& engine, const Doubles& log_ratios, double log_bound) {
    return to_array(accept(engine, view(log_ratios), log_bound));
  });
}

}  // namespace randcore::bindings
