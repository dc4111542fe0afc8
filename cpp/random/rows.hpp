// A batch of draws, each with its own parameters, as the vector rejection samplers work on it.
// Only *.simd.cpp files see this header.
//
// All waiting draws make an attempt together, and those that are rejected move up for the next
// round. The size of a batch is fixed, so the values do not depend on the width of a vector.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

#include "random/integers.hpp"
#include "random/parameter.hpp"
#include "simd/math.hpp"

namespace randcore::random {
inline namespace RANDCORE_TARGET {

using simd::Doubles;
constexpr std::size_t kLanes = Doubles::size;
constexpr std::size_t kRows = 256;
constexpr double kRejected = -1;

// One number for each draw of a batch.
template <std::size_t Length>
struct ColumnOf {
  // Lets `write` fill the first `count` places, and the rest of the last vector with `padding`.
  template <class Write>
  void fill(std::size_t count, const Write& write, double padding = 1) {
    Doubles(padding).store_aligned(values + count / kLanes * kLanes);
    write(std::span(values, count));
  }
  void read(Parameter& parameter, std::size_t count) {
    fill(count, [&](std::span<double> out) { parameter.read(out); });
  }
  void uniforms(Engine& engine, std::size_t count) {
    fill(count, [&](std::span<double> out) { engine.uniforms(out); }, 0.5);
  }
  [[nodiscard]] Doubles load(std::size_t i) const { return Doubles::load_aligned(values + i); }
  void store(std::size_t i, Doubles x) { x.store_aligned(values + i); }

  alignas(64) double values[Length + kLanes];
};
using Column = ColumnOf<kRows>;

// Fills a column with formula(i), for the vector that starts at each i.
template <std::size_t Length, class Formula>
XSIMD_INLINE void compute(ColumnOf<Length>& column, std::size_t count, const Formula& formula) {
  for (std::size_t i = 0; i < count; i += kLanes) column.store(i, formula(i));
}

// Calls visit(row), in order, for each row below `count` whose lane is set in wanted(i).
template <class Wanted, class Visit>
XSIMD_INLINE void for_each_wanted(std::size_t count, const Wanted& wanted, const Visit& visit) {
  for (std::size_t start = 0; start < count; start += 64) {
    const std::size_t length = std::min<std::size_t>(64, count - start);
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < length; i += kLanes) mask |= wanted(start + i).mask() << i;
    for (mask &= ~std::uint64_t{0} >> (64 - length); mask != 0; mask &= mask - 1) {
      visit(start + std::countr_zero(mask));
    }
  }
}

// -ln U, with U = 0 read as 1.
template <class Values>
XSIMD_INLINE Values minus_log(const Values& uniforms) {
  const auto positive = [](Doubles u) { return xsimd::select(u == 0.0, Doubles(1.0), u); };
  return 0.0 - simd::log(simd::each(positive, uniforms));
}

// The draws that wait for a value: their parameters, and their places in the batch.
template <std::size_t Parameters>
struct Rows {
  explicit Rows(std::size_t size) : count(size) {
    std::iota(places, places + size, std::uint16_t{0});
  }

  // Becomes those rows of `from`, which may be this, for which wanted(i) has its lane set.
  template <class Wanted>
  void select(const Rows& from, const Wanted& wanted) {
    std::size_t kept = 0;
    for_each_wanted(from.count, wanted, [&](std::size_t row) {
      places[kept] = from.places[row];
      for (std::size_t p = 0; p < Parameters; ++p) {
        columns[p].values[kept] = from.columns[p].values[row];
      }
      ++kept;
    });
    count = kept;
    if (kept == 0) return;
    for (Column& column : columns) {
      Doubles(column.values[kept - 1]).store_unaligned(column.values + kept);
    }
  }

  // Puts each row's value in its place.
  void scatter(const Column& values, Column& out) const {
    for (std::size_t i = 0; i < count; ++i) out.values[places[i]] = values.values[i];
  }

  // Repeats attempt(rows, values), which marks failures kRejected, until every row has its value.
  template <class Attempt>
  void draw(Column& out, const Attempt& attempt) {
    Column values;
    for (StuckEngineGuard guard; count > 0; guard.failed()) {
      attempt(*this, values);
      scatter(values, out);
      select(*this, [&](std::size_t i) { return values.load(i) == kRejected; });
    }
  }

  std::size_t count;
  std::array<Column, Parameters> columns;
  std::uint16_t places[kRows];
};

}  // namespace RANDCORE_TARGET
}  // namespace randcore::random
