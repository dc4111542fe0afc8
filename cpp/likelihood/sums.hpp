// The passes over a sample that fitting needs. Each takes O(n) time and no memory, and returns
// sums in which every value counts as often as its weight says.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "likelihood/newton.hpp"
#include "simd/dispatch.hpp"

namespace randcore::likelihood {

// A sample of at least one value. Weights and exposures are empty where they are all 1.
struct Row {
  std::span<const double> values;
  std::span<const double> weights;
  std::span<const double> exposures;
};

template <std::size_t Size>
using Numbers = std::array<double, Size>;

struct Family {
  std::string_view name;
  std::size_t size;  // the number of parameters
  Derivatives (*derivatives)(const Row& row, const Vector& parameters);
};

template <simd::Target>
struct Sums {
  // The sums of 1, x and |x - round(x)|, then the lowest and the highest value.
  static Numbers<5> survey(const Row& row);

  // Copies counts into 16 bits each. Returns their sum (-1 if any does not fit), lowest and
  // highest.
  static Numbers<3> pack_counts(std::span<const std::int64_t> counts, std::uint16_t* packed);

  // The sums of d and d^2, for d = x - centre.
  static Numbers<2> deviations(const Row& row, double centre);

  // The sums of d and d^2, for d = ln(x / centre).
  static Numbers<2> log_deviations(const Row& row, double centre);

  // The sum of ln(|mean - origin| / |x - origin|), where `mean` is the sample's own.
  static Numbers<1> log_gap(const Row& row, double mean, double origin);

  // With m = mean * exposure and e = (x - m)^2 - x, the sums of e and m^2, and of each of them
  // divided by (1 + m)^2.
  static Numbers<4> excess_variance(const Row& row, double mean);

  // The sum of ln P(x) under a Poisson law of mean x.
  static Numbers<1> saturated_poisson(const Row& row);

  // ln Gamma(z) - z ln z + z, and its first two derivatives.
  static Numbers<3> gamma_remainder(double z);

  // One of those in families.hpp.
  static Family family(std::string_view name);
};

}  // namespace randcore::likelihood
