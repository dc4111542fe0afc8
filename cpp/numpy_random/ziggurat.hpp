// Marsaglia and Tsang's (2000) ziggurats for the normal and the exponential, as NumPy's Generator
// has them: 256 layers, and one 64-bit word for the 98% of values that lie inside a layer's core.
#pragma once

#include <array>
#include <cstdint>

#include "numpy_random/stream.hpp"

namespace randcore::numpy_random {

using Words = Reader<std::uint64_t>;

struct Layer {
  std::int64_t core;  // a point below this is under the curve at any height
  double step;        // from a point to its value
  double height;      // the density at the layer's outer edge
};
using Ziggurat = std::array<Layer, 256>;

extern const Ziggurat kNormalLayers;
extern const Ziggurat kExponentialLayers;

// From the lowest bit up, a word holds the layer, the sign and the point.
struct NormalPoint {
  explicit NormalPoint(std::uint64_t word)
      : layer(&kNormalLayers[word & 0xff]), point(static_cast<std::int64_t>(word << 3 >> 12)) {
    static constexpr double kSigns[] = {1, -1};
    value = static_cast<double>(point) * layer->step * kSigns[word >> 8 & 1];
  }

  const Layer* layer;
  std::int64_t point;
  double value;
};

void ziggurat_normals(Stream& stream, std::span<double> out);
void ziggurat_exponentials(Stream& stream, std::span<double> out);

// One normal, for a method that mixes them with other draws.
double ziggurat_normal(Words& words);

}  // namespace randcore::numpy_random
