#include "segmentation/summaries.hpp"

#include <algorithm>
#include <cmath>

#include "simd/batch.hpp"

namespace randcore::segmentation {
namespace {

using Vector = simd::Batch<double>;

// Adds up term(values[i] - centre, values[i + lag] - centre), leaving out NaN.
template <class Term>
double total(std::span<const double> values, double centre, std::size_t lag, Term term) {
  Vector sums(0.0);
  std::size_t index = 0;
  for (; index + lag + Vector::size <= values.size(); index += Vector::size) {
    const Vector terms = term(Vector::load_unaligned(&values[index]) - centre,
                              Vector::load_unaligned(&values[index + lag]) - centre);
    sums += xsimd::select(xsimd::isnan(terms), Vector(0.0), terms);
  }
  double sum = xsimd::reduce_add(sums);
  for (; index + lag < values.size(); ++index) {
    const double last = term(values[index] - centre, values[index + lag] - centre);
    if (!std::isnan(last)) sum += last;
  }
  return sum;
}

double median_of_five(const double* x) {
  const double low = std::max(std::min(x[0], x[1]), std::min(x[2], x[3]));
  const double high = std::min(std::max(x[0], x[1]), std::max(x[2], x[3]));
  return std::max(std::min(low, high), std::min(std::max(low, high), x[4]));
}

}  // namespace

template <simd::Target kTarget>
void Summaries<kTarget>::moments(std::span<const double> values,
                                 std::span<const std::int64_t> bounds, std::span<double> rows) {
  const auto product = [](auto x, auto y) { return x * y; };
  for (std::size_t segment = 0; segment + 1 < bounds.size(); ++segment) {
    const auto part = values.subspan(bounds[segment], bounds[segment + 1] - bounds[segment]);
    const double count = total(part, 0, 0, [](auto x, auto) { return x * 0.0 + 1.0; });
    // Summing from one of the values keeps the mean of equal values exact.
    const double first = part.empty() || std::isnan(part[0]) ? 0 : part[0];
    const double mean = first + total(part, first, 0, [](auto x, auto) { return x; }) / count;
    double* const row = &rows[4 * segment];
    row[0] = count;
    row[1] = mean;
    row[2] = total(part, mean, 0, product);
    row[3] = total(part, mean, 1, product);
  }
}

template <simd::Target kTarget>
void Summaries<kTarget>::median_distances(std::span<const double> values,
                                          std::span<double> distances) {
  const std::size_t size = values.size();
  for (std::size_t index = 2; index + 2 < size; ++index) {
    distances[index] = std::abs(values[index] - median_of_five(&values[index - 2]));
  }
  for (const std::size_t index : {std::size_t{0}, std::size_t{1}, size - 2, size - 1}) {
    distances[index] = std::abs(values[index] - median_of_five(&values[index < 2 ? 0 : size - 5]));
  }
}

template struct Summaries<simd::kTarget>;

}  // namespace randcore::segmentation
