#include "sampling/kernels.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "simd/math.hpp"

namespace randcore::sampling {
namespace {

using simd::Doubles;
constexpr std::size_t kLanes = Doubles::size;

// Independent sums that are worked on together, to hide the latency of each.
constexpr std::size_t kTogether = 4;

XSIMD_INLINE Doubles load(const double* from) { return Doubles::load_unaligned(from); }

// Stores a vector, or as much of it as comes before `end`.
XSIMD_INLINE void store_before(Doubles values, double* to, const double* end) {
  if (to + kLanes <= end) return values.store_unaligned(to);
  alignas(64) double lanes[kLanes];
  values.store_aligned(lanes);
  std::copy_n(lanes, end - to, to);
}

template <std::size_t Rows>
XSIMD_INLINE void multiply_rows(const Matrix* const* matrices, const double* rows,
                                std::size_t order, double* out, const double* end) {
  const std::size_t stride = matrices[0]->stride;
  // A row's last vector spills into the next row, so it is stored before that row's first.
  for (std::size_t part = (order + kLanes - 1) / kLanes; part-- > 0;) {
    const std::size_t first = part * kLanes;
    Doubles sums[Rows];
    for (Doubles& sum : sums) sum = 0.0;
    for (std::size_t j = 0; j < order; ++j) {
      for (std::size_t r = 0; r < Rows; ++r) {
        const Doubles column = load(&matrices[r]->columns[j * stride + first]);
        sums[r] = xsimd::fma(column, Doubles(rows[r * order + j]), sums[r]);
      }
    }
    for (std::size_t r = 0; r < Rows; ++r) store_before(sums[r], out + r * order + first, end);
  }
}

template <std::size_t Rows>
XSIMD_INLINE void measure_rows(const Matrix& matrix, std::span<const double> centre,
                               const double* rows, double* lengths) {
  const std::size_t order = centre.size();
  Doubles squares[Rows];
  for (Doubles& square : squares) square = 0.0;
  for (std::size_t first = 0; first < order; first += kLanes) {
    Doubles sums[Rows];
    for (Doubles& sum : sums) sum = 0.0;
    for (std::size_t j = 0; j < order; ++j) {
      const Doubles column = load(&matrix.columns[j * matrix.stride + first]);
      for (std::size_t r = 0; r < Rows; ++r) {
        sums[r] = xsimd::fma(column, Doubles(rows[r * order + j] - centre[j]), sums[r]);
      }
    }
    for (std::size_t r = 0; r < Rows; ++r) squares[r] = xsimd::fma(sums[r], sums[r], squares[r]);
  }
  for (std::size_t r = 0; r < Rows; ++r) lengths[r] = xsimd::reduce_add(squares[r]);
}

double mean_of(std::span<const double> values) {
  Doubles sums(0.0);
  std::size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) sums += load(&values[i]);
  double sum = xsimd::reduce_add(sums);
  for (; i < values.size(); ++i) sum += values[i];
  return sum / static_cast<double>(values.size());
}

// Stretches `vector` along the metric's directions `first` to `first + Rows`.
template <std::size_t Rows>
XSIMD_INLINE void stretch_along(const Metric& metric, std::size_t first, std::span<double> vector) {
  const std::size_t size = vector.size();
  const std::size_t whole = size - size % kLanes;
  const double* const rows = &metric.directions[first * size];
  Doubles sums[Rows];
  for (Doubles& sum : sums) sum = 0.0;
  for (std::size_t j = 0; j < whole; j += kLanes) {
    const Doubles part = load(&vector[j]);
    for (std::size_t r = 0; r < Rows; ++r)
      sums[r] = xsimd::fma(load(rows + r * size + j), part, sums[r]);
  }
  double amounts[Rows];
  for (std::size_t r = 0; r < Rows; ++r) {
    amounts[r] = xsimd::reduce_add(sums[r]);
    for (std::size_t j = whole; j < size; ++j) amounts[r] += rows[r * size + j] * vector[j];
    amounts[r] *= metric.stretches[first + r];
  }
  for (std::size_t j = 0; j < whole; j += kLanes) {
    Doubles part = load(&vector[j]);
    for (std::size_t r = 0; r < Rows; ++r)
      part = xsimd::fma(load(rows + r * size + j), Doubles(amounts[r]), part);
    part.store_unaligned(&vector[j]);
  }
  for (std::size_t j = whole; j < size; ++j) {
    for (std::size_t r = 0; r < Rows; ++r) vector[j] += amounts[r] * rows[r * size + j];
  }
}

// The directions are orthogonal, so they can be taken one after another.
void stretch(const Metric& metric, std::span<double> vector) {
  std::size_t k = 0;
  for (; k + kTogether <= metric.stretches.size(); k += kTogether)
    stretch_along<kTogether>(metric, k, vector);
  for (; k < metric.stretches.size(); ++k) stretch_along<1>(metric, k, vector);
}

}  // namespace

