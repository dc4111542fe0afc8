// Normal and Poisson densities. They do not wait for each other, so vectors run along the values.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <variant>
#include <vector>

#include "hmm/layouts.hpp"
#include "hmm/model.hpp"
#include "math/log_gamma.hpp"
#include "simd/math.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

enum class Scale { kLog, kPlain };

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

class Densities {
 public:
  explicit Densities(const Emissions& emissions) {
    if (const auto* poisson = std::get_if<Poisson>(&emissions)) {
      counts_ = true;
      values_ = poisson->values;
      means_ = poisson->means;
      for (const double mean : means_) terms_.push_back({std::log(mean), -mean});
      return;
    }
    const auto& normal = std::get<Normal>(emissions);
    values_ = normal.values;
    means_ = normal.means;
    for (const double sigma : normal.sigmas) {
      terms_.push_back({1 / (std::numbers::sqrt2 * sigma), -std::log(sigma) - math::kHalfLogTwoPi});
    }
  }

  std::span<const double> values() const { return values_; }
  std::span<const double> means() const { return means_; }

  // Fills columns[j * height + t] with state j's log-density at values[t], less a constant of t
  // that leaves none above 0, and returns the sum of these constants. A missing value gets 0, as
  // does the rest of the last vector. Scale::kPlain exponentiates, and may raise a ratio that is
  // not 0 but below 1e-200 to 1e-200. Takes at most kBlock values.
  double fill(Scale scale, std::span<const double> values, double* columns, std::size_t height) {
    const double removed = fill_logs(values, columns, height);
    const std::size_t count = values.size();
    const double* highest = highest_.data();
    for (std::size_t j = 0; j < terms_.size(); ++j, columns += height) {
      for (std::size_t t = 0; t < count; t += Doubles::size) {
        const auto logs = Doubles::load_aligned(columns + t) - Doubles::load_aligned(highest + t);
        (scale == Scale::kLog ? logs : ratios(logs)).store_aligned(columns + t);
      }
    }
    return counts_ ? removed - math::sum_log_factorials(values) : removed;
  }

 private:
  struct Term {
    double slope, constant;
  };

  static Doubles ratios(Doubles logs) {
    const Doubles floored = simd::exp(xsimd::max(logs, Doubles(-200 * std::numbers::ln10)));
    return xsimd::select(logs == Doubles(kLogZero), Doubles(0.0), floored);
  }

  // Also finds each position's highest log-density, and returns their sum. That is finite even
  // where no state can emit the value. Leaves out ln x!, which all states share.
  double fill_logs(std::span<const double> values, double* columns, std::size_t height) {
    const std::size_t count = whole_vectors(values.size());
    const double* padded = values.data();
    if (values.size() < count) {
      std::fill(std::ranges::copy(values, padded_.data()).out, padded_.data() + count, kMissing);
      padded = padded_.data();
    }
    const Doubles zero(0.0), lowest(std::numeric_limits<double>::lowest());
    const bool counts = counts_;
    double* highest = highest_.data();
    for (std::size_t j = 0; j < terms_.size(); ++j, columns += height) {
      const Doubles mean(means_[j]), slope(terms_[j].slope), constant(terms_[j].constant);
      for (std::size_t t = 0; t < count; t += Doubles::size) {
        const Doubles x = Doubles::load_unaligned(padded + t), distance = (x - mean) * slope;
        // The choice makes 0 ln 0 zero.
        const Doubles own =
            counts ? xsimd::select(x > zero, x * slope, zero) : -distance * distance;
        const Doubles logs = xsimd::select(xsimd::isnan(x), zero, own + constant);
        logs.store_aligned(columns + t);
        const Doubles before = j == 0 ? lowest : Doubles::load_aligned(highest + t);
        xsimd::max(before, logs).store_aligned(highest + t);
      }
    }
    Doubles total = zero;
    for (std::size_t t = 0; t < count; t += Doubles::size)
      total += Doubles::load_aligned(highest + t);
    return xsimd::reduce_add(total);
  }

  bool counts_ = false;
  std::span<const double> values_, means_;
  std::vector<Term> terms_;
  Buffer padded_ = Buffer(kBlock), highest_ = Buffer(kBlock);
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
