// Passing points to a Python function, and reading what it returns.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "bindings/bindings.hpp"

namespace randcore::bindings {

inline void require_matching(bool condition) {
  if (!condition) throw std::invalid_argument("the arrays' shapes do not match");
}

inline Doubles copy_as_rows(std::span<const double> values, std::size_t rows) {
  Doubles array({rows, values.size() / rows});
  std::ranges::copy(values, array.mutable_data());
  return array;
}

inline void copy_result(const py::handle& result, std::span<double> out) {
  const auto array = result.cast<Doubles>();
  require_matching(view(array).size() == out.size());
  std::ranges::copy(view(array), out.begin());
}

}  // namespace randcore::bindings
