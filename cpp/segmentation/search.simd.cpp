#include "segmentation/search.hpp"

#include "segmentation/programme.hpp"

namespace randcore::segmentation {

template <simd::Target kTarget>
Optimum Search<kTarget>::penalised(const Series& series, double penalty, std::size_t min_size,
                                   std::span<double> prefix_scores, bool report) {
  const auto run = [&](const auto& model) {
    return Programme(model, min_size).penalised(penalty, prefix_scores, report);
  };
  return std::visit(run, series);
}

template <simd::Target kTarget>
Optimum Search<kTarget>::fixed(const Series& series, std::size_t changes, std::size_t min_size,
                               std::span<const std::int64_t> places) {
  const auto run = [&](const auto& model) {
    return Programme(model, min_size).fixed(changes, places);
  };
  return std::visit(run, series);
}

template <simd::Target kTarget>
void Search<kTarget>::profile(const Series& series, std::span<double> gains) {
  std::visit([&](const auto& model) { Programme(model, 1).profile(gains); }, series);
}

template struct Search<simd::kTarget>;

}  // namespace randcore::segmentation
