#include "sampling/metropolis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "sampling/variates.hpp"

namespace randcore::sampling {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A round is one move and the jumps that follow it. Its arrays are indexed by (step, chain).
class Run {
 public:
  Run(random::Engine& engine, Target& target, Proposal& move, const Jumps& jumps,
      const Chains& chains, const Record& record)
      : engine_(engine),
        target_(target),
        move_(move),
        jumps_(jumps),
        chains_(chains),
        record_(record),
        dimension_(target.dimension()),
        count_(chains.log_densities.size()),
        draws_(record.points.size() / chains.points.size()),
        log_ratios_(count_),
        current_log_jump_(count_) {
    weigh_jumps(chains.points, current_log_jump_);
  }

  Tally finish() {
    const std::uint64_t total = std::uint64_t{draws_} * record_.thin;
    double jumps_due = 0;
    for (std::uint64_t done = 0; done < total;) {
      jumps_due += jumps_.per_move;
      const auto steps = std::min(1 + static_cast<std::uint64_t>(jumps_due), total - done);
      jumps_due -= static_cast<double>(steps - 1);
      propose(steps);
      evaluate(steps);
      for (std::size_t chain = 0; chain < count_; ++chain) decide(chain, done, steps);
      tally_.moves += count_;
      tally_.jumps += count_ * (steps - 1);
      done += steps;
      jobs::checkpoint(steps);
    }
    return tally_;
  }

 private:
  // ln q at each point, or -inf where no jump starts or ends.
  void weigh_jumps(std::span<const double> points, std::span<double> values) const {
    if (jumps_.proposal == nullptr) return;
    jumps_.proposal->log_density(points, values);
    const double log_floor = jumps_.log_floor;
    for (double& value : values) value = value >= log_floor ? value : -kInfinity;
  }

  void propose(std::size_t steps) {
    proposed_.resize(steps * count_ * dimension_);
    log_jump_.resize(steps * count_);
    const std::span all(proposed_);
    move_.propose(engine_, chains_.points, all.first(count_ * dimension_), log_ratios_);
    if (steps > 1) jumps_.proposal->sample(engine_, all.subspan(count_ * dimension_));
    weigh_jumps(proposed_, log_jump_);
    for (std::size_t i = count_; i < log_jump_.size(); ++i) {
      if (log_jump_[i] == -kInfinity) proposed_[i * dimension_] = kInfinity;  // never evaluated
    }
  }

  void evaluate(std::size_t steps) {
    log_densities_.resize(steps * count_);
    if (target_.evaluate(proposed_, log_densities_)) excuse_failures();
    minus_log_uniforms_.resize(steps * count_);
    draw_exponentials(engine_, minus_log_uniforms_);
  }

  void excuse_failures() {
    for (std::size_t i = 0; i < log_densities_.size(); ++i) {
      if (!std::isnan(log_densities_[i])) continue;
      const std::size_t chain = i % count_;
      target_.excuse(chains_.points.subspan(chain * dimension_, dimension_),
                     chains_.log_densities[chain], {&proposed_[i * dimension_], dimension_});
    }
  }

  // Takes one chain through the round. Whether a step is accepted is as hard to predict as a coin,
  // so the state is chosen by indexing, without a branch.
  void decide(std::size_t chain, std::uint64_t done, std::size_t steps) {
    double* const start = &chains_.points[chain * dimension_];
    State state{start, chains_.log_densities[chain], current_log_jump_[chain]};
    std::size_t draw = chain * draws_ + done / record_.thin;
    std::size_t until_draw = record_.thin - done % record_.thin;
    for (std::size_t step = 0; step < steps; ++step) {
      const std::size_t i = step * count_ + chain;
      const State options[] = {state,
                               {&proposed_[i * dimension_], log_densities_[i], log_jump_[i]}};
      const double hastings = step == 0 ? log_ratios_[chain] : state.log_jump - log_jump_[i];
      const auto accepted = static_cast<std::size_t>(
          -minus_log_uniforms_[i] < log_densities_[i] - state.log_density + hastings);
      state = options[accepted];
      (step == 0 ? tally_.accepted_moves : tally_.accepted_jumps) += accepted;
      if (--until_draw > 0) continue;
      keep(state, draw++);
      until_draw = record_.thin;
    }
    if (state.point != start) std::copy_n(state.point, dimension_, start);
    chains_.log_densities[chain] = state.log_density;
    current_log_jump_[chain] = state.log_jump;
  }

  struct State {
    const double* point;
    double log_density;
    double log_jump;
  };

  void keep(const State& state, std::size_t draw) const {
    std::copy_n(state.point, dimension_, &record_.points[draw * dimension_]);
    if (!record_.log_densities.empty()) record_.log_densities[draw] = state.log_density;
  }

  random::Engine& engine_;
  Target& target_;
  Proposal& move_;
  const Jumps& jumps_;
  Chains chains_;
  Record record_;
  std::size_t dimension_;
  std::size_t count_;
  std::size_t draws_;
  Tally tally_;
  std::vector<double> log_ratios_;
  std::vector<double> current_log_jump_;
  std::vector<double> proposed_;
  std::vector<double> log_densities_;
  std::vector<double> log_jump_;
  std::vector<double> minus_log_uniforms_;
};

}  // namespace

Tally metropolis(random::Engine& engine, Target& target, Proposal& move, const Jumps& jumps,
                 const Chains& chains, const Record& record) {
  return Run(engine, target, move, jumps, chains, record).finish();
}

}  // namespace randcore::sampling
