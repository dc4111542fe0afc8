// Python's side works on "columns": a float for one sample, or an array with an entry for each row
// of a matrix. Each function here takes and returns either kind.
#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "bindings/bindings.hpp"
#include "jobs/checkpoint.hpp"
#include "likelihood/newton.hpp"
#include "likelihood/sums.hpp"

namespace randcore::bindings {
namespace {

using likelihood::kMaxParameters;
using likelihood::kNaN;
using likelihood::Newton;
using likelihood::Row;
using likelihood::Sums;

struct Rows {
  std::size_t count = 1;
  bool matrix = false;
};

Array<double> as_doubles(py::handle object) { return py::reinterpret_borrow<py::object>(object); }

class Column {
 public:
  Column() = default;
  Column(py::handle object, Rows rows) {
    if (!rows.matrix || PyFloat_Check(object.ptr())) {
      value_ = object.cast<double>();
      return;
    }
    const Array<double> array = as_doubles(object);
    if (view(array).size() != rows.count)
      throw std::invalid_argument("a column needs a value a row");
    owner_ = array;
    data_ = array.data();
  }

  double operator[](std::size_t row) const { return data_ != nullptr ? data_[row] : value_; }

 private:
  py::object owner_;
  const double* data_ = nullptr;
  double value_ = 0;
};

// Rows of numbers: one for each sample, or one that all share, or None.
class Table {
 public:
  Table(py::handle object, std::size_t rows, std::size_t width) {
    if (object.is_none()) return;
    const Array<double> array = as_doubles(object);
    all_ = view(array);
    width_ = width;
    stride_ = all_.size() == width ? 0 : width;
    if (stride_ > 0 && all_.size() != rows * width) throw std::invalid_argument("shapes differ");
    owner_ = array;
  }

  std::span<const double> operator[](std::size_t row) const {
    return all_.subspan(row * stride_, width_);
  }

 private:
  py::object owner_;
  std::span<const double> all_;
  std::size_t width_ = 0;
  std::size_t stride_ = 0;
};

Rows rows_of(py::handle column) {
  return py::isinstance<py::array>(column) ? Rows{py::len(column), true} : Rows{};
}

template <class Value>
py::object to_column(Rows rows, const Value& value) {
  if (!rows.matrix) return py::cast(value(0));
  Array<decltype(value(0))> column(static_cast<py::ssize_t>(rows.count));
  const auto out = mutable_view(column);
  for (std::size_t row = 0; row < rows.count; ++row) out[row] = value(row);
  return column;
}

// `count` columns, of value(row, index).
template <class Value>
py::tuple to_columns(Rows rows, std::size_t count, const Value& value) {
  py::tuple columns(count);
  for (std::size_t i = 0; i < count; ++i) {
    columns[i] = to_column(rows, [&](std::size_t row) { return value(row, i); });
  }
  return columns;
}

// Runs kernel(sums, row, parameters...) on each row. A row with a NaN parameter is skipped.
template <class Kernel, class... Parameters>
py::tuple by_row(const Kernel& kernel, const Array<double>& values, py::handle weights,
                 py::handle exposures, Parameters... parameters) {
  if (values.size() == 0 || values.ndim() < 1 || values.ndim() > 2) {
    throw std::invalid_argument("values must be a sample, or a matrix of samples");
  }
  const auto width = static_cast<std::size_t>(values.shape(values.ndim() - 1));
  const std::size_t count = view(values).size() / width;
  const Rows rows{count, values.ndim() == 2};
  const Table weight_rows(weights, count, width);
  const Table exposure_rows(exposures, count, width);
  const std::tuple columns{Column(parameters, rows)...};
  const auto one_row = [&, all = view(values)](std::size_t i) {
    const Row row{all.subspan(i * width, width), weight_rows[i], exposure_rows[i]};
    const auto call = [&](const auto&... column) {
      const auto run = [&](auto sums) { return kernel(sums, row, column[i]...); };
      decltype(simd::dispatch<Sums>(run)) skipped;
      skipped.fill(kNaN);
      return (std::isnan(column[i]) || ...) ? skipped : simd::dispatch<Sums>(run);
    };
    return std::apply(call, columns);
  };
  if (!rows.matrix) {
    const auto sums = width < 4096 ? one_row(0) : without_gil([&] { return one_row(0); });
    return to_columns(rows, sums.size(), [&](std::size_t, std::size_t k) { return sums[k]; });
  }
  std::vector<decltype(one_row(0))> sums(count);
  without_gil([&] {
    for (std::size_t i = 0; i < count; ++i) {
      if (i % 64 == 0) jobs::checkpoint();
      sums[i] = one_row(i);
    }
  });
  return to_columns(rows, sums[0].size(), [&](std::size_t i, std::size_t k) { return sums[i][k]; });
}

// Defines name(values, weights, exposures, parameters...).
template <class... Parameters, class Kernel>
void define_sums(py::module_& module, const char* name, Kernel kernel) {
  module.def(name, [kernel](py::handle values, py::handle weights, py::handle exposures,
                            Parameters... parameters) {
    return by_row(kernel, as_doubles(values), weights, exposures, parameters...);
  });
}

py::tuple pack_counts(const Array<std::int64_t>& counts) {
  Array<std::uint16_t> packed(counts.size());
  const auto [total, low, high] = without_gil([from = view(counts), to = packed.mutable_data()] {
    return simd::dispatch<Sums>([&](auto sums) { return sums.pack_counts(from, to); });
  });
  return py::make_tuple(packed, total, low, high);
}

py::tuple gamma_remainder(py::handle z) {
  const Rows rows = rows_of(z);
  const Column column(z, rows);
  std::vector<likelihood::Numbers<3>> results(rows.count, {kNaN, kNaN, kNaN});
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!(column[i] > 0)) continue;
    results[i] = simd::dispatch<Sums>([&](auto sums) { return sums.gamma_remainder(column[i]); });
  }
  return to_columns(rows, 3, [&](std::size_t i, std::size_t k) { return results[i][k]; });
}

