// How a row, with one number for each state, is held and multiplied by a matrix.
//
// The passes are written once over a layout. Each of their steps waits for the one before, so with
// up to four states the delay of moving numbers between vector lanes outweighs the arithmetic, and
// `Few` gives each state a register of its own. `Many` spreads the states over vector lanes, and
// pads a row to a whole number of vectors, its stride.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "simd/batch.hpp"

namespace randcore::hmm {
inline namespace RANDCORE_TARGET {

using Doubles = simd::Batch<double>;
using Buffer = std::vector<double, xsimd::aligned_allocator<double, 64>>;

constexpr std::size_t whole_vectors(std::size_t count) {
  return (count + Doubles::size - 1) / Doubles::size * Doubles::size;
}

template <std::size_t kStates>
struct Few {
  using Lane = double;
  using Row = std::array<double, kStates>;
  static constexpr std::size_t kWidth = 1;

  static constexpr std::size_t states() { return kStates; }
  static constexpr std::size_t stride() { return kStates; }
  static Row row() { return {}; }
  static Lane load(const double* from) { return *from; }
  static void store(double* to, Lane value) { *to = value; }
  static bool any(bool flag) { return flag; }

  // Calls take(j, sum over i of in[i] matrix[i][j]). Adding in pairs shortens the wait.
  template <class Take>
  static void multiply(const double* in, const double* matrix, const Take& take) {
    Row out;
    for (std::size_t j = 0; j < kStates; ++j) {
      const auto term = [&](std::size_t i) { return in[i] * matrix[i * kStates + j]; };
      out[j] = term(0) + term(1);
      if constexpr (kStates == 3) out[j] += term(2);
      if constexpr (kStates == 4) out[j] += term(2) + term(3);
    }
    for (std::size_t j = 0; j < kStates; ++j) take(j, out[j]);
  }

  // Calls take(j, max over i of in[i] + matrix[i][j]), and sets from[j] to the first such i.
  template <class State, class Take>
  static void maximise(const double* in, const double* matrix, State* from, const Take& take) {
    for (std::size_t j = 0; j < kStates; ++j) {
      double best = in[0] + matrix[j];
      std::uint64_t source = 0;
      for (std::size_t i = 1; i < kStates; ++i) {
        const double score = in[i] + matrix[i * kStates + j];
        // Compilers turn a comparison here into a branch, which cannot be predicted.
        const std::uint64_t better = std::bit_cast<std::uint64_t>(best - score) >> 63;
        source = std::max(source, better * i);
        best = std::max(best, score);
      }
      take(j, best);
      from[j] = static_cast<State>(source);
    }
  }

  // sums[i][j] += sum over t of left[t][i] right[t][j]
  static void add_products(const double* left, const double* right, std::size_t count,
                           double* sums) {
    std::array<double, kStates * kStates> totals{};
    for (std::size_t t = 0; t < count; ++t, left += kStates, right += kStates) {
      for (std::size_t i = 0; i < kStates; ++i) {
        for (std::size_t j = 0; j < kStates; ++j) totals[i * kStates + j] += left[i] * right[j];
      }
    }
    for (std::size_t i = 0; i < totals.size(); ++i) sums[i] += totals[i];
  }

  // rows[t][j] = columns[j][t], where a column has `height` entries.
  static void transpose(const double* __restrict columns, std::size_t height, std::size_t count,
                        double* __restrict rows) {
    for (std::size_t t = 0; t < count; ++t) {
      for (std::size_t j = 0; j < kStates; ++j) rows[t * kStates + j] = columns[j * height + t];
    }
  }

  static void transpose_back(const double* __restrict rows, std::size_t count,
                             double* __restrict columns, std::size_t height) {
    for (std::size_t t = 0; t < count; ++t) {
      for (std::size_t j = 0; j < kStates; ++j) columns[j * height + t] = rows[t * kStates + j];
    }
  }
};

// The operations are those of Few. A matrix is padded to stride x stride, so states go in pairs.
class Many {
 public:
  using Lane = Doubles;
  using Row = Buffer;
  static constexpr std::size_t kWidth = Doubles::size;

  explicit Many(std::size_t states) : states_(states), stride_(whole_vectors(states)) {}

  std::size_t states() const { return states_; }
  std::size_t stride() const { return stride_; }
  Row row() const { return Row(stride_); }
  static Lane load(const double* from) { return Lane::load_unaligned(from); }
  static void store(double* to, Lane value) { value.store_unaligned(to); }
  static bool any(Lane::batch_bool_type flags) { return xsimd::any(flags); }

  template <class Take>
  void multiply(const double* in, const double* matrix, const Take& take) const {
    for_tiles([&]<std::size_t kVectors>(std::size_t column, Tile<kVectors> even) {
      Tile<kVectors> odd = even;
      for (std::size_t i = 0; i < states_; i += 2) {
        add_multiple(even, in[i], matrix + i * stride_ + column);
        add_multiple(odd, in[i + 1], matrix + (i + 1) * stride_ + column);
      }
      for (std::size_t v = 0; v < kVectors; ++v) take(column + v * kWidth, even[v] + odd[v]);
    });
  }

  // Writes a whole stride of `from`.
  template <class State, class Take>
  void maximise(const double* in, const double* matrix, State* from, const Take& take) const {
    for_tiles([&]<std::size_t kVectors>(std::size_t column, Tile<kVectors> source) {
      Tile<kVectors> best;
      for (std::size_t v = 0; v < kVectors; ++v) {
        best[v] = in[0] + load(matrix + column + v * kWidth);
      }
      Lane index(0.0);
      for (std::size_t i = 1; i < states_; ++i) {
        index += 1.0;
        for (std::size_t v = 0; v < kVectors; ++v) {
          const Lane score = in[i] + load(matrix + i * stride_ + column + v * kWidth);
          source[v] = xsimd::select(score > best[v], index, source[v]);
          best[v] = xsimd::max(best[v], score);
        }
      }
      std::array<double, kVectors * kWidth> sources;
      for (std::size_t v = 0; v < kVectors; ++v) {
        take(column + v * kWidth, best[v]);
        store(&sources[v * kWidth], source[v]);
      }
      for (std::size_t j = 0; j < sources.size(); ++j) {
        from[column + j] = static_cast<State>(sources[j]);
      }
    });
  }

  void add_products(const double* left, const double* right, std::size_t count,
                    double* sums) const {
    for_tiles([&]<std::size_t kVectors>(std::size_t column, Tile<kVectors> zeros) {
      for (std::size_t i = 0; i < states_; i += 2) {
        std::array<Tile<kVectors>, 2> totals{zeros, zeros};
        for (std::size_t t = 0; t < count; ++t) {
          add_multiple(totals[0], left[t * stride_ + i], right + t * stride_ + column);
          add_multiple(totals[1], left[t * stride_ + i + 1], right + t * stride_ + column);
        }
        for (std::size_t v = 0; v < kVectors; ++v) {
          double* sum = sums + i * stride_ + column + v * kWidth;
          store(sum, load(sum) + totals[0][v]);
          store(sum + stride_, load(sum + stride_) + totals[1][v]);
        }
      }
    });
  }

  // These two round `count` up to whole vectors.
  void transpose(const double* columns, std::size_t height, std::size_t count, double* rows) const {
    flip(columns, height, stride_, count, rows, stride_);
  }
  void transpose_back(const double* rows, std::size_t count, double* columns,
                      std::size_t height) const {
    flip(rows, stride_, count, stride_, columns, height);
  }

 private:
  // to[j][i] = from[i][j], for i below `lines` and j below `length`
  static void flip(const double* from, std::size_t from_pitch, std::size_t lines,
                   std::size_t length, double* to, std::size_t to_pitch) {
    for (std::size_t j = 0; j < length; j += kWidth) {
      for (std::size_t i = 0; i < lines; i += kWidth) {
        std::array<Lane, kWidth> tile;
        for (std::size_t v = 0; v < kWidth; ++v) tile[v] = load(from + (i + v) * from_pitch + j);
        xsimd::transpose(tile.data(), tile.data() + kWidth);
        for (std::size_t v = 0; v < kWidth; ++v) store(to + (j + v) * to_pitch + i, tile[v]);
      }
    }
  }

  // Neighbouring columns that stay in registers.
  template <std::size_t kVectors>
  using Tile = std::array<Lane, kVectors>;

  template <std::size_t kVectors>
  static void add_multiple(Tile<kVectors>& tile, double factor, const double* values) {
    for (std::size_t v = 0; v < kVectors; ++v) {
      tile[v] = xsimd::fma(Lane(factor), load(values + v * kWidth), tile[v]);
    }
  }

  // Covers a row with tiles, and gives `visit` each one's first column and a tile of zeros.
  template <class Visit>
  void for_tiles(const Visit& visit) const {
    const Lane zero(0.0);
    std::size_t column = 0;
    for (; column + 4 * kWidth <= stride_; column += 4 * kWidth) {
      visit(column, Tile<4>{zero, zero, zero, zero});
    }
    if (column + 2 * kWidth <= stride_) {
      visit(column, Tile<2>{zero, zero});
      column += 2 * kWidth;
    }
    if (column < stride_) visit(column, Tile<1>{zero});
  }

  std::size_t states_;
  std::size_t stride_;
};

template <class Layout>
void copy_row(const Layout& layout, const double* from, double* to) {
  for (std::size_t j = 0; j < layout.stride(); j += Layout::kWidth) {
    Layout::store(to + j, Layout::load(from + j));
  }
}

template <class Layout>
void scale_row(const Layout& layout, double* row, double factor) {
  for (std::size_t j = 0; j < layout.stride(); j += Layout::kWidth) {
    Layout::store(row + j, Layout::load(row + j) * factor);
  }
}

template <class Layout>
bool reaches_one(const Layout& layout, const double* row) {
  auto highest = Layout::load(row);
  for (std::size_t j = Layout::kWidth; j < layout.stride(); j += Layout::kWidth) {
    highest = xsimd::max(highest, Layout::load(row + j));
  }
  return Layout::any(highest >= typename Layout::Lane(1.0));
}

// A `take` that stores what it is given.
template <class Layout>
auto into(double* row) {
  return [row](std::size_t j, typename Layout::Lane value) { Layout::store(row + j, value); };
}

// out = in matrix, for two different rows.
template <class Layout>
void product(const Layout& layout, const double* in, const double* matrix, double* out) {
  layout.multiply(in, matrix, into<Layout>(out));
}

// A table of `rows` strides, holding value(row, state) and `padding` beyond the last state.
template <class Layout, class Value>
Buffer tabulate(const Layout& layout, std::size_t rows, double padding, const Value& value) {
  Buffer table(rows * layout.stride(), padding);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t j = 0; j < layout.states(); ++j) {
      table[row * layout.stride() + j] = value(row, j);
    }
  }
  return table;
}

// The same for a matrix value(state, state), padded in both directions.
template <class Layout, class Value>
Buffer square(const Layout& layout, double padding, const Value& value) {
  Buffer matrix = tabulate(layout, layout.states(), padding, value);
  matrix.resize(layout.stride() * layout.stride(), padding);
  return matrix;
}

// Room for `rows` strides, rounded up as `transpose` needs.
template <class Layout>
Buffer room(const Layout& layout, std::size_t rows) {
  return Buffer(whole_vectors(rows) * layout.stride());
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::hmm
