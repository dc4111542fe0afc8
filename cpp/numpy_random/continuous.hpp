// NumPy's uniform, normal, exponential and gamma families. Parameters are finite.
//
// Generator builds them on ziggurats. RandomState has Marsaglia's polar method for the normal, and
// inversion for the exponential.
#pragma once

#include <span>

#include "numpy_random/stream.hpp"
#include "random/parameter.hpp"

namespace randcore::numpy_random {

using random::Parameter;

void uniform(Stream& stream, Parameter& low, Parameter& width, std::span<double> out);
void standard_normal(Stream& stream, std::span<double> out);
void normal(Stream& stream, Parameter& mean, Parameter& scale, std::span<double> out);
void lognormal(Stream& stream, Parameter& mean, Parameter& scale, std::span<double> out);
void exponential(Stream& stream, Parameter& scale, std::span<double> out);

// Marsaglia and Tsang's (2000) method, for shapes above 1.
void gamma(Stream& stream, Parameter& shape, Parameter& scale, std::span<double> out);
void beta(Stream& stream, Parameter& a, Parameter& b, std::span<double> out);

// The polar method's last step: turns each point in the unit circle, whose squared distance from
// the centre is given, into two normals.
void points_to_normals(std::span<const double> squares, double* points);

template <simd::Target>
struct Affine {
  // Replaces each value x with offset + factor x.
  static void apply(bool fused, Parameter& offset, Parameter& factor, std::span<double> values);
};

}  // namespace randcore::numpy_random
