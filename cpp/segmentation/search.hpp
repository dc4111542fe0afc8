// Exact maximum-likelihood segmentation of one series without missing values.
//
// A change at t means that t values come before it. Of segmentations whose scores agree to rounding
// error, the searches return the one whose last change is earliest, then whose last but one is, and
// so on. Scores leave out terms that every segmentation of the series shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::segmentation {

// Codes from 0 to letters - 1, with a frequency for each letter in a segment.
struct Categorical {
  std::span<const std::uint8_t> values;
  std::size_t letters;
};

// A mean for each segment and one standard deviation. Subtracting `centre` only limits rounding.
struct NormalMean {
  std::span<const double> values;
  double centre;
  double sigma;
};

// A mean for each segment, and a standard deviation of at least `least_sigma`.
struct Normal {
  std::span<const double> values;
  double centre;
  double least_sigma;
};

// A rate for each segment. Dividing by the positive `typical_rate` only limits rounding.
struct Poisson {
  std::span<const double> values;
  double typical_rate;
};

// Rows of `width` values, each with a weight. A missing value is 0, with weight 0.
struct Cells {
  struct Row {
    const double* values;
    const double* weights;
  };
  std::span<const double> values;
  std::span<const double> weights;
  std::size_t width;
  std::size_t size() const { return values.size() / width; }
  Row operator[](std::size_t row) const { return {&values[row * width], &weights[row * width]}; }
};

constexpr std::size_t kMostColumns = 256;

// Columns that change together, each with its own parameters under `model`, whose own values are
// not used. A weight multiplies its value's log-likelihood. kWidth is 0 if it is not known.
template <class Model, std::size_t kWidth = 0>
struct Columns {
  Cells values;
  Model model;
};

// One weighted column of means is what the default method searches, so it has code of its own.
using Series = std::variant<Categorical, NormalMean, Normal, Poisson, Columns<NormalMean, 1>,
                            Columns<NormalMean>, Columns<Normal>, Columns<Poisson>>;

struct Optimum {
  std::vector<std::int64_t> changes;
  double log_likelihood = 0;
};

struct Penalised {
  double penalty = 0;
  std::size_t min_size = 1;
  // How many old starts are archived together: a multiple of 32. It affects only time and memory.
  std::size_t block = 8192;
  // Whether to report one unit of progress for each value.
  bool report = false;
  // Unless it is empty, this receives the optimal score of the first 0, 1, ..., n values.
  std::span<double> prefix_scores = {};
};

template <simd::Target>
struct Search {
  // Maximises the log-likelihood less a penalty for each change.
  static Optimum penalised(const Series& series, const Penalised& options);

  // Maximises the log-likelihood over `changes` changes, chosen from the increasing `places`, or
  // from everywhere if that is empty.
  static Optimum fixed(const Series& series, std::size_t changes, std::size_t min_size,
                       std::span<const std::int64_t> places);

  // Sets gains[t], for t from 0 to n, to what one change at t adds to the log-likelihood.
  static void profile(const Series& series, std::span<double> gains);
};

}  // namespace randcore::segmentation