template <simd::Target T>
double Kernels<T>::dot(std::span<const double> first, std::span<const double> second) {
  Doubles sums(0.0);
  std::size_t j = 0;
  for (; j + kLanes <= first.size(); j += kLanes)
    sums = xsimd::fma(load(&first[j]), load(&second[j]), sums);
  double sum = xsimd::reduce_add(sums);
  for (; j < first.size(); ++j) sum += first[j] * second[j];
  return sum;
}

template <simd::Target T>
void Kernels<T>::drift(const Metric& metric, double step, std::span<const double> force,
                       std::span<double> momentum, std::span<double> point,
                       std::span<double> scratch) {
  for (std::size_t j = 0; j < point.size(); ++j) scratch[j] = momentum[j] += step / 2 * force[j];
  stretch(metric, scratch);
  for (std::size_t j = 0; j < point.size(); ++j) point[j] += step * metric.scales[j] * scratch[j];
}

template <simd::Target T>
double Kernels<T>::kick(const Metric& metric, double step, std::span<const double> gradient,
                        std::span<double> force, std::span<double> momentum) {
  for (std::size_t j = 0; j < force.size(); ++j) force[j] = metric.scales[j] * gradient[j];
  stretch(metric, force);
  for (std::size_t j = 0; j < force.size(); ++j) momentum[j] += step / 2 * force[j];
  return dot(momentum, momentum) / 2;
}

template <simd::Target T>
void Kernels<T>::multiply(std::span<const Matrix* const> matrices, std::span<const double> rows,
                          std::span<double> out) {
  const std::size_t order = rows.size() / matrices.size();
  const double* const end = out.data() + out.size();
  std::size_t i = 0;
  for (; i + kTogether <= matrices.size(); i += kTogether) {
    multiply_rows<kTogether>(&matrices[i], &rows[i * order], order, &out[i * order], end);
  }
  for (; i < matrices.size(); ++i) {
    multiply_rows<1>(&matrices[i], &rows[i * order], order, &out[i * order], end);
  }
}

template <simd::Target T>
void Kernels<T>::squared_lengths(const Matrix& matrix, std::span<const double> centre,
                                 std::span<const double> rows, std::span<double> lengths) {
  std::size_t i = 0;
  for (; i + kTogether <= lengths.size(); i += kTogether) {
    measure_rows<kTogether>(matrix, centre, &rows[i * centre.size()], &lengths[i]);
  }
  for (; i < lengths.size(); ++i) {
    measure_rows<1>(matrix, centre, &rows[i * centre.size()], &lengths[i]);
  }
}

template <simd::Target T>
void Kernels<T>::logarithms(std::span<double> values) {
  const auto logarithm = [](Doubles x) {
    using Limits = std::numeric_limits<double>;
    return simd::log(xsimd::select(x < Limits::max(), xsimd::max(x, Doubles(Limits::min())),
                                   Doubles(Limits::max())));
  };
  std::size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) {
    logarithm(load(&values[i])).store_unaligned(&values[i]);
  }
  for (; i < values.size(); ++i) values[i] = logarithm(Doubles(values[i])).get(0);
}

