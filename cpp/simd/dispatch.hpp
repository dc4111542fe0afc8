// Chooses the instruction set at run time.
//
// A vector kernel is a class template over Target with static members, declared in a header and
// defined in a *.simd.cpp file, which the build compiles once for each target:
//
//   template <simd::Target> struct Sums { static double total(std::span<const double>); };
//   template struct Sums<simd::kTarget>;                                    // in sums.simd.cpp
//   simd::dispatch<Sums>([&](auto sums) { return sums.total(values); });    // anywhere
#pragma once

#include <string_view>
#include <vector>

#if defined(__x86_64__) || defined(_M_X64)
#define RANDCORE_X86
#endif

namespace randcore::simd {

// The baseline is what every CPU of the architecture has: SSE2 on x86-64, NEON on 64-bit Arm.
enum class Target { kBaseline, kAvx2, kAvx512 };

Target active_target();
std::string_view target_name(Target target);

// The targets that this CPU and its operating system can run, narrowest first.
std::vector<Target> supported_targets();

// Throws std::invalid_argument unless `name` is a supported target.
void use_target(std::string_view name);

// Calls `call` with the active target's version of `Kernel`.
template <template <Target> class Kernel, class Call>
decltype(auto) dispatch(const Call& call) {
#ifdef RANDCORE_X86
  const Target target = active_target();
  if (target == Target::kAvx512) return call(Kernel<Target::kAvx512>{});
  if (target == Target::kAvx2) return call(Kernel<Target::kAvx2>{});
#endif
  return call(Kernel<Target::kBaseline>{});
}

}  // namespace randcore::simd
