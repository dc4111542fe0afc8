// The densities of numbers. They do not wait for each other, so vectors run along the positions.
// The passes see only this class, so a new family adds nothing to their templates.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "hmm/layouts.hpp"
#include "hmm/model.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

enum class Scale { kLog, kPlain };

// Holds a few positions at a time, padded to whole vectors with missing values. A table has
// `height` entries for each state, of which the first stand for these positions.
class Densities {
 public:
  Densities(const Numbers& numbers, std::size_t states, std::size_t height);

  // Takes positions in their order, or else cuts them into one stretch for each lane and puts
  // step t of every stretch in vector t.
  void read(std::size_t begin, std::size_t count);
  void deal(std::size_t begin, std::size_t count);

  // Fills a table with log-densities, less a constant for each position that leaves none above 0,
  // and returns the sum of these constants. A missing value adds 0. Scale::kPlain exponentiates,
  // and may raise a ratio that is not 0 but below 1e-200 to 1e-200.
  double fill(Scale scale, double* table) const;

  // Adds to the statistics, given a table of posterior probabilities.
  void tally(const double* posteriors) { family_->tally(held(), posteriors); }
  void add_to(std::span<double> statistics) const { family_->add_to(statistics); }

  struct Held {
    const double* values;  // (column, height)
    std::size_t count, columns, states, height;
  };

  class Family {
   public:
    virtual ~Family() = default;
    // Leaves out a term that all states share, and returns its sum.
    virtual double fill_logs(Held held, double* table) const = 0;
    virtual void tally(Held held, const double* posteriors) = 0;
    virtual void add_to(std::span<double> statistics) const = 0;
  };

 private:
  Held held() const { return {values_.data(), count_, numbers_.columns, states_, height_}; }

  Numbers numbers_;
  std::size_t states_, height_, count_ = 0;
  Buffer values_;
  std::unique_ptr<Family> family_;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
