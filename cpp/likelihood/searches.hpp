// Runs a search for each row of a matrix.
#pragma once

#include <vector>

#include "likelihood/newton.hpp"
#include "likelihood/sums.hpp"

namespace randcore::likelihood {

// The log-likelihood of every row.
class Likelihoods {
 public:
  virtual ~Likelihoods() = default;

  // How many rows to search at a time: one, or all.
  [[nodiscard]] virtual std::size_t batch() const = 0;

  // Evaluates the rows from `first` on. A trial of NaN is not wanted.
  virtual void derivatives(std::size_t first, std::span<const Vector> trials,
                           std::span<Derivatives> out) const = 0;
};

// Rows of numbers: one for each sample, or one that all share (a stride of 0), or none.
struct Table {
  std::span<const double> all;
  std::size_t width = 0;
  std::size_t stride = 0;

  std::span<const double> operator[](std::size_t row) const {
    return all.subspan(row * stride, width);
  }
};

struct Samples {
  std::size_t count = 0;
  Table values;
  Table weights;
  Table exposures;

  Row operator[](std::size_t row) const { return {values[row], weights[row], exposures[row]}; }
};

class FamilyLikelihoods final : public Likelihoods {
 public:
  FamilyLikelihoods(const Family& family, const Samples& samples)
      : family_(family), samples_(samples) {}

  // A row stays in the cache until its search is over.
  [[nodiscard]] std::size_t batch() const override { return 1; }
  void derivatives(std::size_t first, std::span<const Vector> trials,
                   std::span<Derivatives> out) const override;

 private:
  Family family_;
  Samples samples_;
};

std::vector<Estimate> maximize(const Likelihoods& likelihoods, std::span<const Problem> problems);

// See ProfileEnd.
std::vector<double> profile_ends(const Likelihoods& likelihoods, std::span<const Problem> problems,
                                 std::size_t position, double root);

}  // namespace randcore::likelihood
