#pragma once

#include <span>

#include "hmm/model.hpp"
#include "simd/batch.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

// One way to take the forward and backward recursions across a block of positions.
class Steps {
 public:
  virtual ~Steps() = default;

  // Begins a sequence.
  virtual void restart() = 0;

  // All that the next block needs to know of those before it.
  virtual std::span<const double> memory() const = 0;
  virtual void resume(std::span<const double> memory) = 0;

  // Returns false if it gives up.
  virtual bool forward(const Block& block) = 0;

  // Of all that `forward` has seen since the restart.
  virtual double log_likelihood() const = 0;

  // Fills the posteriors of the block that `forward` saw last. Blocks come from last to first.
  // With Goal::kStatistics, only the first row is sure to be filled.
  virtual void backward(const Block& block, double* posteriors) = 0;

  // Call once, after the last block.
  virtual void add_to(const Statistics& statistics) = 0;
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
