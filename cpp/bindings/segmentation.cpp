#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "bindings/bindings.hpp"
#include "segmentation/noise.hpp"
#include "segmentation/search.hpp"
#include "segmentation/summaries.hpp"

namespace randcore::bindings {
namespace {

using namespace randcore::segmentation;

// A series, and the arrays that it looks into.
struct HeldSeries {
  py::array values;
  Series series;
  py::object weights = py::none();
};

template <class Model, class Value, class... Settings>
HeldSeries hold(const Array<Value>& values, Settings... settings) {
  return {values, Model{view(values), settings...}};
}

// Without `weights`, `values` is one plain column. With them, both have a row for each position.
template <class Model, class... Settings>
HeldSeries hold_numbers(const Doubles& values, const Doubles& weights, Settings... settings) {
  if (weights.size() == 0) return hold<Model>(values, settings...);
  const Cells cells{view(values), view(weights),
                    static_cast<std::size_t>(values.size() / values.shape(0))};
  const Model model{{}, settings...};
  if constexpr (std::is_constructible_v<Series, Columns<Model, 1>>) {
    if (cells.width == 1) return {values, Columns<Model, 1>{cells, model}, weights};
  }
  return {values, Columns<Model>{cells, model}, weights};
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
  Array<double> scores(held.values.shape(0) + 1);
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
  Array<double> gains(held.values.shape(0) + 1);
  const auto out = mutable_view(gains);
  run<Search>([&](auto kernel) { kernel.profile(held.series, out); });
  return gains;
}

Array<double> row_for_each_segment(const Array<std::int64_t>& bounds, std::size_t width) {
  return Array<double>({bounds.size() - 1, static_cast<py::ssize_t>(width)});
}

Array<double> letter_counts(const Array<std::uint8_t>& codes, const Doubles& weights,
                            const Array<std::int64_t>& bounds, std::size_t letters) {
  auto counts = row_for_each_segment(bounds, letters + 1);
  const auto out = mutable_view(counts);
  without_gil([&] { count_letters(view(codes), view(weights), view(bounds), letters, out); });
  return counts;
}

Array<double> segment_moments(const Doubles& values, const Doubles& weights,
                              const Array<std::int64_t>& bounds) {
  auto rows = row_for_each_segment(bounds, 4);
  const auto out = mutable_view(rows);
  run<Summaries>(
      [&](auto kernel) { kernel.moments(view(values), view(weights), view(bounds), out); });
  return rows;
}

double sum_log_factorials(const Doubles& counts, const Doubles& weights) {
  return without_gil([&] { return log_factorials(view(counts), view(weights)); });
}

Array<std::int64_t> jumps_between(const Doubles& values, const Doubles& weights, double least) {
  return to_array(without_gil([&] { return find_jumps(view(values), view(weights), least); }));
}

double typical_noise(const Doubles& values, const Doubles& weights,
                     const Array<std::int64_t>& repeats) {
  const std::array<std::int64_t, 2> offsets{0, values.size()};
  return run<LocalNoise>([&](auto kernel) {
    return kernel.typical({offsets, view(repeats)}, view(values), view(weights));
  });
}

py::tuple clean_track(const Doubles& values, const Doubles& weights,
                      const Array<std::int64_t>& offsets, const Array<std::int64_t>& repeats) {
  Doubles clipped(values.size());
  Doubles precisions(values.size());
  const auto clipped_out = mutable_view(clipped);
  const auto precisions_out = mutable_view(precisions);
  const Cleaned cleaned = run<LocalNoise>([&](auto kernel) {
    return kernel.clean({view(offsets), view(repeats)}, view(values), view(weights), clipped_out,
                        precisions_out);
  });
  return py::make_tuple(clipped, precisions, to_array(cleaned.spikes), cleaned.sigma,
                        to_array(cleaned.outliers));
}

Array<std::int64_t> steps_without_noise(const Doubles& values, const Array<std::int64_t>& offsets,
                                        const Array<std::int64_t>& repeats) {
  return to_array(
      without_gil([&] { return clean_steps({view(offsets), view(repeats)}, view(values)); }));
}

// Each of `cleaned` starts with a track's values, precisions and spikes.
py::tuple test_candidates(const py::list& cleaned, const Array<std::int64_t>& offsets,
                          const Array<std::int64_t>& repeats, const Array<std::int64_t>& candidates,
                          double sensitivity, bool relocate) {
  std::vector<Doubles> held;
  std::vector<Track> tracks;
  for (const py::handle track : cleaned) {
    for (const int index : {0, 1, 2})
      held.push_back(track.cast<py::tuple>()[index].cast<Doubles>());
    tracks.push_back({view(held.end()[-3]), view(held.end()[-2]), view(held.back())});
  }
  const Tested tested = without_gil([&] {
    return test_changes({view(offsets), view(repeats)}, tracks, view(candidates), sensitivity,
                        relocate);
  });
  return py::make_tuple(to_array(tested.changes), tested.inflation);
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
  module.def("normal_mean", &hold_numbers<NormalMean, double, double>);
  module.def("normal", &hold_numbers<Normal, double, double>);
  module.def("poisson", &hold_numbers<Poisson, double>);
  module.def("letter_counts", &letter_counts);
  module.def("moments", &segment_moments);
  module.def("log_factorials", &sum_log_factorials);
  module.def("jumps", &jumps_between);
  module.def("typical_noise", &typical_noise);
  module.def("clean", &clean_track);
  module.def("clean_steps", &steps_without_noise);
  module.def("test_changes", &test_candidates);
  module.attr("MOST_COLUMNS") = kMostColumns;
}

}  // namespace randcore::bindings
