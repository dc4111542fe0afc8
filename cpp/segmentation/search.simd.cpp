#include "segmentation/search.hpp"

#include "segmentation/fixed.hpp"
#include "segmentation/penalised.hpp"
#include "segmentation/profile.hpp"

namespace randcore::segmentation {

template <simd::Target kTarget>
Optimum Search<kTarget>::penalised(const Series& series, const Penalised& options) {
  return std::visit([&](const auto& model) { return PenalisedSearch(model, options).run(); },
                    series);
}

template <simd::Target kTarget>
Optimum Search<kTarget>::fixed(const Series& series, std::size_t changes, std::size_t min_size,
                               std::span<const std::int64_t> places) {
  const auto run = [&](const auto& model) {
    return fixed_optimum(model, changes, min_size, places);
  };
  return std::visit(run, series);
}

template <simd::Target kTarget>
void Search<kTarget>::profile(const Series& series, std::span<double> gains) {
  std::visit([&](const auto& model) { single_change_gains(model, gains); }, series);
}

template struct Search<simd::kTarget>;

}  // namespace randcore::segmentation
