#include <pybind11/stl.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/bindings.hpp"
#include "sequences/encode.hpp"
#include "sequences/fasta.hpp"
#include "sequences/rows.hpp"
#include "sequences/tracks.hpp"

namespace randcore::bindings {
namespace {

// Python holds ASCII text as UTF-8 already, so these views copy nothing.
using Texts = std::vector<std::string_view>;

sequences::ByteTable byte_table(const Array<std::uint8_t>& table) {
  if (table.size() != 256) throw std::invalid_argument("table must have 256 entries");
  return view(table).first<256>();
}

// Gathers a file's records as columns of Python strings, and hands on those that are complete.
class FastaColumns : public sequences::FastaSink {
 public:
  // Returns the names, descriptions, sequences and sightings of the records that `text` completes.
  // Empty text ends the file.
  py::object feed(std::string_view text) {
    if (text.empty()) {
      parser_.finish();
      end_record();
    } else {
      parser_.feed(text);
    }
    if (names_.empty()) return py::none();
    return py::make_tuple(
        std::exchange(names_, py::list()), std::exchange(descriptions_, py::list()),
        std::exchange(sequences_, py::list()), std::exchange(sightings_, py::list()));
  }

  void header(std::string_view name, std::string_view description) override {
    end_record();
    description_ = py::str(description);
    name_ = name.size() == description.size() ? description_ : py::str(name);
    sequence_ = py::str();
  }

  // Appending to a string that has one owner grows it in place, so a genome is held only once.
  void letters(std::string_view letters) override {
    const py::str more(letters);
    PyObject* grown = sequence_.release().ptr();
    PyUnicode_Append(&grown, more.ptr());
    if (grown == nullptr) throw py::error_already_set();
    sequence_ = py::reinterpret_steal<py::object>(grown);
  }

  void first_sighting(char letter, std::int64_t line) override {
    unusual_.emplace_back(letter, line);
  }

 private:
  void end_record() {
    if (!sequence_) return;
    for (const auto& [letter, line] : unusual_) {
      sightings_.append(py::make_tuple(names_.size(), letter, line));
    }
    unusual_.clear();
    names_.append(name_);
    descriptions_.append(description_);
    sequences_.append(std::exchange(sequence_, py::object()));
  }

  sequences::FastaParser parser_{*this};
  py::list names_, descriptions_, sequences_, sightings_;
  py::object name_, description_, sequence_;
  std::vector<std::pair<char, std::int64_t>> unusual_;
};

std::string format_rows(const py::list& columns, int digits) {
  std::vector<sequences::Column> views;
  for (const auto column : columns) {
    if (py::isinstance<Array<std::int64_t>>(column)) {
      views.emplace_back(view(column.cast<Array<std::int64_t>>()));
    } else if (py::isinstance<Array<double>>(column)) {
      views.emplace_back(view(column.cast<Array<double>>()));
    } else {
      const auto pair = column.cast<py::tuple>();
      if (!py::isinstance<Array<std::int64_t>>(pair[0])) throw py::type_error("codes are int64");
      views.emplace_back(
          sequences::Words{view(pair[0].cast<Array<std::int64_t>>()), pair[1].cast<Texts>()});
    }
  }
  return sequences::format_rows(views, digits);
}

}  // namespace

void register_sequences(py::module_ module) {
  module.attr("STRAY") = sequences::kStray;
  py::class_<FastaColumns>(module, "FastaParser").def(py::init()).def("feed", &FastaColumns::feed);
  module.def("parse_track", [](std::string_view text, char separator, std::string_view roles) {
    const auto lines = sequences::parse_track(text, separator, roles);
    return py::make_tuple(to_array(lines.cells), lines.names, lines.others);
  });
  module.def("format_rows", &format_rows);
  module.def("count_bytes", [](const Texts& texts) {
    const auto counts = without_gil([&] { return sequences::count_bytes(texts); });
    return Array<std::int64_t>(counts.size(), counts.data());
  });
  module.def("translate", [](const Texts& texts, const Array<std::uint8_t>& table) {
    std::size_t size = 0;
    for (const auto text : texts) size += text.size();
    Array<std::uint8_t> codes(static_cast<py::ssize_t>(size));
    const auto out = mutable_view(codes);
    const auto bytes = byte_table(table);
    const auto good = without_gil([&] { return sequences::translate(texts, bytes, out); });
    return py::make_tuple(codes, good);
  });
  module.def("sum_by_text", [](const Texts& texts, const Array<std::uint8_t>& table) {
    Array<std::int64_t> sums(static_cast<py::ssize_t>(texts.size()));
    const auto out = mutable_view(sums);
    const auto bytes = byte_table(table);
    without_gil([&] { sequences::sum_by_text(texts, bytes, out); });
    return sums;
  });
}

}  // namespace randcore::bindings