template <simd::Target T>
void Kernels<T>::log_sum_exp(std::span<const double> terms, std::span<double> out) {
  const std::size_t count = out.size();
  for (std::size_t i = 0; i < count;) {
    const bool whole = i + kLanes <= count;
    const auto term = [&](std::size_t at) { return whole ? load(&terms[at]) : Doubles(terms[at]); };
    Doubles largest = term(i);
    for (std::size_t at = i; at < terms.size(); at += count)
      largest = xsimd::max(largest, term(at));
    Doubles sum(0.0);
    for (std::size_t at = i; at < terms.size(); at += count) {
      sum += simd::exp(xsimd::max(term(at) - largest, Doubles(-50.0)));
    }
    store_before(largest + simd::log(sum), &out[i], out.data() + count);
    i += whole ? kLanes : 1;
  }
}

template <simd::Target T>
double Kernels<T>::add_lagged_products(std::span<const double> series, std::span<double> sums) {
  constexpr std::size_t kLags = 8;
  constexpr std::size_t kWindow = 2048;
  const double mean = mean_of(series);
  std::vector<double> centred(std::min(kWindow, series.size()) + sums.size() + kLags + kLanes);
  for (std::size_t start = 0; start < series.size(); start += kWindow) {
    const std::size_t filled = std::min(centred.size(), series.size() - start);
    for (std::size_t t = 0; t < filled; ++t) centred[t] = series[start + t] - mean;
    std::fill(centred.begin() + static_cast<std::ptrdiff_t>(filled), centred.end(), 0.0);
    for (std::size_t lag = 0; lag < sums.size(); lag += kLags) {
      Doubles products[kLags];
      for (Doubles& product : products) product = 0.0;
      for (std::size_t t = 0; t < std::min(kWindow, filled); t += kLanes) {
        const Doubles now = load(&centred[t]);
        for (std::size_t k = 0; k < kLags; ++k) {
          products[k] = xsimd::fma(now, load(&centred[t + lag + k]), products[k]);
        }
      }
      for (std::size_t k = 0; k < std::min(kLags, sums.size() - lag); ++k) {
        sums[lag + k] += xsimd::reduce_add(products[k]);
      }
    }
  }
  return mean;
}

template <simd::Target T>
void Kernels<T>::quantiles(const Piece* pieces, const std::int64_t* indices, const double* levels,
                           double low, double high, std::span<double> out) {
  // Each lane's piece is loaded whole and transposed, which is quicker than gathering its fields,
  // and quickest on four lanes.
  using Lanes =
      std::conditional_t<(kLanes > 4), xsimd::batch<double, xsimd::fma3<xsimd::avx2>>, Doubles>;
  constexpr std::size_t kWidth = Lanes::size;
  constexpr std::size_t kFields = Piece::kDegree + 3;
  static_assert(sizeof(Piece) == kFields * sizeof(double) && kFields % kWidth == 0);
  for (std::size_t i = 0; i < out.size(); i += kWidth) {
    Lanes fields[kFields];
    for (std::size_t first = 0; first < kFields; first += kWidth) {
      for (std::size_t lane = 0; lane < kWidth; ++lane) {
        const auto* const piece = reinterpret_cast<const double*>(&pieces[indices[i + lane]]);
        fields[first + lane] = Lanes::load_unaligned(piece + first);
      }
      xsimd::transpose(fields + first, fields + first + kWidth);
    }
    const Lanes t = (Lanes::load_unaligned(levels + i) - fields[0]) * fields[1];
    Lanes x = fields[kFields - 1];
    for (std::size_t k = kFields - 2; k >= 2; --k) x = xsimd::fma(x, t, fields[k]);
    xsimd::min(xsimd::max(x, Lanes(low)), Lanes(high)).store_unaligned(&out[i]);
  }
}

template struct Kernels<simd::kTarget>;

}  // namespace randcore::sampling
