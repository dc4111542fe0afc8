#include <pybind11/stl.h>

#include <cstdint>
#include <utility>

#include "bindings/bindings.hpp"
#include "hmm/inference.hpp"
#include "hmm/model.hpp"
#include "hmm/sampling.hpp"

namespace randcore::bindings {
namespace {

// Views of arrays, which `owners` keeps alive.
template <class View>
struct Held {
  View view;
  py::tuple owners;
};

using HeldEmissions = Held<hmm::Emissions>;
using HeldProblem = Held<hmm::Problem>;

template <class Call>
auto infer(const Call& call) {
  return without_gil([&] { return simd::dispatch<hmm::Inference>(call); });
}

template <class State>
hmm::Impossible viterbi(const HeldProblem& problem, Array<State>& path) {
  const auto out = mutable_view(path);
  return infer([&](auto kernel) { return kernel.viterbi(problem.view, out); });
}

void register_emissions(py::module_& module) {
  const py::class_<HeldEmissions> emissions(module, "Emissions");
  module.def("categorical", [](const Array<std::uint8_t>& codes, const Doubles& probabilities) {
    return HeldEmissions{hmm::Categorical{view(codes), view(probabilities)},
                         py::make_tuple(codes, probabilities)};
  });
  module.def("normal", [](const Doubles& values, const Doubles& means, const Doubles& sigmas) {
    return HeldEmissions{hmm::Normal{view(values), view(means), view(sigmas)},
                         py::make_tuple(values, means, sigmas)};
  });
  module.def("poisson", [](const Doubles& values, const Doubles& means) {
    return HeldEmissions{hmm::Poisson{view(values), view(means)}, py::make_tuple(values, means)};
  });
}

void register_simulation(py::module_& module) {
  module.def("sample_path", [](const Doubles& start, const Doubles& transitions,
                               random::Engine& engine, py::ssize_t length) {
    Array<std::int16_t> path(length);
    const auto out = mutable_view(path);
    without_gil([&] { hmm::sample_path({view(start), view(transitions)}, engine, out); });
    return path;
  });
  module.def("sample_letters", [](const Doubles& probabilities, const Array<std::int16_t>& path,
                                  random::Engine& engine) {
    Array<std::uint8_t> codes(path.size());
    const auto out = mutable_view(codes);
    const auto letters = static_cast<std::size_t>(probabilities.shape(1));
    without_gil(
        [&] { hmm::sample_letters(view(probabilities), letters, view(path), engine, out); });
    return codes;
  });
}

}  // namespace

void register_hmm(py::module_ module) {
  register_emissions(module);
  register_simulation(module);
  py::class_<HeldProblem>(module, "Problem")
      .def(py::init([](const Doubles& start, const Doubles& transitions,
                       const HeldEmissions& emissions, const Array<std::int64_t>& bounds) {
        return HeldProblem{{{view(start), view(transitions)}, emissions.view, view(bounds)},
                           py::make_tuple(start, transitions, emissions.owners, bounds)};
      }))
      .def("log_likelihoods",
           [](const HeldProblem& problem) {
             Doubles results(static_cast<py::ssize_t>(problem.view.sequences()));
             const auto out = mutable_view(results);
             infer([&](auto kernel) { kernel.log_likelihoods(problem.view, out); });
             return results;
           })
      .def(
          "posterior",
          [](const HeldProblem& problem, std::size_t window, Doubles& probabilities) {
            const auto out = mutable_view(probabilities);
            return infer([&](auto kernel) { return kernel.posterior(problem.view, window, out); });
          },
          py::arg("window"), py::arg("probabilities").noconvert())
      .def(
          "expect",
          [](const HeldProblem& problem, Doubles& starts, Doubles& transitions,
             Doubles& emissions) {
            const hmm::Statistics out{mutable_view(starts), mutable_view(transitions),
                                      mutable_view(emissions)};
            double log_likelihood = 0;
            const auto impossible = infer(
                [&](auto kernel) { return kernel.expect(problem.view, out, log_likelihood); });
            return std::pair(impossible, log_likelihood);
          },
          py::arg("starts").noconvert(), py::arg("transitions").noconvert(),
          py::arg("emissions").noconvert())
      .def("viterbi", &viterbi<std::int8_t>, py::arg("path").noconvert())
      .def("viterbi", &viterbi<std::int16_t>, py::arg("path").noconvert());
}

}  // namespace randcore::bindings
