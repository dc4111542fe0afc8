#include <stdexcept>
#include <string>

#include "bindings/bindings.hpp"
#include "simulate/escape.hpp"
#include "simulate/reads.hpp"

namespace randcore::bindings {
namespace {

using simulate::Origin;
using simulate::Point;
using simulate::Pores;
using simulate::Visit;

// The rows of a matrix, as structures of doubles.
template <class Row>
std::vector<Row> rows_of(const Array<double>& matrix) {
  if (matrix.ndim() != 2 || matrix.shape(1) * sizeof(double) != sizeof(Row) || matrix.size() == 0) {
    throw std::invalid_argument("the matrix has the wrong shape");
  }
  const auto* first = reinterpret_cast<const Row*>(matrix.data());
  return {first, first + matrix.shape(0)};
}

Array<double> to_matrix(const std::vector<Visit>& visits) {
  return Array<double>({visits.size(), std::size_t{4}}, &visits.front().place.x);
}

Array<double> escape(random::Engine& engine, const Pores& pores, const Array<double>& exit_times,
                     double contact, const Array<double>& starts) {
  auto molecules = rows_of<Visit>(starts);
  without_gil([&] { simulate::escape(engine, pores, view(exit_times), contact, molecules); });
  return to_matrix(molecules);
}

Array<double> trace(random::Engine& engine, const Pores& pores, const Array<double>& exit_times,
                    double contact, const Array<double>& start, double longest, std::size_t most) {
  const Point place = rows_of<Visit>(start).front().place;
  return to_matrix(without_gil([&] {
    return simulate::trace(engine, pores, view(exit_times), contact, place, longest, most);
  }));
}

// Fills `origins`, which must be zeros, and `letters` for a read from each of `chosen`.
void sequence_reads(random::Engine& engine, const Array<std::uint8_t>& codes,
                    const Array<std::int64_t>& offsets, const Array<double>& error_rates,
                    bool both_strands, const Array<std::int64_t>& chosen, Array<Origin>& origins,
                    Array<std::uint8_t>& letters) {
  if (error_rates.size() == 0 || origins.size() != chosen.size() ||
      letters.size() != chosen.size() * error_rates.size()) {
    throw std::invalid_argument("each read needs an origin, and a letter for each error rate");
  }
  without_gil([&, reads = mutable_view(origins), out = mutable_view(letters)] {
    for (std::size_t i = 0; i < reads.size(); ++i) reads[i].transcript = view(chosen)[i];
    const simulate::Packed transcripts{view(codes), view(offsets)};
    simulate::place_reads(engine, transcripts, view(error_rates).size(), both_strands, reads);
    simulate::sequence_reads(engine, transcripts, view(error_rates), reads, out);
  });
}

py::object fastq(const Array<Origin>& origins, const Array<std::uint8_t>& letters,
                 const Array<std::uint8_t>& names, const Array<std::int64_t>& offsets,
                 const std::string& qualities, std::uint64_t first) {
  if (view(letters).size() != origins.size() * qualities.size()) {
    throw std::invalid_argument("each letter needs a quality");
  }
  const simulate::Fastq records{
      view(origins), view(letters), {view(names), view(offsets)}, qualities, first};
  Array<std::uint8_t> text(static_cast<py::ssize_t>(records.most_bytes()));
  const py::ssize_t size =
      without_gil([&] { return records.write(reinterpret_cast<char*>(text.mutable_data())); });
  return text[py::slice(0, size, 1)];
}

}  // namespace

void register_simulate(py::module_ module) {
  module.attr("LOG_ODDS") = simulate::kLogOdds;
  py::class_<Pores>(module, "Pores")
      .def(py::init([](const Array<double>& centres, double angle, double reach) {
        const auto points = rows_of<Point>(centres);
        return without_gil([&] { return Pores(points, angle, reach); });
      }));
  module.def("escape", &escape);
  module.def("trace", &trace);

  PYBIND11_NUMPY_DTYPE(Origin, transcript, start, errors, minus);
  module.attr("ORIGIN") = py::dtype::of<Origin>();
  module.def("sequence_reads", &sequence_reads, py::arg(), py::arg(), py::arg(), py::arg(),
             py::arg(), py::arg(), py::arg().noconvert(), py::arg().noconvert());
  module.def("fastq", &fastq);
}

}  // namespace randcore::bindings
