// A few vectors that go through a formula together, one operation at a time.
//
// A logarithm is a long chain of operations, each waiting for the last. A CPU looks ahead too
// little to overlap whole chains, and compilers do not interleave them. This type does, and each
// lane still gets exactly the operations that it would get alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "simd/batch.hpp"

// Marks a loop into which every call is inlined, or interleaved vectors would pass through memory.
#if defined(__GNUC__)
#define RANDCORE_FLATTEN [[gnu::flatten]]
#else
#define RANDCORE_FLATTEN [[msvc::flatten]]
#endif

namespace randcore::simd {
inline namespace RANDCORE_TARGET {

template <class Vector, std::size_t N>
struct Interleaved {
  std::array<Vector, N> parts;
};

template <class T>
constexpr std::size_t kParts = 0;
template <class Vector, std::size_t N>
constexpr std::size_t kParts<Interleaved<Vector, N>> = N;

template <std::size_t I, class T>
XSIMD_INLINE const auto& part(const T& operand) {
  if constexpr (kParts<T> > 0) {
    return std::get<I>(operand.parts);
  } else {
    return operand;
  }
}

template <std::size_t I, class Operation, class... Operands>
XSIMD_INLINE auto on_part(const Operation& operation, const Operands&... operands) {
  return operation(part<I>(operands)...);
}

template <class Operation, std::size_t... I, class... Operands>
XSIMD_INLINE auto on_parts(std::index_sequence<I...> /*parts*/, const Operation& operation,
                           const Operands&... operands) {
  using Vector = decltype(on_part<0>(operation, operands...));
  return Interleaved<Vector, sizeof...(I)>{on_part<I>(operation, operands...)...};
}

// Applies an operation on vectors to operands of which any may be Interleaved.
template <class Operation, class... Operands>
XSIMD_INLINE auto each(const Operation& operation, const Operands&... operands) {
  constexpr std::size_t kCount = std::max({kParts<Operands>...});
  if constexpr (kCount == 0) {
    return operation(operands...);
  } else {
    return on_parts(std::make_index_sequence<kCount>{}, operation, operands...);
  }
}

#define RANDCORE_INTERLEAVE(op)                                             \
  template <class A, class B>                                               \
    requires(kParts<A> + kParts<B> > 0)                                     \
  XSIMD_INLINE auto operator op(const A& a, const B& b) {                   \
    return each([](const auto& x, const auto& y) { return x op y; }, a, b); \
  }
RANDCORE_INTERLEAVE(+)
RANDCORE_INTERLEAVE(-)
RANDCORE_INTERLEAVE(*)
RANDCORE_INTERLEAVE(/)
RANDCORE_INTERLEAVE(&)
RANDCORE_INTERLEAVE(|)
RANDCORE_INTERLEAVE(^)
RANDCORE_INTERLEAVE(<<)
RANDCORE_INTERLEAVE(>>)
#undef RANDCORE_INTERLEAVE

}  // namespace RANDCORE_TARGET
}  // namespace randcore::simd
