// For a loop whose steps are too short to afford a checkpoint each.
#pragma once

#include <cstddef>
#include <cstdint>

#include "jobs/checkpoint.hpp"

namespace randcore::jobs {

// Reaches a checkpoint after about the same amount of arithmetic, whatever a step costs.
class Pacer {
 public:
  // `cost` is roughly the number of operations in one step.
  explicit Pacer(std::size_t cost = 1) : interval_(kOperations / cost) {}

  // `done` is the progress that these steps made, in the units of the job's bar.
  void passed(std::size_t steps, std::uint64_t done = 0) {
    steps_ += steps;
    done_ += done;
    if (steps_ <= interval_) return;
    checkpoint(done_);
    steps_ = done_ = 0;
  }

 private:
  static constexpr std::size_t kOperations = std::size_t{1} << 18;
  std::size_t interval_;
  std::size_t steps_ = 0;
  std::uint64_t done_ = 0;
};

}  // namespace randcore::jobs
