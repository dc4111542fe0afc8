// A user's function of several numbers, as the optimisers see it.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace randcore::optimize {

using Vector = std::vector<double>;
using Vectors = std::vector<Vector>;

// Points come in batches, since a vectorised function costs about the same for one as for many.
class Objective {
 public:
  virtual ~Objective() = default;

  // One value for each point: -infinity where the function is undefined, and never NaN.
  virtual Vector values(const Vectors& points) = 0;

  [[nodiscard]] virtual bool has_gradient() const = 0;
  virtual Vectors gradients(const Vectors& points) = 0;

  double value(const Vector& point) { return values({point})[0]; }
};

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// a += factor * b
inline void add_to(Vector& a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
}

inline Vector moved(Vector point, double factor, const Vector& direction) {
  add_to(point, factor, direction);
  return point;
}

inline void scale(Vector& a, double factor) {
  for (double& entry : a) entry *= factor;
}

}  // namespace randcore::optimize
