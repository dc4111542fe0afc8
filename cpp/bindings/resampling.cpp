#include <algorithm>
#include <functional>
#include <stdexcept>

#include "bindings/bindings.hpp"
#include "resampling/arrangements.hpp"
#include "resampling/bootstrap.hpp"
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
  return {columns.shape(0), view(columns).size(), [=, &labels](std::span<double> scores) {
            score_moments(labels, kind, view(columns), view(ends), scores);
          }};
}

Scorer medians(Labels& labels, const Array<double>& sorted, const Array<std::uint32_t>& places) {
  require_shapes(view(sorted).size() ==
                     sorted.shape(0) * labels.size() * (labels.paired() ? 2 : 1) &&
                 places.size() == sorted.size());
  return {sorted.shape(0), view(sorted).size(), [=, &labels](std::span<double> scores) {
            score_medians(labels, view(sorted), view(places), scores);
          }};
}

Scorer products(Orders& orders, const Array<double>& x, const Array<double>& y) {
  require_shapes(view(x).size() == x.shape(0) * orders.size() &&
                 (y.size() == x.size() || view(y).size() == orders.size()));
  return {x.shape(0), view(x).size(), [=, &orders](std::span<double> scores) {
            score_products(orders, view(x), view(y), scores);
          }};
}

Scorer calling(const py::function& function, py::ssize_t rows) {
  return {rows, SIZE_MAX / 2 / kTile, [function](std::span<double> scores) {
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

Array<double> bootstrap_sums(random::Engine& engine, const Array<double>& columns,
                             py::ssize_t count) {
  require_shapes(columns.ndim() == 3 && columns.size() > 0);
  Array<double> sums({columns.shape(0), columns.shape(1), count});
  without_gil([&] {
    resampling::bootstrap_sums(engine, view(columns), columns.shape(2), mutable_view(sums));
  });
  return sums;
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
  module.def("calling", &calling);
  module.def("bootstrap_sums", &bootstrap_sums);
}

}  // namespace randcore::bindings
