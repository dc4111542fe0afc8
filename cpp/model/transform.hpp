// A smooth map from all of space onto the parameters that obey their bounds. A free coordinate u
// stands for
//   low + e^u or high - e^u                   with one bound,
//   low + (high - low) logistic(u)            with two,
//   the entry before it + e^u                 in an ordered vector, or
//   the share logistic(u - ln k) of what the entries before it leave of 1, in a simplex that has k
//   more entries. So a simplex has one free coordinate fewer than entries.
// These are Stan's transforms (Stan Reference Manual 2.36, "Constraint Transforms").
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace randcore::model {

// What ties a parameter to the one before it.
enum class Link : std::uint8_t {
  kNone,
  kAbovePrevious,  // an ordered vector's later entries
  kShare,          // a simplex's entries but the last
  kRemainder,      // its last
};

// Each call takes one point: `free` has free_dimension() values, and `point` has dimension().
class Transform {
 public:
  Transform(std::span<const double> low, std::span<const double> high, std::span<const Link> links);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] std::size_t free_dimension() const { return free_dimension_; }
  [[nodiscard]] bool is_identity() const {
    return blocks_.size() == 1 && blocks_[0].kind == Kind::kFree;
  }

  // Returns the log Jacobian up to a constant, or -inf if the point is not finite or rounds onto a
  // bound.
  double constrain(const double* free, double* point) const;

  void unconstrain(const double* point, double* free) const;

  // Turns a gradient at `point`, which it overwrites, into one at `free`, and adds that of the log
  // Jacobian if asked.
  void pull_back(const double* free, const double* point, double* gradient, double* free_gradient,
                 bool jacobian) const;

 private:
  enum class Kind : std::uint8_t { kFree, kLower, kUpper, kInterval, kIncreasing, kSimplex };

  // Neighbouring parameters that are treated alike.
  struct Block {
    Kind kind;
    std::size_t start;
    std::size_t free_start;
    std::size_t size;
    double low;
    double high;
  };

  static Kind kind_of(Link link, double low, double high);

  std::vector<Block> blocks_;
  std::size_t dimension_;
  std::size_t free_dimension_ = 0;
};

}  // namespace randcore::model
