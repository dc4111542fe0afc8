// The named statistics of a permutation test, for every row of a matrix at once. Each takes O(n)
// time a row and resample, and writes the scores of 32 resamples, row after row.
//
// The caller scales each row to a spread of 1, so that the rows' scores can be compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "resampling/arrangements.hpp"
#include "resampling/tile.hpp"
#include "simd/dispatch.hpp"

namespace randcore::resampling {

// How the two groups' moments are compared. With d the difference of means and e its standard
// error, kWelch is d / sqrt(d^2 + n e^2). That rises with Welch's t = d / e, but is bounded, and
// keeps its precision where the groups do not overlap.
enum class Contrast { kMean, kVariance, kWelch };

// A row has a column for the sum and, unless the contrast is kMean, one for the sum of squares. For
// each column, `ends` has the first group's sum when all labels are 0, then both groups' total.
void score_moments(Labels& labels, Contrast contrast, std::span<const double> columns,
                   std::span<const double> ends, std::span<double> scores);

// The difference of the groups' medians. For pairs it is the median of the differences, and a row
// holds each of them with both signs. See Tiles::medians for `sorted` and `places`.
void score_medians(Labels& labels, std::span<const double> sorted,
                   std::span<const std::uint32_t> places, std::span<double> scores);

// The dot product of each row of x with the reordered y, which has one row or one for each.
void score_products(Orders& orders, std::span<const double> x, std::span<const double> y,
                    std::span<double> scores);

// The share of each row's sum of squares that lies between groups, which rises with F. The rows are
// centred, and value i goes to group labels[order[i]]. A label is a whole number below `groups`.
void score_between_groups(Orders& orders, std::span<const double> x, std::span<const double> labels,
                          std::size_t groups, std::span<double> scores);

// `first` is the group whose sums are given. If it is really the second, `sign` is -1.
struct GroupSizes {
  double first;
  double second;
  double sign;
};

template <simd::Target>
struct Scores {
  // One row's scores, from the weighted sums of its columns.
  static void contrast(Contrast contrast, GroupSizes sizes, const double* sums, const double* ends,
                       double* scores);

  // Shuffles y as random::shuffle would, and returns its dot product with x.
  static double shuffled_product(random::Engine& engine, std::span<const double> x,
                                 std::span<double> y);

  // Lays out 32 shuffles of at most kLongestTiled values, as the weights of a tile are.
  static void shuffled_tile(random::Engine& engine, std::span<const double> values, double* tile);

  // The dot products of x with 32 vectors, which are laid out as the weights of a tile are.
  static void products(std::span<const double> x, const double* tile, double* scores);
};

}  // namespace randcore::resampling
