#include "r_random/stream.hpp"

namespace randcore::r_random {

void Stream::refill() {
  size_ = std::clamp<std::size_t>(expected_, 1, random::kBatch);
  if (size_ == 1) {
    uniforms_[0] = engine_.uniform();
  } else {
    engine_.uniforms({uniforms_, size_});
  }
  next_ = 0;
  have_normals_ = false;
}

void Stream::prepare_normals() {
  simd::dispatch<Normals>(
      [&](auto normals) { normals.at_every_pair({uniforms_, size_}, normals_); });
  have_normals_ = true;
}

double Stream::normal_across_batches() {
  const double first = uniform();
  const double level = level_from(first, uniform());
  return in_tail(level) ? tail_quantile(level, log_tail(level)) : central_quantile(level);
}

}  // namespace randcore::r_random
