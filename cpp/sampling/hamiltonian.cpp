#include "sampling/hamiltonian.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "sampling/variates.hpp"

namespace randcore::sampling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kEnergyTolerance = 6;
constexpr unsigned kMostHalvings = 6;

// A point of phase space. The momentum and the force are in the metric's coordinates.
struct Phase {
  explicit Phase(std::size_t dimension)
      : point(dimension), momentum(dimension), force(dimension), gradient(dimension) {}

  [[nodiscard]] double energy() const { return kinetic - log_density; }

  std::vector<double> point;
  std::vector<double> momentum;
  std::vector<double> force;
  std::vector<double> gradient;
  double log_density = 0;
  double kinetic = 0;
};

struct Chain {
  explicit Chain(std::size_t dimension) : start(dimension), now(dimension), proposal(dimension) {}

  Phase start;
  Phase now;
  Phase proposal;  // while the way back from it is tried
  std::size_t index = 0;
  std::uint64_t done = 0;

  std::size_t length = 0;  // in steps of full size
  double log_uniform = 0;
  unsigned proposal_halvings = 0;  // 0 unless on the way back

  unsigned halvings = 0;
  std::size_t taken = 0;
  double step_size = 0;
  double lowest_energy = 0;
  double highest_energy = 0;
};

class Run {
 public:
  Run(random::Engine& engine, Target& target, const Leapfrog& leapfrog, const Chains& chains,
      const Record& record, const Displacements& displacements)
      : engine_(engine),
        target_(target),
        leapfrog_(leapfrog),
        state_(chains),
        record_(record),
        displacements_(displacements),
        dimension_(target.dimension()),
        draws_(record.points.size() / chains.points.size()),
        chains_(chains.log_densities.size(), Chain(dimension_)),
        points_(chains.points.size()),
        gradients_(points_.size()),
        values_(chains_.size()),
        scratch_(dimension_) {}

  PathTally finish() {
    begin();
    const std::size_t count = chains_.size();
    while (!chains_.empty()) {
      const std::uint64_t reported = steps_ / count;
      leap();
      std::erase_if(chains_, [&](const Chain& each) { return each.done == draws_ * record_.thin; });
      jobs::checkpoint(steps_ / count - reported);
    }
    return tally_;
  }

 private:
  std::span<double> row(std::span<double> rows, std::size_t index) const {
    return rows.subspan(index * dimension_, dimension_);
  }

  void begin() {
    target_.evaluate(state_.points, values_, gradients_);
    for (std::size_t i = 0; i < chains_.size(); ++i) {
      Phase& start = chains_[i].start;
      chains_[i].index = i;
      std::ranges::copy(row(state_.points, i), start.point.begin());
      kick(start, i, 0);
      // With nowhere for the density to fall on the way, this throws.
      if (std::isnan(start.energy())) target_.excuse(start.point, -kInfinity, start.point);
      draw_path(chains_[i]);
    }
  }

  // Takes every chain one leapfrog step.
  void leap() {
    const std::size_t count = chains_.size();
    for (std::size_t i = 0; i < count; ++i) {
      Phase& now = chains_[i].now;
      with_kernels([&](auto kernels) {
        kernels.drift(leapfrog_.metric, chains_[i].step_size, now.force, now.momentum, now.point,
                      scratch_);
      });
      std::ranges::copy(now.point, &points_[i * dimension_]);
    }
    target_.evaluate(points_, {values_.data(), count}, gradients_);
    for (std::size_t i = 0; i < count; ++i) {
      Chain& chain = chains_[i];
      const bool inside = values_[i] > -kInfinity;
      if (inside) kick(chain.now, i, chain.step_size);
      const bool failed = std::isnan(inside ? chain.now.kinetic : values_[i]);
      if (failed && !leapfrog_.approaching) {
        target_.excuse(chain.start.point, chain.start.log_density, chain.now.point);
      }
      if (!inside) {
        leave_support(chain);
      } else if (failed) {
        end_step(chain, nullptr);
      } else {
        follow(chain);
      }
    }
  }

  // Ends a leapfrog step, with row `index` of the latest evaluation.
  void kick(Phase& phase, std::size_t index, double step_size) {
    phase.log_density = values_[index];
    if (!record_.gradients.empty())
      std::ranges::copy(row(gradients_, index), phase.gradient.begin());
    phase.kinetic = with_kernels([&](auto kernels) {
      return kernels.kick(leapfrog_.metric, step_size, row(gradients_, index), phase.force,
                          phase.momentum);
    });
  }

  static double kinetic_energy(const Phase& phase) {
    return with_kernels([&](auto kernels) { return kernels.dot(phase.momentum, phase.momentum); }) /
           2;
  }

  void draw_path(Chain& chain) {
    draw_normals(engine_, chain.start.momentum);
    chain.start.kinetic = kinetic_energy(chain.start);
    const auto choices = static_cast<double>(leapfrog_.most_steps - leapfrog_.fewest_steps + 1);
    chain.length = leapfrog_.fewest_steps + static_cast<std::size_t>(engine_.uniform() * choices);
    chain.log_uniform = std::log(random::above_zero(engine_.uniform()));
    chain.proposal_halvings = 0;
    set_out(chain, 0);
  }

