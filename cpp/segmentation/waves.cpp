#include "segmentation/waves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace randcore::segmentation {
namespace {

// Whittle's likelihood takes the differences at successive lengths as independent. Where the
// variance rises steeply they are not, and each is likelier by about this times the squared log of
// the rise.
constexpr double kLeakage = 0.12;

// Waves that set in at a length with fewer pairs of windows could not be told from one step.
// A trend rises more steeply, and needs half as many, but then pays half as much again.
constexpr double kPairsAtOnset = 12;

// The kinds of waves are memories of 1/2, 1, 2, ... onsets, an endless one, and a trend. Onsets
// rise by half-octaves from 1/4.
constexpr std::size_t kKinds = 16;
constexpr int kMostScales = 64;
constexpr int kFirstOnset = -4;

// The model for each kind of waves, at one ratio of length to onset.
struct Shape {
  std::array<double, kKinds> reciprocal;
  std::array<double, kKinds> logarithm;
};

std::vector<Shape> tabulate() {
  std::vector<Shape> shapes(4 * kMostScales - kFirstOnset);
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const double square = std::exp2(static_cast<double>(index) - 2 * kMostScales);
    for (std::size_t kind = 0; kind < kKinds; ++kind) {
      double waves = square / (1 + std::ldexp(square, 2 - 2 * static_cast<int>(kind)));
      if (kind == kKinds - 2) waves = square;
      if (kind == kKinds - 1) waves = square * std::sqrt(square);
      shapes[index].reciprocal[kind] = 1 / (1 + waves);
      shapes[index].logarithm[kind] = std::log1p(waves);
    }
  }
  return shapes;
}

// The shape at length 1 for an onset. Those at longer lengths follow, two apart.
const Shape* shapes_from(int onset) {
  static const std::vector<Shape> table = tabulate();
  return &table[2 * kMostScales - onset];
}

}  // namespace

Waves fit_waves(std::span<const MeanSquare> scales, double price) {
  double count = 0;
  double total = 0;
  std::size_t measured = 0;
  int last_onset = 2;
  int last_trend = 2;
  for (std::size_t scale = 0; scale < scales.size(); ++scale) {
    count += scales[scale].count;
    total += scales[scale].count * scales[scale].value;
    if (scales[scale].count > 0) measured = scale + 1;
    if (scales[scale].count >= kPairsAtOnset) last_onset = 2 * static_cast<int>(scale);
    if (scales[scale].count >= kPairsAtOnset / 2) last_trend = 2 * static_cast<int>(scale);
  }
  if (total == 0) return {std::vector<double>(scales.size(), 1.0), 0};
  Waves best{std::vector<double>(scales.size(), total / count),
             -count / 2 * std::log(total / count)};

  struct {
    const Shape* shapes;
    std::size_t kind;
    double level;
  } chosen{};
  for (int onset = kFirstOnset; onset <= last_trend; ++onset) {
    const Shape* const shapes = shapes_from(onset);
    const bool late = onset > last_onset;
    std::array<double, kKinds> squares{};
    std::array<double, kKinds> logarithms{};
    for (std::size_t scale = 0; scale < measured; ++scale) {
      const auto [value, windows] = scales[scale];
      for (std::size_t kind = 0; kind < kKinds; ++kind) {
        squares[kind] += windows * value * shapes[2 * scale].reciprocal[kind];
        logarithms[kind] += windows * shapes[2 * scale].logarithm[kind];
      }
    }
    for (std::size_t kind = late ? kKinds - 1 : 0; kind < kKinds; ++kind) {
      // A memory far beyond the longest length measured is as good as endless.
      if (kind < kKinds - 2 &&
          onset + 2 * static_cast<int>(kind) > 2 * static_cast<int>(measured) + 4)
        continue;
      const double level = squares[kind] / count;
      const double score =
          -(count * std::log(level) + logarithms[kind]) / 2 - (late ? 1.5 : 1) * price;
      if (score <= best.log_likelihood) continue;
      best.log_likelihood = score;
      chosen = {shapes, kind, level};
    }
  }
  if (chosen.shapes == nullptr) return best;
  for (std::size_t scale = 0; scale < scales.size(); ++scale) {
    best.variances[scale] = chosen.level / chosen.shapes[2 * scale].reciprocal[chosen.kind];
  }

  // The rise is the measured one, which the grid does not round, as far as the model bears it out.
  for (std::size_t scale = 1; scale < measured; ++scale) {
    const double seen = scales[scale].value / (scales[scale - 1].value + 1e-300);
    const double fitted = best.variances[scale] / best.variances[scale - 1];
    const double rise = std::log(std::max(std::min(seen, fitted * fitted), 1.0));
    const double windows = scales[scale - 1].count;
    best.log_likelihood += kLeakage * windows * rise * rise;
    // A trend's differences at one length are alike too, so all but the first few tell even less.
    if (chosen.kind == kKinds - 1)
      best.log_likelihood += kLeakage * std::max(windows - 4, 0.0) * rise * rise;
  }
  return best;
}

}  // namespace randcore::segmentation
