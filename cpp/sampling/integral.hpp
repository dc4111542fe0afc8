// The distribution function of a density that is known only by its values.
//
// Adaptive Clenshaw-Curtis quadrature: on each panel the density is a Chebyshev series of degree
// 16, whose integral is another. A panel is split until its last coefficients are negligible and it
// reproduces the surveyed values inside it. Next to an anchor, where doubles run out before a pole
// is resolved, the density is continued as a power of the distance. All the panels of a round of
// splitting share one call of the density; afterwards, a value takes O(log panels) time.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "model/function.hpp"

namespace randcore::sampling {

// What is known of the density beforehand. `points` rise, and span all the mass.
struct Survey {
  std::span<const double> points;
  std::span<const double> values;
  std::span<const double> anchors;  // where a pole may lie; those in range are among `points`
  double mass;                      // a rough lower bound on the integral
};

class Integral final : public model::Function {
 public:
  static constexpr std::size_t kNodes = 17;

  struct Panel {
    enum class Kind { kSeries, kPoleAtLow, kPoleAtHigh };

    double low;
    double high;
    Kind kind = Kind::kSeries;
    double mass = 0;
    double error = 0;
    double power = 1;                         // at a pole, the mass within a distance grows so
    std::array<double, kNodes + 1> series{};  // the integral from `low`
    double before = 0;                        // the mass of all earlier panels

    [[nodiscard]] double mass_below(double x) const;
  };

  // Throws std::domain_error if the density cannot be integrated.
  Integral(model::Function& density, const Survey& survey);

  // The share of the mass below each point.
  void evaluate(std::span<double> points, std::span<double> values,
                std::span<double> gradients) override;

  [[nodiscard]] std::vector<double> edges() const;

 private:
  std::vector<Panel> panels_;
  double total_ = 0;
};

}  // namespace randcore::sampling
