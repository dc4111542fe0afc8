#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "bindings/bindings.hpp"
#include "resampling/arrangements.hpp"
#include "resampling/bootstrap.hpp"
#include "resampling/intervals.hpp"
#include "resampling/scores.hpp"
#include "resampling/tally.hpp"

namespace randcore::bindings {
namespace {

using resampling::Contrast;
using resampling::kTile;
using resampling::Labels;
using resampling::Orders;

// A statistic tied to its data and its arrangements. It is made and dropped with the GIL held.
struct Scorer {
  py::ssize_t rows;
  std::size_t values;
  std::function<void(std::span<double>)> score_next;
};

void require_shapes(bool agree) {
  if (!agree) throw std::invalid_argument("the arrays' shapes do not agree");
}

Scorer moments(Labels& labels, int contrast, const Array<double>& columns,
               const Array<double>& ends) {
  const auto kind = static_cast<Contrast>(contrast);
  const std::size_t count = columns.shape(0) * (kind == Contrast::kMean ? 1 : 2);
  require_shapes(view(columns).size() == count * labels.size() && view(ends).size() == 2 * count);
  return {columns.shape(0), view(columns).size(),
          [&labels, kind, columns = columns, ends = ends](std::span<double> scores) {
            score_moments(labels, kind, view(columns), view(ends), scores);
          }};
}

Scorer medians(Labels& labels, const Array<double>& sorted, const Array<std::uint32_t>& places) {
  require_shapes(view(sorted).size() ==
                     sorted.shape(0) * labels.size() * (labels.paired() ? 2 : 1) &&
                 places.size() == sorted.size());
  return {sorted.shape(0), view(sorted).size(),
          [&labels, sorted = sorted, places = places](std::span<double> scores) {
            score_medians(labels, view(sorted), view(places), scores);
          }};
}

Scorer products(Orders& orders, const Array<double>& x, const Array<double>& y) {
  require_shapes(view(x).size() == x.shape(0) * orders.size() &&
                 (y.size() == x.size() || view(y).size() == orders.size()));
  return {x.shape(0), view(x).size(), [&orders, x = x, y = y](std::span<double> scores) {
            score_products(orders, view(x), view(y), scores);
          }};
}

Scorer between_groups(Orders& orders, const Array<double>& x, const Array<double>& labels) {
  require_shapes(view(x).size() == x.shape(0) * orders.size() &&
                 view(labels).size() == orders.size());
  const auto groups = static_cast<std::size_t>(std::ranges::max(view(labels))) + 1;
  return {x.shape(0), view(x).size(),
          [&orders, x = x, labels = labels, groups](std::span<double> scores) {
            score_between_groups(orders, view(x), view(labels), groups, scores);
          }};
}

Scorer calling(const py::function& function, py::ssize_t rows) {
  return {rows, SIZE_MAX / 2 / kTile, [function = function](std::span<double> scores) {
            const py::gil_scoped_acquire gil;
            const auto result = function().cast<Array<double>>();
            require_shapes(view(result).size() == scores.size());
            std::ranges::copy(view(result), scores.begin());
          }};
}

Array<double> score_next(const Scorer& scorer) {
  Array<double> scores({scorer.rows, py::ssize_t{kTile}});
  without_gil([&, out = mutable_view(scores)] { scorer.score_next(out); });
  return scores;
}

py::tuple tally(const Scorer& scorer, std::size_t count, const Array<double>& ties, bool keep) {
  require_shapes(scorer.rows > 0 && ties.size() == 2 * scorer.rows);
  const auto rows = static_cast<std::size_t>(scorer.rows);
  Array<std::int64_t> counts({scorer.rows, py::ssize_t{4}});
  Array<double> kept(static_cast<py::ssize_t>(keep ? count : 0));
  std::ranges::fill(mutable_view(counts), 0);
  without_gil([&] {
    resampling::tally(scorer.score_next, count, scorer.values,
                      {reinterpret_cast<const resampling::Ties*>(ties.data()), rows},
                      {reinterpret_cast<resampling::TailCounts*>(counts.mutable_data()), rows},
                      mutable_view(kept));
  });
  return py::make_tuple(counts, kept);
}

std::vector<Array<double>> arrays_of(const py::list& items, py::ssize_t dimensions,
                                     py::ssize_t rows) {
  std::vector<Array<double>> arrays;
  for (const py::handle item : items) {
    const auto& array = arrays.emplace_back(item.cast<Array<double>>());
    require_shapes(array.ndim() == dimensions && array.shape(0) == rows && array.size() > 0);
  }
  return arrays;
}

// The bootstrap of `count` resamples; or without an engine, the jackknife.
Array<double> moment_statistics(random::Engine* engine, int estimate, const py::list& columns,
                                const Array<double>& shifts, py::ssize_t count) {
  const auto kind = static_cast<resampling::Estimate>(estimate);
  const py::ssize_t width = kind == resampling::Estimate::kMean          ? 1
                            : kind == resampling::Estimate::kCorrelation ? 5
                                                                         : 2;
  std::vector<resampling::Columns> groups;
  py::ssize_t values = 0;
  const auto arrays = arrays_of(columns, 3, shifts.size());
  for (const auto& group : arrays) {
    require_shapes(group.shape(1) == width || (width == 2 && group.shape(1) == 4));
    groups.push_back({view(group), static_cast<std::size_t>(group.shape(1)),
                      static_cast<std::size_t>(group.shape(2))});
    values += group.shape(2);
  }
  require_shapes(groups.size() == 1 || groups.size() == 2);
  const resampling::Moments moments{kind, groups, view(shifts)};
  Array<double> statistics({shifts.size(), engine != nullptr ? count : 1 + values});
  without_gil([&, out = mutable_view(statistics)] {
    engine != nullptr ? moments.bootstrap(*engine, out) : moments.jackknife(out);
  });
  return statistics;
}

// A row for each row of `resampled`. With any `jackknives`, the intervals are BCa.
Array<double> summaries(const Array<double>& resampled, const Array<double>& observed,
                        const Array<double>& tolerance, double level, const py::list& jackknives) {
  const std::size_t rows = view(observed).size();
  require_shapes(resampled.ndim() == 2 && resampled.size() > 0 &&
                 resampled.shape(0) == observed.size() && tolerance.size() == observed.size());
  const auto matrices = arrays_of(jackknives, 2, observed.size());
  Array<double> table({observed.size(), py::ssize_t{5}});
  without_gil([&, out = reinterpret_cast<resampling::Summary*>(table.mutable_data())] {
    std::vector<std::span<const double>> own(matrices.size());
    for (std::size_t row = 0; row < rows; ++row) {
      const auto row_of = [=](const Array<double>& matrix) {
        return view(matrix).subspan(row * matrix.shape(1), matrix.shape(1));
      };
      std::ranges::transform(matrices, own.begin(), row_of);
      out[row] = resampling::summarise(
          row_of(resampled), view(observed)[row], view(tolerance)[row], level,
          own.empty() ? std::nullopt : std::optional(resampling::acceleration(own)));
    }
  });
  return table;
}

template <class Arrangements, class Value>
void register_arrangements(py::class_<Arrangements> type) {
  type.def("next", [](Arrangements& arrangements) {
    const std::span<const Value> next = without_gil([&] { return arrangements.next(); });
    return Array<Value>(static_cast<py::ssize_t>(next.size()), next.data());
  });
  type.def("skip", [](Arrangements& arrangements, std::size_t calls) {
    without_gil([&] {
      for (std::size_t i = 0; i < calls; ++i) arrangements.next();
    });
  });
}

}  // namespace

void register_resampling(py::module_ module) {
  module.attr("TILE") = kTile;
  register_arrangements<Labels, std::uint8_t>(
      py::class_<Labels>(module, "Labels")
          .def(py::init([](random::Engine* engine, const Array<std::uint8_t>& first, bool paired) {
                 return Labels(engine, view(first), paired);
               }),
               py::keep_alive<1, 2>()));
  register_arrangements<Orders, std::uint32_t>(
      py::class_<Orders>(module, "Orders")
          .def(py::init([](random::Engine* engine, const Array<std::uint32_t>& first) {
                 return Orders(engine, view(first));
               }),
               py::keep_alive<1, 2>()));
  py::class_<Scorer>(module, "Scorer").def("next", &score_next).def("tally", &tally);
  module.def("moments", &moments, py::keep_alive<0, 1>());
  module.def("medians", &medians, py::keep_alive<0, 1>());
  module.def("products", &products, py::keep_alive<0, 1>());
  module.def("between_groups", &between_groups, py::keep_alive<0, 1>());
  module.def("calling", &calling);
  module.def("moment_statistics", &moment_statistics);
  module.def("summaries", &summaries);
}

}  // namespace randcore::bindings
