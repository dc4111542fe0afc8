#include <cstdint>

#include "bindings/bindings.hpp"
#include "segmentation/search.hpp"
#include "segmentation/summaries.hpp"

namespace randcore::bindings {
namespace {

using namespace randcore::segmentation;

// A series, and the array that it looks into.
struct HeldSeries {
  py::array values;
  Series series;
};

template <class Model, class Value, class... Settings>
HeldSeries hold(const Array<Value>& values, Settings... settings) {
  return {values, Model{view(values), settings...}};
}

template <template <simd::Target> class Kernel, class Call>
auto run(const Call& call) {
  return without_gil([&] { return simd::dispatch<Kernel>(call); });
}

py::tuple to_tuple(const Optimum& optimum) {
  return py::make_tuple(to_array(optimum.changes), optimum.log_likelihood);
}

py::tuple penalised(const HeldSeries& held, double penalty, std::size_t min_size, bool report,
                    std::size_t block) {
  const Penalised options{
      .penalty = penalty, .min_size = min_size, .block = block, .report = report};
  return to_tuple(run<Search>([&](auto kernel) { return kernel.penalised(held.series, options); }));
}

Array<double> prefix_scores(const HeldSeries& held, double penalty, std::size_t min_size) {
  Array<double> scores(held.values.size() + 1);
  const Penalised options{
      .penalty = penalty, .min_size = min_size, .prefix_scores = mutable_view(scores)};
  run<Search>([&](auto kernel) { kernel.penalised(held.series, options); });
  return scores;
}

py::tuple fixed(const HeldSeries& held, std::size_t changes, std::size_t min_size,
                const Array<std::int64_t>& places) {
  const auto allowed = view(places);
  return to_tuple(run<Search>(
      [&](auto kernel) { return kernel.fixed(held.series, changes, min_size, allowed); }));
}

Array<double> profile(const HeldSeries& held) {
  Array<double> gains(held.values.size() + 1);
  const auto out = mutable_view(gains);
  run<Search>([&](auto kernel) { kernel.profile(held.series, out); });
  return gains;
}

Array<double> row_for_each_segment(const Array<std::int64_t>& bounds, std::size_t width) {
  return Array<double>({bounds.size() - 1, static_cast<py::ssize_t>(width)});
}

Array<double> letter_counts(const Array<std::uint8_t>& codes, const Array<std::int64_t>& bounds,
                            std::size_t letters) {
  auto counts = row_for_each_segment(bounds, letters);
  const auto out = mutable_view(counts);
  without_gil([&] { count_letters(view(codes), view(bounds), letters, out); });
  return counts;
}

Array<double> segment_moments(const Array<double>& values, const Array<std::int64_t>& bounds) {
  auto rows = row_for_each_segment(bounds, 4);
  const auto out = mutable_view(rows);
  run<Summaries>([&](auto kernel) { kernel.moments(view(values), view(bounds), out); });
  return rows;
}

Array<double> median_distances(const Array<double>& values) {
  Array<double> distances(values.size());
  const auto out = mutable_view(distances);
  run<Summaries>([&](auto kernel) { kernel.median_distances(view(values), out); });
  return distances;
}

}  // namespace

void register_segmentation(py::module_ module) {
  py::class_<HeldSeries>(module, "Series")
      .def("penalised", &penalised, py::arg("penalty"), py::arg("min_size"),
           py::arg("report") = false, py::arg("block") = Penalised{}.block)
      .def("prefix_scores", &prefix_scores)
      .def("fixed", &fixed)
      .def("profile", &profile);
  module.def("categorical", &hold<Categorical, std::uint8_t, std::size_t>);
  module.def("normal_mean", &hold<NormalMean, double, double, double>);
  module.def("normal", &hold<Normal, double, double, double>);
  module.def("poisson", &hold<Poisson, double, double>);
  module.def("letter_counts", &letter_counts);
  module.def("moments", &segment_moments);
  module.def("median_distances", &median_distances);
}

}  // namespace randcore::bindings
