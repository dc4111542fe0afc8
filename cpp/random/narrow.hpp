// Stores a kernel's values in a narrower type: floats by rounding, and integers by their low bits.
#pragma once

#include <cstdint>
#include <span>

#include "simd/dispatch.hpp"

namespace randcore::random {

template <simd::Target>
struct Narrow {
  static void store(const double* wide, std::span<float> out);
  static void store(const std::int64_t* wide, std::span<std::int32_t> out);
  static void store(const std::uint64_t* wide, std::span<std::uint32_t> out);
  static void store(const std::uint64_t* wide, std::span<std::uint16_t> out);
  static void store(const std::uint64_t* wide, std::span<std::uint8_t> out);
};

}  // namespace randcore::random
