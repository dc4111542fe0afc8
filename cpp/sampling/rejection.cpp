#include "sampling/rejection.hpp"

#include <cstddef>

#include "sampling/variates.hpp"

namespace randcore::sampling {

std::vector<std::int64_t> accept(random::Engine& engine, std::span<const double> log_ratios,
                                 double log_bound) {
  std::vector<double> minus_log_uniforms(log_ratios.size());
  draw_exponentials(engine, minus_log_uniforms);
  std::vector<std::int64_t> accepted(log_ratios.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < log_ratios.size(); ++i) {
    accepted[count] = static_cast<std::int64_t>(i);
    count += static_cast<std::size_t>(-minus_log_uniforms[i] < log_ratios[i] - log_bound);
  }
  accepted.resize(count);
  return accepted;
}

}  // namespace randcore::sampling
