#include "hmm/densities.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "hmm/families.hpp"
#include "math/log_gamma.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {
namespace {

constexpr std::size_t kLanes = Doubles::size;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

template <class Distribution>
class FamilyOf final : public Densities::Family {
 public:
  FamilyOf(std::span<const double> parameters, std::size_t count) {
    const std::size_t each = parameters.size() / count;
    members_.reserve(count);
    for (std::size_t i = 0; i < count; ++i) members_.emplace_back(parameters.subspan(i * each));
  }

  double fill_logs(Densities::Held held, double* table) const override {
    const Doubles zero(0.0);
    for (std::size_t j = 0; j < held.states; ++j, table += held.height) {
      for (std::size_t column = 0; column < held.columns; ++column) {
        const Distribution member = members_[j * held.columns + column];
        const double* values = held.values + column * held.height;
        for (std::size_t t = 0; t < held.count; t += kLanes) {
          const Doubles x = Doubles::load_aligned(values + t);
          Doubles logs = xsimd::select(xsimd::isnan(x), zero, member.log_density(x));
          if (column > 0) logs += Doubles::load_aligned(table + t);
          logs.store_aligned(table + t);
        }
      }
    }
    double shared = 0;
    if constexpr (Distribution::kOverFactorial) {
      for (std::size_t column = 0; column < held.columns; ++column) {
        shared -= math::sum_log_factorials({held.values + column * held.height, held.count});
      }
    }
    return shared;
  }

  void tally(Densities::Held held, const double* posteriors) override {
    const Doubles zero(0.0);
    sums_.resize(members_.size() * kSums * kLanes);
    double* kept = sums_.data();
    for (std::size_t j = 0; j < held.states; ++j, posteriors += held.height) {
      for (std::size_t column = 0; column < held.columns; ++column, kept += kSums * kLanes) {
        const Distribution member = members_[j * held.columns + column];
        const double* values = held.values + column * held.height;
        std::array<Doubles, kSums> sums;
        unrolled<kSums>([&](auto k) { sums[k] = Doubles::load_aligned(kept + k * kLanes); });
        for (std::size_t t = 0; t < held.count; t += kLanes) {
          const Doubles x = Doubles::load_aligned(values + t);
          const auto missing = xsimd::isnan(x);
          const auto weight = xsimd::select(missing, zero, Doubles::load_aligned(posteriors + t));
          const auto terms = member.statistics(xsimd::select(missing, zero, x));
          sums[0] += weight;
          unrolled<kSums - 1>([&](auto k) { sums[k + 1] += weight * terms[k]; });
        }
        unrolled<kSums>([&](auto k) { sums[k].store_aligned(kept + k * kLanes); });
      }
    }
  }

  void add_to(std::span<double> statistics) const override {
    if (statistics.size() != members_.size() * kSums) {
      throw std::invalid_argument("the statistics do not have the size that this family needs");
    }
    for (std::size_t i = 0; i < sums_.size(); ++i) statistics[i / kLanes] += sums_[i];
  }

 private:
  static constexpr std::size_t kSums =
      1 + std::tuple_size_v<decltype(std::declval<Distribution>().statistics(Doubles()))>;

  // Constant indices let an array stay in registers.
  template <std::size_t kCount, class Visit>
  static XSIMD_INLINE void unrolled(const Visit& visit) {
    if constexpr (kCount > 0) {
      unrolled<kCount - 1>(visit);
      visit(kCount - 1);
    }
  }

  std::vector<Distribution> members_;  // (state, column)
  Buffer sums_;                        // (state, column, statistic, lane)
};

template <std::size_t kIndex = 0>
std::unique_ptr<Densities::Family> family_of(const Numbers& numbers, std::size_t states) {
  if constexpr (kIndex < std::tuple_size_v<Families>) {
    using Distribution = std::tuple_element_t<kIndex, Families>;
    if (numbers.family != Distribution::kName) return family_of<kIndex + 1>(numbers, states);
    return std::make_unique<FamilyOf<Distribution>>(numbers.parameters, states * numbers.columns);
  } else {
    throw std::invalid_argument("no family of emissions has this name");
  }
}

XSIMD_INLINE Doubles ratios(Doubles logs) {
  const Doubles floored = simd::exp(xsimd::max(logs, Doubles(-200 * std::numbers::ln10)));
  return xsimd::select(logs == Doubles(kLogZero), Doubles(0.0), floored);
}

}  // namespace

Densities::Densities(const Numbers& numbers, std::size_t states, std::size_t height)
    : numbers_(numbers),
      states_(states),
      height_(height),
      values_(numbers.columns * height),
      family_(family_of(numbers, states)) {}

void Densities::read(std::size_t begin, std::size_t count) {
  count_ = whole_vectors(count);
  const std::size_t columns = numbers_.columns;
  for (std::size_t column = 0; column < columns; ++column) {
    const double* from = &numbers_.values[begin * columns + column];
    double* to = &values_[column * height_];
    if (columns == 1) {
      std::copy_n(from, count, to);
    } else {
      for (std::size_t t = 0; t < count; ++t) to[t] = from[t * columns];
    }
    std::fill(to + count, to + count_, kMissing);
  }
}

void Densities::deal(std::size_t begin, std::size_t count) {
  count_ = whole_vectors(count);
  const std::size_t columns = numbers_.columns, length = count_ / kLanes;
  for (std::size_t column = 0; column < columns; ++column) {
    const double* from = &numbers_.values[begin * columns + column];
    double* to = &values_[column * height_];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::size_t first = std::min(lane * length, count);
      const std::size_t filled = std::min(length, count - first);
      for (std::size_t t = 0; t < filled; ++t) to[t * kLanes + lane] = from[(first + t) * columns];
      for (std::size_t t = filled; t < length; ++t) to[t * kLanes + lane] = kMissing;
    }
  }
}

double Densities::fill(Scale scale, double* table) const {
  const double shared = family_->fill_logs(held(), table);
  const std::size_t count = count_, height = height_, end = states_ * height;
  Doubles removed(0.0);
  for (std::size_t t = 0; t < count; t += kLanes) {
    Doubles highest(std::numeric_limits<double>::lowest());  // Finite, even if no state can emit.
    for (std::size_t at = t; at < end; at += height) {
      highest = xsimd::max(highest, Doubles::load_aligned(table + at));
    }
    removed += highest;
    for (std::size_t at = t; at < end; at += height) {
      const Doubles logs = Doubles::load_aligned(table + at) - highest;
      (scale == Scale::kLog ? logs : ratios(logs)).store_aligned(table + at);
    }
  }
  return shared + xsimd::reduce_add(removed);
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
