// Brownian motion with D = 1 in the unit ball, until it meets a pore: Muller's (1956) walk on
// spheres, with a reflecting wall.
//
// From the centre of a ball of radius r, the motion first leaves at a uniform point, after r^2
// times the unit ball's exit time. So a step jumps to the surface of the largest ball that holds no
// pore. That is exact while the ball is inside the wall. Near the wall the ball may cross it, up to
// a radius of Pores::reach(), and the jump bounces like a billiard ball. Bouncing is exact for a
// flat wall, and keeps a uniform density uniform at a curved one, which leaves only a small error.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "random/engine.hpp"
#include "simd/dispatch.hpp"
#include "simulate/pores.hpp"

namespace randcore::simulate {

// The unit ball's exit time at equally spaced log odds of its distribution, from -kLogOdds up to
// kLogOdds. On that scale it is smooth, and straight in the long tail.
using ExitTimes = std::span<const double>;
constexpr double kLogOdds = 38;

struct Visit {
  Point place;
  double time;
};

// Moves each molecule on to the pore that it first comes within `contact` of.
void escape(random::Engine& engine, const Pores& pores, ExitTimes exit_times, double contact,
            std::span<Visit> molecules);

// One molecule's path, in steps no longer than `longest`. A path of more than `most` visits keeps
// every second one, or every fourth, and so on; and always its two ends.
std::vector<Visit> trace(random::Engine& engine, const Pores& pores, ExitTimes exit_times,
                         double contact, Point start, double longest, std::size_t most);

// Steps for the unit ball, drawn ahead.
struct Steps {
  static constexpr std::size_t kCount = 256;
  alignas(64) std::array<double, kCount> x, y, z, time;
};

template <simd::Target>
struct UnitSteps {
  static void draw(random::Engine& engine, ExitTimes exit_times, Steps& steps);
};

}  // namespace randcore::simulate
