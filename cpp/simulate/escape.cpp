#include "simulate/escape.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/checkpoint.hpp"

namespace randcore::simulate {
namespace {

// Where a straight flight of `length` ends, after any bounces off the wall.
Point fly(Point place, Point direction, double length) {
  // A flight along the wall would bounce for ever, so no chord counts as shorter than this.
  constexpr double kShortestChord = 1e-4;
  for (;;) {
    const Point end = place + length * direction;
    if (dot(end, end) <= 1) return end;
    const double outward = dot(place, direction);
    const double cosine = std::sqrt(std::max(0.0, outward * outward + 1 - dot(place, place)));
    if (2 * cosine < kShortestChord) return ((1 - 1e-12) / std::sqrt(dot(end, end))) * end;
    const double to_wall = cosine - outward;
    place = place + to_wall * direction;
    if (to_wall >= length) return (1 - 1e-12) * place;
    direction = direction + (-2 * cosine) * place;
    length -= to_wall;
  }
}

// To first order in the wall's curvature, bounces spread a molecule along the wall too fast, and
// across it too slowly: each variance by length / 4 for a step from the wall itself, falling about
// as the fifth power of the step's overlap. This undoes that, and returns a vector near length 1.
Point corrected(Point direction, Point place, double radius, double length) {
  const double overlap = 1 - (1 - radius) / length;
  const double squeeze = length / 8 * overlap * (overlap * overlap) * (overlap * overlap);
  return (1 - squeeze) * direction +
         (2 * squeeze * dot(direction, place) / (radius * radius)) * place;
}

class Walker {
 public:
  Walker(random::Engine& engine, const Pores& pores, ExitTimes exit_times, double contact)
      : engine_(engine), pores_(pores), exit_times_(exit_times), contact_(contact) {}

  // Takes one step, unless the molecule has escaped.
  bool step(Visit& molecule, double longest = 1) {
    const double radius = std::sqrt(dot(molecule.place, molecule.place));
    const double clear = pores_.distance(molecule.place, radius);
    if (clear < contact_) return false;
    if (next_ == Steps::kCount) refill();
    const double length = std::min(longest, std::max(1 - radius, clear));
    const Point direction{steps_.x[next_], steps_.y[next_], steps_.z[next_]};
    if (length <= 1 - radius) {
      molecule.place = molecule.place + length * direction;
    } else {
      const Point flight = corrected(direction, molecule.place, radius, length);
      const double norm = std::sqrt(dot(flight, flight));
      molecule.place = fly(molecule.place, (1 / norm) * flight, length * norm);
    }
    molecule.time += length * length * steps_.time[next_++];
    return true;
  }

 private:
  void refill() {
    simd::dispatch<UnitSteps>([&](auto unit) { unit.draw(engine_, exit_times_, steps_); });
    next_ = 0;
    if (++refills_ % 64 == 0) jobs::checkpoint();
  }

  Steps steps_{};
  random::Engine& engine_;
  const Pores& pores_;
  ExitTimes exit_times_;
  double contact_;
  std::size_t next_ = Steps::kCount;
  std::size_t refills_ = 0;
};

}  // namespace

void escape(random::Engine& engine, const Pores& pores, ExitTimes exit_times, double contact,
            std::span<Visit> molecules) {
  // A step waits on the square roots of the one before, so a few molecules take turns.
  constexpr std::size_t kTogether = 4;
  Walker walker(engine, pores, exit_times, contact);
  std::size_t walking[kTogether];
  std::size_t active = std::min(kTogether, molecules.size());
  std::size_t started = 0;
  for (; started < active; ++started) walking[started] = started;
  while (active > 0) {
    for (std::size_t turn = 0; turn < active; ++turn) {
      if (walker.step(molecules[walking[turn]])) continue;
      walking[turn] = started < molecules.size() ? started++ : walking[--active];
    }
  }
}

std::vector<Visit> trace(random::Engine& engine, const Pores& pores, ExitTimes exit_times,
                         double contact, Point start, double longest, std::size_t most) {
  Walker walker(engine, pores, exit_times, contact);
  Visit molecule{start, 0};
  std::vector<Visit> path;
  for (std::size_t step = 0, stride = 1;; ++step) {
    const Visit before = molecule;
    if (!walker.step(molecule, longest)) break;
    if (step % stride != 0) continue;
    path.push_back(before);
    if (path.size() < most) continue;
    for (std::size_t i = 0; i < most; i += 2) path[i / 2] = path[i];
    path.resize((most + 1) / 2);
    stride *= 2;
  }
  path.push_back(molecule);
  return path;
}

}  // namespace randcore::simulate
