// The sums of columns whose values are drawn together with replacement, 32 resamples at a time.
// A resample takes O(n) time a column.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "random/engine.hpp"

namespace randcore::resampling {

// Columns of `size` values, `width` of them for each row of a matrix.
struct Columns {
  std::span<const double> values;
  std::size_t width;
  std::size_t size;
};

class ResampledSums {
 public:
  // About `count` resamples will be wanted. They do not depend on the number of rows.
  static std::unique_ptr<ResampledSums> of(random::Engine& engine, Columns columns,
                                           std::size_t count);
  virtual ~ResampledSums() = default;

  // Column c's sum is at 32 c + lane, until the next call.
  virtual const double* next() = 0;
};

}  // namespace randcore::resampling
