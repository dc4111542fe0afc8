// Compares a motif with a database by Tomtom's method (Gupta et al. 2007), with the complete scores
// of Tanaka et al. (2011).
//
// Two columns are as far apart as their probabilities, by Euclid, in whole steps. A column of the
// query scores its median distance from all the database's columns, less its distance from the one
// that it faces, so a column that faces none scores 0, as a typical one would. A target's score is
// that of its best alignment without gaps. Its p-value is the chance of as much in any alignment
// with columns drawn at random from the database, taking the alignments to be independent.
//
// A query of width w takes O(w * columns) time for the scores, and O(w^3) for the p-values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::motifs {

constexpr std::size_t kMaxComparedWidth = 250;

// No two columns are further apart than sqrt(2), which is then below kDistances.
constexpr double kStepsPerUnit = 44;
constexpr std::size_t kDistances = 64;

// The most lanes that a vector reads or writes beyond the end of its data.
constexpr std::size_t kSlack = 64;

struct Similarity {
  std::int64_t target;
  std::int64_t offset;  // The column of the target, on its `strand`, that faces the query's first.
  bool minus_strand;
  double p_value;
  double q_value;  // By Benjamini and Hochberg's method, over the targets.
};

// Targets of one width, stored so that vectors run across targets: column j of the group's k-th
// target is at first_column + j * count + k.
struct TargetGroup {
  std::size_t width;
  std::size_t count;
  std::size_t first_column;
  std::size_t first_target;
};

class Database {
 public:
  // `probabilities` has a row of `letters` values for each column of each target.
  Database(std::span<const double> probabilities, std::span<const std::int64_t> widths,
           std::size_t letters);

  [[nodiscard]] std::size_t letters() const { return letters_; }

  // The matches with a q-value of at most `max_q_value`, or else the best one; best first. Both
  // strands need the letters ACGT. `scratch` is memory to keep from query to query.
  [[nodiscard]] std::vector<Similarity> compare(std::span<const double> query, bool both_strands,
                                                double max_q_value,
                                                std::vector<std::int16_t>& scratch) const;

 private:
  std::size_t letters_;
  std::size_t columns_;
  std::vector<float> planes_;          // By coordinate, and then by column.
  std::vector<TargetGroup> groups_;    // Narrowest first.
  std::vector<std::int64_t> targets_;  // The given number of each, in the groups' order.
};

using DistanceCounts = std::array<std::uint32_t, kDistances>;

template <simd::Target>
struct Comparer {
  // Writes the distance from `column` to each column of `planes`, and the same for its complement
  // unless `complement` is empty. Returns the number of each distance.
  static DistanceCounts measure(std::span<const float> column, std::span<const float> planes,
                                std::span<std::int16_t> distances,
                                std::span<std::int16_t> complement);

  // For each target of the group, raises `scores` to that of its best alignment, and then sets
  // `alignments` to `label` plus the offset. Query column i has its distances from rows[i] on.
  static void align(const TargetGroup& group, std::span<const std::int16_t* const> rows,
                    std::span<const std::int16_t> medians, std::int16_t label, std::int16_t* scores,
                    std::int16_t* alignments);

  // result[d] = sum over k of weights[k] * values[d - k], where `values` may be read from
  // 1 - kDistances on, and both it and `result` for kSlack beyond `count`.
  static void convolve(std::span<const double> weights, const double* values, std::size_t count,
                       double* result);

  // Makes each of the first chances that of its own event or of an independent other one.
  static void unite(std::span<double> chances, std::span<const double> others);
  static void unite_reversed(std::span<double> chances, std::span<const double> others);
};

}  // namespace randcore::motifs
