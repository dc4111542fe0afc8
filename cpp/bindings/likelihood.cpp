// Python's side works on "columns": a float for one sample, or an array with an entry for each row
// of a matrix. Each function here takes and returns either kind.
#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tuple>

#include "bindings/bindings.hpp"
#include "jobs/checkpoint.hpp"
#include "likelihood/glm.hpp"
#include "likelihood/searches.hpp"

namespace randcore::bindings {
namespace {
namespace likelihood_bindings {  // All the bindings are compiled as one file.

using likelihood::kMaxParameters;
using likelihood::kNaN;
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

// Makes the kernels' tables, and keeps the arrays behind them alive.
class Tables {
 public:
  // Takes a row for each sample, or one that all share, or None.
  likelihood::Table table(py::handle object, std::size_t rows, std::size_t width) {
    if (object.is_none()) return {};
    const Array<double> array = as_doubles(object);
    const auto all = view(array);
    const std::size_t stride = all.size() == width ? 0 : width;
    if (stride > 0 && all.size() != rows * width) throw std::invalid_argument("shapes differ");
    owners_.at(used_++) = array;
    return {all, width, stride};
  }

  likelihood::Samples samples(const Array<double>& values, py::handle weights,
                              py::handle exposures) {
    if (values.size() == 0 || values.ndim() < 1 || values.ndim() > 2) {
      throw std::invalid_argument("values must be a sample, or a matrix of samples");
    }
    const auto width = static_cast<std::size_t>(values.shape(values.ndim() - 1));
    const std::size_t count = view(values).size() / width;
    owners_.at(used_++) = values;
    return {count,
            {view(values), width, width},
            table(weights, count, width),
            table(exposures, count, width)};
  }

 private:
  std::array<py::object, 6> owners_;
  std::size_t used_ = 0;
};

// Releasing the GIL would cost as much as a short sample's whole fit.
template <class Kernel>
auto run_on(const likelihood::Samples& samples, const Kernel& kernel) {
  return samples.values.all.size() < 4096 ? kernel() : without_gil(kernel);
}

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
  Tables tables;
  const likelihood::Samples samples = tables.samples(values, weights, exposures);
  const std::size_t count = samples.count;
  const Rows rows{count, values.ndim() == 2};
  const std::tuple columns{Column(parameters, rows)...};
  const auto one_row = [&](std::size_t i) {
    const likelihood::Row row = samples[i];
    const auto call = [&](const auto&... column) {
      const auto run = [&](auto sums) { return kernel(sums, row, column[i]...); };
      decltype(simd::dispatch<Sums>(run)) skipped;
      skipped.fill(kNaN);
      return (std::isnan(column[i]) || ...) ? skipped : simd::dispatch<Sums>(run);
    };
    return std::apply(call, columns);
  };
  if (!rows.matrix) {
    const auto sums = run_on(samples, [&] { return one_row(0); });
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

// Sets each row's vector, which `at` finds, from a tuple of columns.
template <class At>
void read_columns(const py::tuple& columns, Rows rows, const At& at) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column column(columns[i], rows);
    for (std::size_t row = 0; row < rows.count; ++row) at(row).at(i) = column[row];
  }
}

// A family whose derivatives Python gives, for all rows at once.
class PythonLikelihoods final : public likelihood::Likelihoods {
 public:
  PythonLikelihoods(py::handle function, Rows rows, std::size_t size)
      : function_(function), rows_(rows), size_(size) {}

  [[nodiscard]] std::size_t batch() const override { return rows_.count; }

  void derivatives(std::size_t /*first*/, std::span<const likelihood::Vector> trials,
                   std::span<likelihood::Derivatives> out) const override {
    const py::tuple columns =
        to_columns(rows_, size_, [&](std::size_t row, std::size_t i) { return trials[row][i]; });
    const auto answer =
        py::reinterpret_steal<py::tuple>(PyObject_CallObject(function_.ptr(), columns.ptr()));
    if (!answer) throw py::error_already_set();
    read_columns(answer, rows_, [&](std::size_t row) -> auto& { return out[row]; });
  }

