#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "bindings/bindings.hpp"
#include "jobs/checkpoint.hpp"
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

// Lays matches out as rows of `hit`, whose packed fields are those of randcore.motifs.Hits. NumPy
// would take several times as long, all of it with the GIL held, to fill the two columns of
// objects.
py::array to_table(const py::list& pieces, const py::dtype& hit, const py::tuple& motif_names,
                   const py::tuple& sequence_names, double steps_per_bit) {
  constexpr py::ssize_t kRowSize = 2 * sizeof(void*) + 4 * sizeof(double) + sizeof(char32_t);
  if (hit.itemsize() != kRowSize) throw std::invalid_argument("the dtype is not that of a hit");
  py::ssize_t rows = 0;
  for (const py::handle piece : pieces) rows += static_cast<py::ssize_t>(py::len(piece));
  py::array table(hit, rows);  // Its objects start as null pointers.
  auto* cursor = static_cast<char*>(table.mutable_data());
  const auto address = [](py::object& owned) {  // The table takes over the reference.
    return reinterpret_cast<std::uintptr_t>(owned.release().ptr());
  };
  const auto put = [&cursor](auto... fields) {
    ((std::memcpy(cursor, &fields, sizeof fields), cursor += sizeof fields), ...);
  };
  for (const py::handle piece : pieces) {
    const py::array matches = piece.cast<Array<motifs::Match>>();
    const auto* const bytes = static_cast<const char*>(matches.data());
    for (py::ssize_t i = 0; i < matches.size(); ++i) {
      motifs::Match match{};  // Copied, since NumPy does not align records from another process.
      std::memcpy(&match, bytes + i * sizeof match, sizeof match);
      py::object motif = motif_names[match.motif];
      py::object sequence = sequence_names[match.sequence];
      put(address(motif), address(sequence), match.start, match.start + match.width,
          match.minus_strand ? U'-' : U'+', match.score / steps_per_bit, match.p_value);
    }
    jobs::checkpoint();
  }
  return table;
}

}  // namespace

void register_motif_discovery(py::module_ module);

void register_motifs(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(motifs::Match, sequence, start, score, p_value, motif, width, minus_strand);
  module.attr("MAX_WIDTH") = motifs::kMaxWidth;
  module.def("take_census", &take_census);
  module.def("to_table", &to_table);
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