  // Starts the way out, or with a negative step the way back.
  void set_out(Chain& chain, unsigned halvings) const {
    const bool back = chain.proposal_halvings > 0;
    chain.now = back ? chain.proposal : chain.start;
    chain.halvings = halvings;
    chain.taken = 0;
    chain.step_size = (back ? -leapfrog_.step_size : leapfrog_.step_size) / (1U << halvings);
    chain.lowest_energy = chain.highest_energy = chain.now.energy();
  }

  static bool is_first_try(const Chain& chain) {
    return chain.halvings == 0 && chain.proposal_halvings == 0;
  }

  // A path that climbs further than one within the mass could may gain that much energy.
  [[nodiscard]] double allowance(const Chain& chain) const {
    if (!leapfrog_.approaching) return 0;
    return std::max(chain.now.log_density - chain.start.log_density - chain.start.kinetic, 0.0);
  }

  // Takes in the energy after the latest leapfrog step.
  bool stays_stable(Chain& chain) const {
    const double energy = chain.now.energy();
    if (leapfrog_.approaching)
      return energy - chain.start.energy() <= kEnergyTolerance + allowance(chain);
    chain.lowest_energy = std::min(chain.lowest_energy, energy);
    chain.highest_energy = std::max(chain.highest_energy, energy);
    return chain.highest_energy - chain.lowest_energy <= kEnergyTolerance;
  }

  void follow(Chain& chain) {
    if (!stays_stable(chain)) return retry(chain);
    ++chain.taken;
    if (is_first_try(chain) && !displacements_.counts.empty()) measure(chain);
    if (chain.taken == chain.length << chain.halvings) arrive(chain);
  }

  // At an ordinary speed the path has met the edge of the support, which no shorter step would
  // miss.
  void leave_support(Chain& chain) {
    const double ordinary = static_cast<double>(dimension_) + 4 * kEnergyTolerance;
    if (kinetic_energy(chain.now) < ordinary) return end_step(chain, nullptr);
    retry(chain);
  }

  void retry(Chain& chain) {
    tally_.first_tries += static_cast<std::uint64_t>(is_first_try(chain));
    if (chain.halvings + 1 == chain.proposal_halvings) return end_step(chain, &chain.proposal);
    if (chain.halvings < kMostHalvings) return set_out(chain, chain.halvings + 1);
    ++tally_.divergences;
    end_step(chain, nullptr);
  }

  void arrive(Chain& chain) {
    if (chain.proposal_halvings > 0) return end_step(chain, nullptr);
    const double log_chance = chain.start.energy() - chain.now.energy() + allowance(chain);
    if (chain.halvings == 0) {
      ++tally_.first_tries;
      tally_.first_chances += std::exp(std::min(log_chance, 0.0));
    }
    if (chain.log_uniform >= log_chance) return end_step(chain, nullptr);
    if (chain.halvings == 0 || leapfrog_.approaching) return end_step(chain, &chain.now);
    std::swap(chain.proposal, chain.now);
    chain.proposal_halvings = chain.halvings;
    set_out(chain, 0);
  }

  void measure(const Chain& chain) const {
    if (chain.taken % displacements_.stride != 0) return;
    const std::size_t k = chain.taken / displacements_.stride - 1;
    const std::span squares = row(displacements_.squares, k);
    for (std::size_t j = 0; j < dimension_; ++j) {
      const double change = chain.now.point[j] - chain.start.point[j];
      squares[j] += change * change;
    }
    ++displacements_.counts[k];
  }

  void end_step(Chain& chain, Phase* accepted) {
    if (accepted != nullptr) {
      std::swap(chain.start, *accepted);
      ++tally_.accepted;
    }
    ++steps_;
    const Phase& at = chain.start;
    if (++chain.done % record_.thin == 0) {
      const std::size_t draw = chain.index * draws_ + chain.done / record_.thin - 1;
      std::ranges::copy(at.point, row(record_.points, draw).begin());
      if (!record_.log_densities.empty()) record_.log_densities[draw] = at.log_density;
      if (!record_.gradients.empty())
        std::ranges::copy(at.gradient, row(record_.gradients, draw).begin());
    }
    if (chain.done < draws_ * record_.thin) return draw_path(chain);
    std::ranges::copy(at.point, row(state_.points, chain.index).begin());
    state_.log_densities[chain.index] = at.log_density;
  }

  random::Engine& engine_;
  Target& target_;
  const Leapfrog& leapfrog_;
  Chains state_;
  Record record_;
  Displacements displacements_;
  std::size_t dimension_;
  std::size_t draws_;
  std::uint64_t steps_ = 0;
  PathTally tally_;
  std::vector<Chain> chains_;  // those that have steps left
  std::vector<double> points_;
  std::vector<double> gradients_;
  std::vector<double> values_;
  std::vector<double> scratch_;
};

}  // namespace

PathTally hamiltonian(random::Engine& engine, Target& target, const Leapfrog& leapfrog,
                      const Chains& chains, const Record& record,
                      const Displacements& displacements) {
  return Run(engine, target, leapfrog, chains, record, displacements).finish();
}

}  // namespace randcore::sampling
