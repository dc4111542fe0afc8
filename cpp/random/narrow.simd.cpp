#include "random/narrow.hpp"

#include <algorithm>

#include "simd/batch.hpp"

namespace randcore::random {
namespace {

// A plain loop, which the compiler turns into each target's vector code.
template <class Wide, class Stored>
void convert(const Wide* wide, std::span<Stored> out) {
  std::transform(wide, wide + out.size(), out.data(),
                 [](Wide x) { return static_cast<Stored>(x); });
}

}  // namespace

template <simd::Target T>
void Narrow<T>::store(const double* wide, std::span<float> out) {
  convert(wide, out);
}

template <simd::Target T>
void Narrow<T>::store(const std::int64_t* wide, std::span<std::int32_t> out) {
  convert(wide, out);
}

template <simd::Target T>
void Narrow<T>::store(const std::uint64_t* wide, std::span<std::uint32_t> out) {
  convert(wide, out);
}

template <simd::Target T>
void Narrow<T>::store(const std::uint64_t* wide, std::span<std::uint16_t> out) {
  convert(wide, out);
}

template <simd::Target T>
void Narrow<T>::store(const std::uint64_t* wide, std::span<std::uint8_t> out) {
  convert(wide, out);
}

template struct Narrow<simd::kTarget>;

}  // namespace randcore::random
