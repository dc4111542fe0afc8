#include <pybind11/stl.h>

#include <cstdint>
#include <string_view>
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

hmm::Letters letters_of(std::span<const std::uint8_t> codes, const Doubles& probabilities) {
  const py::ssize_t last = probabilities.ndim() - 1;
  return {codes, view(probabilities), static_cast<std::size_t>(probabilities.shape(last)),
          static_cast<std::size_t>(last - 1)};
}

void register_emissions(py::module_& module) {
  const py::class_<HeldEmissions> emissions(module, "Emissions");
  module.def("letters", [](const Array<std::uint8_t>& codes, const Doubles& probabilities) {
    return HeldEmissions{letters_of(view(codes), probabilities),
                         py::make_tuple(codes, probabilities)};
  });
  module.def(
      "numbers", [](const py::str& family, const Doubles& values, const Doubles& parameters) {
        const auto columns = static_cast<std::size_t>(parameters.shape(1));
        return HeldEmissions{
            hmm::Numbers{family.cast<std::string_view>(), view(values), view(parameters), columns},
            py::make_tuple(family, values, parameters)};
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
    const auto letters = letters_of({}, probabilities);
    without_gil([&] { hmm::sample_letters(letters, view(path), engine, out); });
    return codes;
  });
}

}  // namespace

void register_hmm(py::module_ module) {
  register_emissions(module);
  register_simulation(module);
  py::class_<HeldProblem>(module, "Problem")
      .def(py::init([](const Doubles& start, const Doubles& transitions,
                       const HeldEmissions& emissions, const Array<std::int64_t>& bounds,
                       const Array<std::int16_t>& known) {
        return HeldProblem{
            {{view(start), view(transitions)}, emissions.view, view(bounds), view(known)},
            py::make_tuple(start, transitions, emissions.owners, bounds, known)};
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
