// The vector types of the target that is being compiled. Only *.simd.cpp files see this header.
//
// Whatever such a file defines besides its kernel goes in an unnamed namespace, and a header's
// functions in `inline namespace RANDCORE_TARGET`, so that no two targets share a symbol. Vector
// constants stay inside functions: a global one would be initialised on CPUs that lack the target.
#pragma once

#include <xsimd/xsimd.hpp>

#include "simd/dispatch.hpp"

namespace randcore::simd {

#if defined(RANDCORE_TARGET_AVX512)
#define RANDCORE_TARGET avx512
using Arch = xsimd::avx512bw;
constexpr Target kTarget = Target::kAvx512;
#elif defined(RANDCORE_TARGET_AVX2)
#define RANDCORE_TARGET avx2
using Arch = xsimd::fma3<xsimd::avx2>;
constexpr Target kTarget = Target::kAvx2;
#else
#define RANDCORE_TARGET baseline
using Arch = xsimd::default_arch;
constexpr Target kTarget = Target::kBaseline;
#endif

template <class T>
using Batch = xsimd::batch<T, Arch>;

}  // namespace randcore::simd
