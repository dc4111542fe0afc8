#include "segmentation/summaries.hpp"

#include <cmath>

#include "simd/batch.hpp"

namespace randcore::segmentation {
namespace {

using Vector = simd::Batch<double>;

// Adds up weights[i] term(values[i] - centre), leaving out NaN.
template <class Term>
double total(std::span<const double> values, std::span<const double> weights, double centre,
             Term term) {
  Vector sums(0.0);
  std::size_t index = 0;
  for (; index + Vector::size <= values.size(); index += Vector::size) {
    Vector terms = term(Vector::load_unaligned(&values[index]) - centre);
    if (!weights.empty()) terms *= Vector::load_unaligned(&weights[index]);
    sums += xsimd::select(xsimd::isnan(terms), Vector(0.0), terms);
  }
  double sum = index > 0 ? xsimd::reduce_add(sums) : 0;
  for (; index < values.size(); ++index) {
    const double last = term(values[index] - centre) * (weights.empty() ? 1 : weights[index]);
    if (!std::isnan(last)) sum += last;
  }
  return sum;
}

}  // namespace

template <simd::Target kTarget>
void Summaries<kTarget>::moments(std::span<const double> values, std::span<const double> weights,
                                 std::span<const std::int64_t> bounds, std::span<double> rows) {
  const auto one = [](auto x) { return x * 0.0 + 1.0; };
  for (std::size_t segment = 0; segment + 1 < bounds.size(); ++segment) {
    const auto part = values.subspan(bounds[segment], bounds[segment + 1] - bounds[segment]);
    const auto shares = weights.empty() ? weights : weights.subspan(bounds[segment], part.size());
    const double count = total(part, {}, 0, one);
    const double weight = weights.empty() ? count : total(part, shares, 0, one);
    // Summing from one of the values keeps the mean of equal values exact.
    const double first = part.empty() || std::isnan(part[0]) ? 0 : part[0];
    const double mean =
        count == 0 ? 0 : first + total(part, shares, first, [](auto x) { return x; }) / weight;
    double* const row = &rows[4 * segment];
    row[0] = weight;
    row[1] = mean;
    row[2] = total(part, shares, mean, [](auto x) { return x * x; });
    row[3] = count;
  }
}

template struct Summaries<simd::kTarget>;

}  // namespace randcore::segmentation