 private:
  py::handle function_;
  Rows rows_;
  std::size_t size_;
};

// Calls use(likelihoods). The source is a function, or (name, values, weights, exposures).
template <class Use>
auto with_likelihoods(py::handle source, Rows rows, std::size_t size, const Use& use) {
  if (!py::isinstance<py::tuple>(source)) return use(PythonLikelihoods(source, rows, size));
  const auto parts = py::reinterpret_borrow<py::tuple>(source);
  const auto name = parts[0].cast<std::string>();
  const auto family = simd::dispatch<Sums>([&](auto sums) { return sums.family(name); });
  Tables tables;
  const likelihood::Samples samples = tables.samples(as_doubles(parts[1]), parts[2], parts[3]);
  if (samples.count != rows.count || family.size != size)
    throw std::invalid_argument("shapes differ");
  return run_on(samples, [&] { return use(likelihood::FamilyLikelihoods(family, samples)); });
}

py::tuple family_derivatives(const py::tuple& source, const py::tuple& parameters) {
  const Array<double> values = as_doubles(source[1]);
  const Rows rows = values.ndim() == 2 ? rows_of(values) : Rows{};
  std::vector<likelihood::Vector> trials(rows.count);
  read_columns(parameters, rows, [&](std::size_t row) -> auto& { return trials[row]; });
  const auto found =
      with_likelihoods(source, rows, parameters.size(), [&](const auto& likelihoods) {
        std::vector<likelihood::Derivatives> out(rows.count);
        likelihoods.derivatives(0, trials, out);
        return out;
      });
  return to_columns(rows, likelihood::derivative_count(parameters.size()),
                    [&](std::size_t row, std::size_t i) { return found[row][i]; });
}

std::vector<likelihood::Problem> read_problems(const py::tuple& start, const py::tuple& offsets,
                                               unsigned fixed, py::handle observations) {
  const Rows rows = rows_of(observations);
  likelihood::Problem shared{.size = start.size()};
  for (std::size_t i = 0; i < kMaxParameters; ++i) shared.fixed[i] = (fixed >> i & 1U) != 0;
  std::vector<likelihood::Problem> problems(rows.count, shared);
  read_columns(start, rows, [&](std::size_t row) -> auto& { return problems[row].start; });
  read_columns(offsets, rows, [&](std::size_t row) -> auto& { return problems[row].offsets; });
  const Column counts(observations, rows);
  for (std::size_t row = 0; row < rows.count; ++row) problems[row].observations = counts[row];
  return problems;
}

py::object profile_end(py::handle source, const py::tuple& start, const py::tuple& offsets,
                       unsigned fixed, py::handle observations, std::size_t position, double root) {
  if (position >= start.size()) throw std::invalid_argument("no such parameter");
  const Rows rows = rows_of(observations);
  const auto problems = read_problems(start, offsets, fixed, observations);
  const auto ends = with_likelihoods(source, rows, start.size(), [&](const auto& likelihoods) {
    return likelihood::profile_ends(likelihoods, problems, position, root);
  });
  return to_column(rows, [&](std::size_t row) { return ends[row]; });
}

py::tuple newton(py::handle source, const py::tuple& start, const py::tuple& offsets,
                 unsigned fixed, py::handle observations) {
  const Rows rows = rows_of(observations);
  const std::size_t size = start.size();
  const auto problems = read_problems(start, offsets, fixed, observations);
  const auto estimates = with_likelihoods(source, rows, size, [&](const auto& likelihoods) {
    return likelihood::maximize(likelihoods, problems);
  });
  const auto at = [&](std::size_t row) -> const auto& { return estimates[row]; };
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

py::tuple glm(const std::string& name, const Array<double>& design, const Array<double>& y,
              py::handle weights, py::handle offsets, py::handle trials, py::handle starts,
              py::handle dispersions, bool deviance_only, bool with_covariances) {
  Tables tables;
  const likelihood::Samples samples = tables.samples(y, weights, offsets);
  const std::size_t rows = samples.count;
  const std::size_t width = samples.values.width;
  const auto columns = static_cast<std::size_t>(design.shape(0));
  constexpr std::size_t kPadding = likelihood::kGlmPadding;
  if (view(design).size() != columns * ((width + kPadding - 1) / kPadding * kPadding) ||
      dispersions.is_none()) {
    throw std::invalid_argument("shapes differ");
  }
  const likelihood::GlmProblem problem{
      simd::dispatch<likelihood::GlmPasses>([&](auto passes) { return passes.family(name); }),
      view(design),
      columns,
      samples,
      tables.table(trials, rows, width),
      tables.table(starts, rows, columns + 1),
      tables.table(dispersions, rows, 1),
      deviance_only};
  Array<double> estimates({rows, columns + 1});
  Array<double> covariances({with_covariances ? rows : 0, columns + 1, columns + 1});
  Array<double> summaries({rows, std::size_t{likelihood::kGlmSummarySize}});
  const likelihood::GlmOutput output{mutable_view(estimates), mutable_view(covariances),
                                     mutable_view(summaries)};
  without_gil([&] { likelihood::fit_glms(problem, output); });
  return py::make_tuple(estimates, covariances, summaries);
}

void define(py::module_& module) {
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
  module.def("derivatives", &family_derivatives);
  module.def("gamma_remainder", &gamma_remainder);
  module.def("pack_counts", &pack_counts);
  module.def("newton", &newton);
  module.def("profile_end", &profile_end);
  module.def("glm", &glm);
  module.attr("GLM_PADDING") = likelihood::kGlmPadding;
}

}  // namespace likelihood_bindings
}  // namespace

void register_likelihood(py::module_ module) { likelihood_bindings::define(module); }

}  // namespace randcore::bindings
