#include "simd/dispatch.hpp"

#include <atomic>
#include <stdexcept>
#include <string>

#include <xsimd/config/xsimd_cpuid.hpp>

namespace randcore::simd {
namespace {

std::atomic<Target> active{Target::kBaseline};

}  // namespace

Target active_target() { return active.load(std::memory_order_relaxed); }

std::string_view target_name(Target target) {
  if (target == Target::kAvx512) return "avx512";
  if (target == Target::kAvx2) return "avx2";
  return XSIMD_WITH_NEON64 ? "neon" : "baseline";
}

std::vector<Target> supported_targets() {
  std::vector<Target> targets{Target::kBaseline};
#ifdef RANDCORE_X86
  // Every CPU with AVX2 and FMA also has BMI2, and every one with AVX-512 BW also has VL.
  const auto cpu = xsimd::available_architectures();
  if (cpu.fma3_avx2) targets.push_back(Target::kAvx2);
  if (cpu.fma3_avx2 && cpu.avx512cd && cpu.avx512dq && cpu.avx512bw) {
    targets.push_back(Target::kAvx512);
  }
#endif
  return targets;
}

void use_target(std::string_view name) {
  std::string choices;
  for (const Target target : supported_targets()) {
    if (name == target_name(target) || (name == "baseline" && target == Target::kBaseline)) {
      active = target;
      return;
    }
    choices += (choices.empty() ? "" : ", ") + std::string(target_name(target));
  }
  throw std::invalid_argument("RANDCORE_SIMD is '" + std::string(name) +
                              "', but this CPU supports only: " + choices);
}

}  // namespace randcore::simd
