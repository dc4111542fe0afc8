// A distribution's parameter for each draw in turn: one number, or an array that is broadcast to
// the shape of the output by NumPy's rules. Reading takes O(1) time a value and no memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace randcore::random {

template <class T>
class Broadcast {
 public:
  explicit Broadcast(T value) : first_(value) {}

  // One value a draw.
  explicit Broadcast(std::span<const T> values)
      : next_(values.data()), axes_{{values.size(), 1, 0}} {}

  // `values` is contiguous, and its `own_shape` can be broadcast to `shape`.
  template <class Length>
  Broadcast(const T* values, std::span<const Length> own_shape, std::span<const Length> shape)
      : next_(values) {
    std::size_t stride = 1;
    for (std::size_t back = 1; back <= shape.size(); ++back) {
      const auto length = static_cast<std::size_t>(shape[shape.size() - back]);
      if (length == 1) continue;
      const bool varies = back <= own_shape.size() && own_shape[own_shape.size() - back] != 1;
      if (!axes_.empty() && (axes_.back().stride != 0) == varies) {
        axes_.back().length *= length;
      } else {
        axes_.push_back({length, varies ? stride : 0, 0});
      }
      if (varies) stride *= length;
    }
    if (stride == 1) {
      first_ = *values;
      axes_.clear();
    }
  }

  [[nodiscard]] bool constant() const { return axes_.empty(); }

  // The value of a constant parameter.
  [[nodiscard]] T value() const { return first_; }

  // Gives the values for the next draws.
  void read(std::span<T> out) {
    if (constant()) return void(std::ranges::fill(out, first_));
    Axis& inner = axes_.front();
    for (std::size_t done = 0; done < out.size();) {
      const std::size_t run = std::min(out.size() - done, inner.length - inner.position);
      if (inner.stride == 0) {
        std::fill_n(&out[done], run, *next_);
      } else {
        std::copy_n(next_ + inner.position, run, &out[done]);
      }
      done += run;
      inner.position += run;
      if (inner.position == inner.length) next_row();
    }
  }

 private:
  struct Axis {
    std::size_t length;
    std::size_t stride;  // 0 along an axis that repeats
    std::size_t position;
  };

  void next_row() {
    axes_.front().position = 0;
    for (Axis& axis : std::span(axes_).subspan(1)) {
      if (++axis.position < axis.length) {
        next_ += axis.stride;
        return;
      }
      axis.position = 0;
      next_ -= axis.stride * (axis.length - 1);
    }
  }

  T first_{};
  const T* next_ = nullptr;  // the start of the current innermost row
  std::vector<Axis> axes_;   // from the innermost out
};

using Parameter = Broadcast<double>;

}  // namespace randcore::random
