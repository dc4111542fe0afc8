#pragma once

#include <cstddef>

#include "jobs/checkpoint.hpp"

namespace randcore::hmm {

// Reaches a checkpoint after about the same amount of work, whatever the number of states.
class Pacer {
 public:
  explicit Pacer(std::size_t states) : interval_((std::size_t{1} << 17) / (states * states)) {}

  void passed(std::size_t positions) {
    pending_ += positions;
    if (pending_ <= interval_) return;
    pending_ = 0;
    jobs::checkpoint();
  }

 private:
  std::size_t interval_;
  std::size_t pending_ = 0;
};

}  // namespace randcore::hmm
