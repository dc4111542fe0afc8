#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "bindings/bindings.hpp"
#include "jobs/checkpoint.hpp"
#include "motifs/census.hpp"
#include "motifs/comparison.hpp"
#include "motifs/enrichment.hpp"
#include "motifs/scanner.hpp"
#include "motifs/tally.hpp"

namespace randcore::bindings {
namespace {

using motifs::Scanner;

// A matrix with a row for each record, all of whose fields are of type T.
template <class T, class Record>
Array<T> rows_of(const std::vector<Record>& records) {
  return Array<T>({records.size(), sizeof(Record) / sizeof(T)},
                  reinterpret_cast<const T*>(records.data()));
}

std::span<const motifs::Match> as_matches(const Array<std::uint32_t>& rows) {
  return {reinterpret_cast<const motifs::Match*>(rows.data()),
          view(rows).size_bytes() / sizeof(motifs::Match)};
}

Array<std::uint32_t> scan(const Scanner& scanner, const Array<std::uint8_t>& codes,
                          const Array<std::int64_t>& bounds, std::size_t starts) {
  if (starts > view(codes).size() || bounds.size() < 2) {
    throw std::invalid_argument("a scan needs a sequence, and a code for each start");
  }
  return rows_of<std::uint32_t>(
      without_gil([&] { return scanner.scan({view(codes), view(bounds), starts}); }));
}

py::tuple take_census(const Array<std::uint8_t>& codes, const Array<std::int64_t>& bounds,
                      std::size_t letters, std::size_t widest) {
  if (bounds.size() < 2) throw std::invalid_argument("a census needs a sequence");
  const auto census =
      without_gil([&] { return motifs::take_census(view(codes), view(bounds), letters, widest); });
  return py::make_tuple(to_array(census.letter_counts), to_array(census.windows),
                        to_array(census.longest_run));
}

// Lays pieces (origin, matches) out as rows of `hit`, whose packed fields are those of
// randcore.motifs.Hits. NumPy would take several times as long, all of it with the GIL held, to
// fill the two columns of objects.
py::array to_table(const motifs::Tally& tally, const py::list& pieces,
                   const Array<std::int64_t>& bounds, const py::dtype& hit,
                   const py::tuple& motif_names, const py::tuple& sequence_names,
                   double steps_per_bit) {
  constexpr py::ssize_t kRowSize = 2 * sizeof(void*) + 5 * sizeof(double) + sizeof(char32_t);
  constexpr std::size_t kRowsAtOnce = 4096;
  if (hit.itemsize() != kRowSize) throw std::invalid_argument("the dtype is not that of a hit");
  using Piece = std::pair<std::int64_t, Array<std::uint32_t>>;
  std::vector<Piece> parts;
  std::size_t rows = 0;
  for (const py::handle piece : pieces) {
    rows += as_matches(parts.emplace_back(piece.cast<Piece>()).second).size();
  }
  py::array table(hit, static_cast<py::ssize_t>(rows));  // Its objects start as null pointers.
  auto* cursor = static_cast<char*>(table.mutable_data());
  const auto address = [](py::object& owned) {  // The table takes over the reference.
    return reinterpret_cast<std::uintptr_t>(owned.release().ptr());
  };
  const auto put = [&cursor](auto... fields) {
    ((std::memcpy(cursor, &fields, sizeof fields), cursor += sizeof fields), ...);
  };
  for (const auto& [origin, array] : parts) {
    const auto matches = as_matches(array);
    for (std::size_t first = 0; first < matches.size(); first += kRowsAtOnce) {
      const auto block = matches.subspan(first, std::min(kRowsAtOnce, matches.size() - first));
      for (const motifs::Hit& row : tally.hits(block, origin, view(bounds))) {
        py::object motif = motif_names[row.motif];
        py::object sequence = sequence_names[row.sequence];
        put(address(motif), address(sequence), row.start, row.end, row.minus_strand ? U'-' : U'+',
            static_cast<double>(row.score) / steps_per_bit, row.p_value, row.q_value);
      }
      jobs::checkpoint();
    }
  }
  return table;
}

// Returns the number of matches of each query, and all of them.
py::tuple compare_queries(const motifs::Database& database, const Doubles& probabilities,
                          const Array<std::int64_t>& widths, bool both_strands,
                          double max_q_value) {
  std::vector<std::int64_t> counts;
  std::vector<motifs::Similarity> all;
  without_gil([&] {
    std::vector<std::int16_t> scratch;
    auto rest = view(probabilities);
    for (const std::int64_t width : view(widths)) {
      const std::size_t size = static_cast<std::size_t>(width) * database.letters();
      if (size > rest.size()) throw std::invalid_argument("the queries lack probabilities");
      const auto matches = database.compare(rest.first(size), both_strands, max_q_value, scratch);
      all.insert(all.end(), matches.begin(), matches.end());
      counts.push_back(std::ssize(matches));
      rest = rest.subspan(size);
    }
  });
  return py::make_tuple(to_array(counts), to_array(all));
}

}  // namespace

void register_motif_discovery(py::module_ module);

void register_motifs(py::module_ module) {
  PYBIND11_NUMPY_DTYPE(motifs::Similarity, target, offset, minus_strand, p_value, q_value);
  module.attr("MAX_WIDTH") = motifs::kMaxWidth;
  module.attr("MAX_COMPARED_WIDTH") = motifs::kMaxComparedWidth;
  module.def("take_census", &take_census);
  // Its objects start as null pointers, where numpy.empty would slowly write None to each.
  module.def("blank_table", [](const py::dtype& row, py::ssize_t n) { return py::array(row, n); });
  py::class_<Scanner>(module, "Scanner")
      .def(py::init([](const Doubles& background) { return Scanner(view(background)); }))
      .def("add",
           [](Scanner& scanner, const Array<std::int32_t>& scores, double p_value,
              std::size_t granted, bool both_strands) {
             return without_gil(
                 [&] { return scanner.add(view(scores), p_value, granted, both_strands); });
           })
      .def("scan", &scan)
      .def("test_enrichment", [](const Scanner& scanner, const Array<std::uint8_t>& codes,
                                 const Array<std::int64_t>& bounds, std::size_t first_control) {
        return rows_of<double>(without_gil([&] {
          return motifs::test_enrichment(scanner, view(codes), view(bounds), first_control);
        }));
      });
  py::class_<motifs::Tally>(module, "Tally")
      .def(py::init<const Scanner&>(), py::keep_alive<1, 2>())
      .def("add", [](motifs::Tally& tally,
                     const Array<std::uint32_t>& matches) { tally.add(as_matches(matches)); })
      .def("finish", [](motifs::Tally& tally,
                        const Doubles& tests) { return to_array(tally.finish(view(tests))); })
      .def("to_table", &to_table);
  py::class_<motifs::Database>(module, "Database")
      .def(py::init(
          [](const Doubles& probabilities, const Array<std::int64_t>& widths, std::size_t letters) {
            return motifs::Database(view(probabilities), view(widths), letters);
          }))
      .def("compare", &compare_queries);
  register_motif_discovery(module.def_submodule("discovery"));
}

}  // namespace randcore::bindings
