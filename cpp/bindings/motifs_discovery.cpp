#include <pybind11/stl.h>

#include "bindings/bindings.hpp"
#include "motifs/discovery/background.hpp"
#include "motifs/discovery/contrast.hpp"
#include "motifs/discovery/copies.hpp"
#include "motifs/discovery/framing.hpp"
#include "motifs/discovery/neighbours.hpp"
#include "motifs/discovery/repeats.hpp"
#include "motifs/discovery/shuffle.hpp"
#include "motifs/discovery/similarity.hpp"
#include "motifs/discovery/words.hpp"

namespace randcore::bindings {
namespace {

using namespace motifs::discovery;
using Codes = Array<std::uint8_t>;
using Ends = Array<std::int64_t>;
using Released = py::call_guard<py::gil_scoped_release>;

// A text that keeps its array alive.
struct OwnedText {
  Codes codes;
  Text text;
};

void bind_text(py::module_& module) {
  py::class_<OwnedText>(module, "Text")
      .def(py::init([](const Codes& codes, int letters, bool both_strands) {
        return OwnedText{codes, {view(codes), letters, both_strands}};
      }))
      .def("frequencies", [](const OwnedText& self) { return letter_frequencies(self.text); })
      .def(
          "shuffled",
          [](const OwnedText& self, random::Engine& engine, int most_order) {
            Codes result(self.codes.size(), self.codes.data());
            const auto codes = mutable_view(result);
            without_gil([&] { shuffle_keeping_words(self.text, most_order, engine, codes); });
            return result;
          },
          py::arg("engine"), py::arg("most_order") = 6)
      .def("without_copies",
           [](const OwnedText& self, int min_score, std::size_t common) {
             Codes result(self.codes.size(), self.codes.data());
             const auto codes = mutable_view(result);
             without_gil([&] { mask_copies(self.text, min_score, common, codes); });
             return result;
           })
      .def("background",
           [](const OwnedText& self, const MarkovChain& chain, bool discount, bool is_dna) {
             Array<float> result(self.codes.size());
             const auto probabilities = mutable_view(result);
             without_gil([&] {
               chain.predict(self.text, probabilities);
               if (discount) discount_repeats(self.text, is_dna, probabilities);
             });
             return result;
           });
  py::class_<MarkovChain>(module, "MarkovChain")
      .def(py::init([](const OwnedText& training, int order, double shrinkage) {
        return without_gil([&] { return MarkovChain(training.text, order, shrinkage); });
      }));
}

void bind_values(py::module_& module) {
  py::enum_<Model>(module, "Model")
      .value("oops", Model::kOops)
      .value("zoops", Model::kZoops)
      .value("anr", Model::kAnr);
  py::class_<Family>(module, "Family")
      .def(py::init<double, double, double, std::vector<std::vector<int>>>());
  py::class_<Candidate>(module, "Candidate")
      .def_readonly("probabilities", &Candidate::probabilities)
      .def_readonly("width", &Candidate::width)
      .def_readonly("rate", &Candidate::rate)
      .def_readonly("palindrome", &Candidate::palindrome)
      .def_readonly("evidence", &Candidate::evidence)
      .def_property_readonly("has_sites",
                             [](const Candidate& self) { return self.evidence > kNoEvidence; });
  py::class_<Ball>(module, "Ball")
      .def_readonly("word", &Ball::word)
      .def_property_readonly("width", [](const Ball& self) { return self.word.size(); })
      .def_readonly("radius", &Ball::radius)
      .def_readonly("evidence", &Ball::evidence);
  py::class_<Share>(module, "Share")
      .def(py::init<std::size_t, std::size_t>())
      .def_readonly("holders", &Share::holders)
      .def_readonly("sequences", &Share::sequences);
  module.def("log_fisher_tail", &log_fisher_tail);
  py::class_<Word>(module, "Word")
      .def_readonly("codes", &Word::codes)
      .def_readonly("enrichment", &Word::enrichment);
  PYBIND11_NUMPY_DTYPE(Hit, position, reverse, score, weight);
  py::class_<Posterior>(module, "Posterior")
      .def_readonly("log_likelihood_ratio", &Posterior::log_likelihood_ratio)
      .def_property_readonly("hits", [](const Posterior& self) { return to_array(self.hits); });
}

void bind_problem(py::module_& module) {
  py::class_<Problem>(module, "Problem")
      .def(py::init([](const OwnedText& text, const Ends& ends, const Array<float>& background,
                       Model model, int min_width, int max_width, std::vector<Family> families) {
        const Options options{model, min_width, max_width, std::move(families)};
        return without_gil(
            [&] { return Problem(text.text, view(ends), view(background), options); });
      }))
      .def(
          "enriched_words",
          [](const Problem& self, const std::vector<std::array<int, 3>>& triples, std::size_t count,
             const Problem* control) {
            std::vector<Shape> shapes(triples.size());
            std::ranges::transform(triples, shapes.begin(),
                                   [](auto each) { return Shape{each[0], each[1], each[2]}; });
            return enriched_words(self, control, shapes, count);
          },
          Released())
      .def("start", [](const Problem& self, const std::vector<std::uint8_t>& word,
                       double trust) { return candidate_from_word(self, word, trust); })
      .def("count_holders", &count_holders, Released())
      .def("similarity",
           [](const Problem& self, const Candidate& motif,
              const std::vector<const Candidate*>& others) {
             return similarity(self, motif, others);
           })
      .def("refine", &refine, Released())
      .def("search_neighbours", &search_neighbours, Released())
      .def("expect", py::overload_cast<const Problem&, const Candidate&>(&expect), Released())
      .def("expect", py::overload_cast<const Problem&, const Ball&>(&expect), Released())
      .def("expect_left_out", &expect_left_out, Released())
      .def("call_sites", [](const Problem& self, const Posterior& posterior) {
        return to_array(without_gil([&] { return call_sites(self, posterior); }));
      });
}

}  // namespace

void register_motif_discovery(py::module_ module) {
  module.attr("MAX_WIDTH") = kMaxWidth;
  bind_text(module);
  bind_values(module);
  bind_problem(module);
}

}  // namespace randcore::bindings
