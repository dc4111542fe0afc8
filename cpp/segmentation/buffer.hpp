// Working memory for vectors of doubles.
#pragma once

#include <cstddef>
#include <memory>

namespace randcore::segmentation {

// It is aligned for every target, and never cleared, since clearing gigabytes could not be
// interrupted.
class Buffer {
 public:
  // Makes room for `count` doubles. The contents are lost if that needs more memory.
  double* reserve(std::size_t count) {
    if (count > capacity_) grow(count);
    return data();
  }

  double* data() const { return memory_.get(); }

 private:
  struct Release {
    void operator()(double* memory) const;
  };

  void grow(std::size_t count);

  std::unique_ptr<double, Release> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace randcore::segmentation
