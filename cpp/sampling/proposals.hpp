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

  // shares[k * count + i] becomes the log of component k's share of the density at point i.
  void log_shares(std::span<const double> points, std::span<double> shares);

 private:
  // Fills stretches_ with inflation * sqrt(degrees / chi^2).
  void draw_stretches(random::Engine& engine, std::size_t count);

  // The same, for the log of the component's weighted density.
  void log_terms(std::span<const double> points, std::span<double> terms) const;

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

// y = x + size * factor * z, for standard normal z, in O(d^2) time.
//
// With one factor the move is symmetric. With one for each component of a `guide`, the step takes
// the local shape: factor k is picked with the component's share r_k(x) of the density, and the
// Hastings term is ln r_k(y) - ln r_k(x).
class RandomWalk final : public Proposal {
 public:
  RandomWalk(std::vector<Matrix> factors, double size, StudentMixture* guide);

  void propose(random::Engine& engine, std::span<const double> current, std::span<double> proposed,
               std::span<double> log_ratios) override;

 private:
  void pick_factors(random::Engine& engine, std::span<const double> current,
                    std::span<double> log_ratios);

  std::vector<Matrix> factors_;
  double size_;
  StudentMixture* guide_;
  std::vector<double> normals_;
  std::vector<double> uniforms_;
  std::vector<double> log_shares_;
  std::vector<const Matrix*> chosen_;
};

}  // namespace randcore::sampling
