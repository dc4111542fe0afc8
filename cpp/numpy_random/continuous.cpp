#include "numpy_random/continuous.hpp"

#include <cmath>

#include "numpy_random/ziggurat.hpp"

namespace randcore::numpy_random {
namespace {

// Values are made and transformed this many at a time, within the L1 cache.
constexpr std::size_t kPart = 2048;

// Fills `out` with offset + factor x, where standard(part) draws the x.
template <class Standard>
void shifted(Stream& stream, Parameter& offset, Parameter& factor, std::span<double> out,
             const Standard& standard) {
  random::in_parts(out, kPart, [&](std::span<double> part) {
    standard(part);
    simd::dispatch<Affine>(
        [&](auto affine) { affine.apply(stream.dialect.fused, offset, factor, part); });
  });
}

// Draws points in the square, and turns each that lies in the unit circle into two normals.
// Returns how many places of `out` it filled. A normal that is left over becomes the spare.
std::size_t polar_attempts(Stream& stream, std::span<double> out) {
  constexpr std::size_t kPairs = kBatch / 2;
  alignas(64) double points[2 * kPairs];
  alignas(64) double squares[kPairs];
  const std::size_t attempts = std::min(kPairs, (out.size() + 1) / 2);
  stream.take(std::span(points, 2 * attempts));
  std::size_t kept = 0;
  for (std::size_t i = 0; i < attempts; ++i) {
    const double x = 2 * points[2 * i] - 1;
    const double y = 2 * points[2 * i + 1] - 1;
    const double square = stream.multiply_add(x, x, y * y);
    points[2 * kept] = y;
    points[2 * kept + 1] = x;
    squares[kept] = square;
    // Above 0 and below 1, in one comparison that needs no branch.
    kept += std::bit_cast<std::uint64_t>(square) - 1 < std::bit_cast<std::uint64_t>(1.0) - 1;
  }
  points_to_normals({squares, kept}, points);
  if (2 * kept > out.size()) stream.engine().spare_normal = points[out.size()];
  const std::size_t made = std::min(2 * kept, out.size());
  std::copy_n(points, made, out.data());
  return made;
}

void polar_normals(Stream& stream, std::span<double> out) {
  if (auto& spare = stream.engine().spare_normal; spare && !out.empty()) {
    out.front() = *spare;
    spare.reset();
    out = out.subspan(1);
  }
  while (!out.empty()) out = out.subspan(polar_attempts(stream, out));
}

void standard_exponential(Stream& stream, std::span<double> out) {
  if (stream.dialect.legacy) {
    stream.take(out);
    for (double& x : out) x = -std::log(1 - x);
  } else {
    ziggurat_exponentials(stream, out);
  }
}

}  // namespace

void points_to_normals(std::span<const double> squares, double* points) {
  alignas(64) double logs[kBatch / 2];
  std::ranges::transform(squares, logs, [](double square) { return std::log(square); });
  for (std::size_t i = 0; i < squares.size(); ++i) {
    const double factor = std::sqrt(-2 * logs[i] / squares[i]);
    points[2 * i] *= factor;
    points[2 * i + 1] *= factor;
  }
}

void uniform(Stream& stream, Parameter& low, Parameter& width, std::span<double> out) {
  shifted(stream, low, width, out, [&](std::span<double> part) { stream.take(part); });
}

void standard_normal(Stream& stream, std::span<double> out) {
  stream.dialect.legacy ? polar_normals(stream, out) : ziggurat_normals(stream, out);
}

void normal(Stream& stream, Parameter& mean, Parameter& scale, std::span<double> out) {
  shifted(stream, mean, scale, out, [&](std::span<double> part) { standard_normal(stream, part); });
}

void lognormal(Stream& stream, Parameter& mean, Parameter& scale, std::span<double> out) {
  random::in_parts(out, kPart, [&](std::span<double> part) {
    normal(stream, mean, scale, part);
    for (double& x : part) x = std::exp(x);
  });
}

void exponential(Stream& stream, Parameter& scale, std::span<double> out) {
  Parameter nothing(-0.0);  // Adding it changes no number, not even a zero's sign.
  shifted(stream, nothing, scale, out,
          [&](std::span<double> part) { standard_exponential(stream, part); });
}

}  // namespace randcore::numpy_random
