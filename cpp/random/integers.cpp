#include "random/integers.hpp"

#include <limits>
#include <stdexcept>

#include "random/modular.hpp"

namespace randcore::random {

void StuckEngineGuard::give_up() {
  throw std::domain_error(
      "the engine is stuck in a short cycle of values that cannot be used; "
      "choose an LCG with a longer period(), or MT19937");
}

std::uint64_t integer_up_to(Engine& engine, std::uint64_t largest) {
  if (largest == std::numeric_limits<std::uint64_t>::max()) return engine.long_word();
  const std::uint64_t range = largest + 1;
  // The threshold is below the range, so its division is rarely needed.
  for (StuckEngineGuard guard;; guard.failed()) {
    if (largest >> 32 == 0) {
      const std::uint64_t product = engine.word() * range;
      const auto low = static_cast<std::uint32_t>(product);
      if (low >= range || low >= (std::uint64_t{1} << 32) % range) return product >> 32;
    } else {
      const auto [high, low] = multiply(engine.long_word(), range);
      if (low >= range || low >= (0 - range) % range) return high;
    }
  }
}

}  // namespace randcore::random
