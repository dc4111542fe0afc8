#include <stdexcept>

#include "bindings/bindings.hpp"
#include "motifs/census.hpp"
#include "motifs/scanner.hpp"

namespace randcore::bindings {
namespace {

using motifs::Scanner;

Array<motifs::Match> scan(const Scanner& scanner, const Array<std::uint8_t>& codes,
                          const Array<std::int64_t>& bounds, std::size_t starts) {
  if (starts > view(codes).size() || bounds.size() < 2) {
    throw std::invalid_argument("a scan needs a sequence, and a code for each start");
  }
  return to_array(without_gil([&] { return scanner.scan({view(codes), view(bounds), starts}); }));
}

py::tuple take_census(const Array<std::uint8_t>& codes, const Array<std::int64_t>& bounds,
                      std::size_t letters, std::size_t widest) {
  if (bounds.size() < 2) throw std::invalid_argument("a census needs a sequence");
  const auto census =
      without_gil([&] { return motifs::take_census(view(codes), view(bounds), letters, widest); });
  return py::make_tuple(to_array(census.letter_counts), to_array(census.windows),
                        to_array(census.longest_run));
}

}  // namespace

void register_motif_discovery(py::module_ module);

void register_motifs(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(motifs::Match, sequence, start, score, p_value, motif, minus_strand);
  module.attr("MAX_WIDTH") = motifs::kMaxWidth;
  module.def("take_census", &take_census);
  py::class_<Scanner>(module, "Scanner")
      .def(py::init([](const Array<double>& background, bool both_strands) {
        return Scanner(view(background), both_strands);
      }))
      .def("add",
           [](Scanner& scanner, const Array<std::int32_t>& scores, double p_value) {
             return without_gil([&] { return scanner.add(view(scores), p_value); });
           })
      .def("scan", &scan);
  register_motif_discovery(module.def_submodule("discovery"));
}

}  // namespace randcore::bindings
