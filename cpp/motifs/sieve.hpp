// A vector filter that discards nearly every window without a match, and never one with a match.
//
// A tile of sequence is recoded into planes of values below 16, so that one byte shuffle looks up a
// table for a whole vector of windows. With up to four letters, a value stands for two neighbours,
// and a look-up covers two columns of the motif. A larger alphabet takes a plane for every 15
// letters, in which 15 stands for all the others.
//
// The tables hold penalties scaled so that the limit becomes 254, and rounded down. They are added
// with saturation, so a sum of 255 proves that the true penalty is over the limit. That holds for
// any subset of the columns: the most telling come first, and the rest are left out once they would
// cost more than checking the windows that they reject.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/penalties.hpp"
#include "simd/dispatch.hpp"

namespace randcore::motifs {

constexpr std::size_t kMaxWidth = 1000;

// A tile's planes stay in the first-level cache while every motif passes over them.
constexpr std::size_t kTileSize = 8192;
constexpr std::size_t kPlaneSize = kTileSize + 1024;
static_assert(kPlaneSize >= kTileSize + kMaxWidth);

constexpr std::size_t kMaxPairedLetters = 4;
constexpr std::uint8_t kLettersInPlane = 15;
constexpr std::uint8_t kRejected = 255;

// The first plane is kRejected wherever no window may start, and 0 elsewhere.
constexpr std::size_t plane_count(std::size_t letters) {
  return 1 + (letters + kLettersInPlane - 1) / kLettersInPlane;
}

// Adds table[planes[offset + i]] to the sum for window i.
struct Lookup {
  std::array<std::uint8_t, 16> table;
  std::size_t offset;
};

// The look-ups for windows with a penalty of at most `limit`, which have the chance `hit_rate`.
std::vector<Lookup> plan_sieve(const Penalties& penalties, std::int64_t limit,
                               std::span<const double> background, double hit_rate);

template <simd::Target>
struct Sieve {
  // Recodes up to kPlaneSize letters, of which the first `windows` may start a window. Codes from
  // `letters` up are missing.
  static void fill_planes(std::span<const std::uint8_t> codes, std::size_t windows,
                          std::size_t letters, std::span<std::uint8_t> planes);

  // Lists the windows that pass, in order, and returns their number.
  static std::size_t sift(std::span<const Lookup> lookups, std::span<const std::uint8_t> planes,
                          std::size_t windows, std::span<std::uint32_t> passed);
};

}  // namespace randcore::motifs
