// Where a Metropolis-Hastings chain may go next. Points are the rows of flat arrays.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "random/engine.hpp"
#include "sampling/kernels.hpp"

namespace randcore::sampling {

// A move from the current point.
class Proposal {
 public:
  virtual ~Proposal() = default;

  // Proposes y for each row x of `current`, with the Hastings term ln q(x | y) - ln q(y | x).
  virtual void propose(random::Engine& engine, std::span<const double> current,
                       std::span<double> proposed, std::span<double> log_ratios) = 0;
};

// y = x + size * factor * z, for standard normal z. With several factors or sizes, each step picks
// its own at random, which keeps the move symmetric. A step takes O(d^2) time.
class RandomWalk final : public Proposal {
 public:
  RandomWalk(std::vector<Matrix> factors, std::vector<double> sizes);

  void propose(random::Engine& engine, std::span<const double> current, std::span<double> proposed,
               std::span<double> log_ratios) override;

 private:
  std::vector<Matrix> factors_;
  std::vector<double> sizes_;
  std::vector<double> normals_;
  std::vector<double> choices_;
  std::vector<const Matrix*> chosen_;
};

// A mixture of multivariate Student-t distributions, for jumps that ignore the current point.
// A component draws centre + inflation * factor * z / sqrt(chi^2 / degrees),
// in O(d^2 + degrees) time.
class StudentMixture {
 public:
  struct Component {
    double weight;
    double log_volume;  // ln |det factor|
    std::vector<double> centre;
    Matrix factor;
    Matrix inverse;
  };

  StudentMixture(std::vector<Component> components, unsigned degrees, double inflation);

  void sample(random::Engine& engine, std::span<double> points);
  void log_density(std::span<const double> points, std::span<double> values);

 private:
  // Fills stretches_ with inflation * sqrt(degrees / chi^2).
  void draw_stretches(random::Engine& engine, std::size_t count);

  std::vector<Component> components_;
  unsigned degrees_;
  double spread_;  // degrees * inflation^2
  std::size_t dimension_;
  double log_constant_;
  std::vector<double> normals_;
  std::vector<double> stretches_;
  std::vector<double> scratch_;
  std::vector<const Matrix*> factors_;
  std::vector<const double*> centres_;
};

}  // namespace randcore::sampling
