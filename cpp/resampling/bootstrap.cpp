#include "resampling/bootstrap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "resampling/tile.hpp"

namespace randcore::resampling {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kWidest = 5;

// A sample's sums in 32 resamples of `size` values: those of its values, then of their squares.
struct Sums {
  const double* lanes = nullptr;
  double size = 0;

  [[nodiscard]] double mean(std::size_t lane) const { return lanes[lane] * (1 / size); }
  [[nodiscard]] double variance(std::size_t lane) const {
    const double squares = lanes[kTile + lane];
    const double centred = squares - lanes[lane] * mean(lane);
    const bool constant = centred < 8 * std::numeric_limits<double>::epsilon() * squares;
    return (constant ? 0 : centred) * (1 / (size - 1));
  }
};

// Writes one row's statistic in the first `out.size()` lanes.
void evaluate(const Moments& moments, std::size_t row, const std::array<Sums, 2>& groups,
              std::span<double> out) {
  static constexpr std::array<double, 2 * kTile> kZeros{};
  const Sums x = groups[0];
  const Sums y = moments.groups.size() == 2    ? groups[1]
                 : moments.groups[0].width > 2 ? Sums{x.lanes + 2 * kTile, x.size}
                                               : Sums{kZeros.data(), 2};
  const double shift = moments.shifts[row];
  const auto for_lanes = [out](const auto& statistic) {
    for (std::size_t lane = 0; lane < out.size(); ++lane) out[lane] = statistic(lane);
  };
  switch (moments.estimate) {
    case Estimate::kMean:
      return for_lanes([=](std::size_t lane) { return x.mean(lane) - y.mean(lane) + shift; });
    case Estimate::kVariance:
      return for_lanes([=](std::size_t lane) { return x.variance(lane) - y.variance(lane); });
    case Estimate::kT:
      return for_lanes([=](std::size_t lane) {
        const double error =
            std::sqrt(x.variance(lane) * (1 / x.size) + y.variance(lane) * (1 / y.size));
        const double t = (x.mean(lane) - y.mean(lane) + shift) / error;
        return error > 0 ? t : kUndefined;
      });
    case Estimate::kCorrelation:
      return for_lanes([=](std::size_t lane) {
        const double products = x.lanes[4 * kTile + lane] - x.lanes[lane] * y.mean(lane);
        const double scale = std::sqrt(x.variance(lane)) * std::sqrt(y.variance(lane));
        const double r = std::min(1.0, std::max(-1.0, products / ((x.size - 1) * scale)));
        return scale > 0 ? r : kUndefined;
      });
  }
}

}  // namespace

void Moments::bootstrap(random::Engine& engine, std::span<double> statistics) const {
  const std::size_t count = statistics.size() / shifts.size();
  std::array<std::unique_ptr<ResampledSums>, 2> sources;
  std::size_t values = 0;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    sources[g] = ResampledSums::of(engine, groups[g], count);
    values += groups[g].values.size();
  }
  jobs::Pacer pacer;
  for (std::size_t first = 0; first < count; first += kTile) {
    std::array<Sums, 2> sums;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      sums[g] = {sources[g]->next(), static_cast<double>(groups[g].size)};
    }
    const std::size_t lanes = std::min(kTile, count - first);
    for (std::size_t row = 0; row < shifts.size(); ++row) {
      evaluate(*this, row, sums, statistics.subspan(row * count + first, lanes));
      for (std::size_t g = 0; g < groups.size(); ++g) sums[g].lanes += groups[g].width * kTile;
    }
    pacer.passed(values * kTile, lanes);
  }
}

void Moments::jackknife(std::span<double> statistics) const {
  jobs::Pacer pacer;
  for (std::size_t row = 0; row < shifts.size(); ++row) {
    const auto column = [&](std::size_t g, std::size_t c) {
      return groups[g].values.subspan((row * groups[g].width + c) * groups[g].size, groups[g].size);
    };
    double totals[2][kWidest * kTile];
    std::array<Sums, 2> whole;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      for (std::size_t c = 0; c < groups[g].width; ++c) {
        const auto values = column(g, c);
        std::fill_n(&totals[g][c * kTile], kTile, std::reduce(values.begin(), values.end()));
      }
      whole[g] = {totals[g], static_cast<double>(groups[g].size)};
    }
    const auto append = [&](const std::array<Sums, 2>& sums, std::size_t lanes) {
      evaluate(*this, row, sums, statistics.first(lanes));
      statistics = statistics.subspan(lanes);
      pacer.passed(kWidest * kTile);
    };
    append(whole, 1);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      double rest[kWidest * kTile];
      auto without = whole;
      without[g] = {rest, whole[g].size - 1};
      for (std::size_t first = 0; first < groups[g].size; first += kTile) {
        const std::size_t lanes = std::min(kTile, groups[g].size - first);
        for (std::size_t c = 0; c < groups[g].width; ++c) {
          std::ranges::transform(column(g, c).subspan(first, lanes), &rest[c * kTile],
                                 [&](double value) { return totals[g][c * kTile] - value; });
        }
        append(without, lanes);
      }
    }
  }
}

}  // namespace randcore::resampling
