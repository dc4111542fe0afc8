#include "r_random/derived.hpp"

#include <array>
#include <cstdint>
#include <numeric>

namespace randcore::r_random {
namespace {

// Fills `out` with uniforms, and hands each batch of them to `transform`.
template <class Transform>
void from_uniforms(Stream& stream, std::span<double> out, const Transform& transform) {
  random::in_parts(out, random::kBatch, [&](std::span<double> part) {
    std::size_t left = part.size();
    for (double& value : part) {
      stream.expect(left--);
      value = stream.uniform();
    }
    transform(part);
  });
}

}  // namespace

// The system's tangent branches on its argument, and is quicker when those come nearly in order.
bool Cauchy::fill(Stream& stream, std::span<double> out) const {
  if (scale_ == 0 || out.size() < random::kBatch) return false;
  from_uniforms(stream, out, [&](std::span<double> values) {
    constexpr int kBins = 64;
    std::array<std::uint16_t, kBins + 1> starts{};
    std::array<std::uint16_t, random::kBatch> order;
    for (const double u : values) ++starts[static_cast<int>(u * kBins) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t i = 0; i < values.size(); ++i) {
      order[starts[static_cast<int>(values[i] * kBins)]++] = static_cast<std::uint16_t>(i);
    }
    for (const std::uint16_t i : std::span(order).first(values.size())) {
      values[i] = location_ + scale_ * std::tan(std::numbers::pi * values[i]);
    }
  });
  return true;
}

// In two passes, the calls of each function overlap.
bool Weibull::fill(Stream& stream, std::span<double> out) const {
  if (scale_ == 0) return false;
  from_uniforms(stream, out, [&](std::span<double> values) {
    for (double& value : values) value = -std::log(value);
    for (double& value : values) value = scale_ * std::pow(value, power_);
  });
  return true;
}

}  // namespace randcore::r_random