std::vector<Newton> begin_searches(const py::tuple& start, const py::tuple& offsets, unsigned fixed,
                                   py::handle observations, Rows rows) {
  std::array<Column, kMaxParameters> starts;
  std::array<Column, kMaxParameters> offset_columns;
  likelihood::Problem problem{.size = start.size()};
  for (std::size_t i = 0; i < problem.size; ++i) {
    starts.at(i) = Column(start[i], rows);
    offset_columns.at(i) = Column(offsets[i], rows);
    problem.fixed.at(i) = (fixed >> i & 1U) != 0;
  }
  const Column counts(observations, rows);
  std::vector<Newton> searches;
  searches.reserve(rows.count);
  for (std::size_t row = 0; row < rows.count; ++row) {
    for (std::size_t i = 0; i < problem.size; ++i) {
      problem.start[i] = starts[i][row];
      problem.offsets[i] = offset_columns[i][row];
    }
    problem.observations = counts[row];
    searches.emplace_back(problem);
  }
  return searches;
}

// Asks `derivatives` about the trial of every search that is not done; the others show as NaN.
void advance_searches(std::vector<Newton>& searches, py::handle derivatives, std::size_t size,
                      Rows rows) {
  const py::tuple trials = to_columns(rows, size, [&](std::size_t row, std::size_t i) {
    return searches[row].done() ? kNaN : searches[row].trial()[i];
  });
  const auto answer =
      py::reinterpret_steal<py::tuple>(PyObject_CallObject(derivatives.ptr(), trials.ptr()));
  if (!answer) throw py::error_already_set();
  const std::size_t count = likelihood::derivative_count(size);
  std::array<Column, likelihood::derivative_count(kMaxParameters)> columns;
  for (std::size_t i = 0; i < count; ++i) columns[i] = Column(answer[i], rows);
  likelihood::Numbers<columns.size()> numbers{};
  for (std::size_t row = 0; row < searches.size(); ++row) {
    if (searches[row].done()) continue;
    for (std::size_t i = 0; i < count; ++i) numbers[i] = columns[i][row];
    searches[row].advance({numbers.data(), count});
  }
}

py::tuple newton(py::handle derivatives, const py::tuple& start, const py::tuple& offsets,
                 unsigned fixed, py::handle observations) {
  const Rows rows = rows_of(observations);
  const std::size_t size = start.size();
  std::vector<Newton> searches = begin_searches(start, offsets, fixed, observations, rows);
  while (!std::ranges::all_of(searches, &Newton::done)) {
    advance_searches(searches, derivatives, size, rows);
  }
  const auto at = [&](std::size_t row) -> const auto& { return searches[row].estimate(); };
  const auto correlation = [&](std::size_t row, std::size_t pair) {
    std::size_t i = 0;
    while (pair >= size - 1 - i) pair -= size - 1 - i++;
    return at(row).correlations[i][i + 1 + pair];
  };
  return py::make_tuple(
      to_columns(rows, size, [&](std::size_t row, std::size_t i) { return at(row).values[i]; }),
      to_columns(rows, size, [&](std::size_t row, std::size_t i) { return at(row).errors[i]; }),
      to_column(rows, [&](std::size_t row) { return at(row).log_likelihood; }),
      to_column(rows, [&](std::size_t row) { return at(row).converged; }),
      to_columns(rows, size * (size - 1) / 2, correlation));
}

}  // namespace

void register_likelihood(py::module_ module) {
  using C = py::handle;
  define_sums(module, "survey", [](auto s, auto... a) { return s.survey(a...); });
  define_sums<C>(module, "deviations", [](auto s, auto... a) { return s.deviations(a...); });
  define_sums<C>(module, "log_deviations",
                 [](auto s, auto... a) { return s.log_deviations(a...); });
  define_sums<C, C>(module, "log_gap", [](auto s, auto... a) { return s.log_gap(a...); });
  define_sums<C>(module, "excess_variance",
                 [](auto s, auto... a) { return s.excess_variance(a...); });
  define_sums(module, "saturated_poisson",
              [](auto s, auto... a) { return s.saturated_poisson(a...); });
  define_sums<C, C>(module, "negative_binomial",
                    [](auto s, auto... a) { return s.negative_binomial(a...); });
  define_sums<C, C>(module, "weibull", [](auto s, auto... a) { return s.weibull(a...); });
  define_sums<C, C, C>(module, "student_t", [](auto s, auto... a) { return s.student_t(a...); });
  module.def("gamma_remainder", &gamma_remainder);
  module.def("pack_counts", &pack_counts);
  module.def("newton", &newton);
}

}  // namespace randcore::bindings
