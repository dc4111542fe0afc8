#include "sampling/inversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "jobs/checkpoint.hpp"
#include "sampling/interpolation.hpp"

namespace randcore::sampling {
namespace {

constexpr std::size_t kDegree = Piece::kDegree;
using Values = std::array<double, kDegree + 1>;

// The promise is 1e-10; the rest is left for the quadrature and for error between the checks.
constexpr double kTolerance = 4e-11;
constexpr std::size_t kMostPieces = 1'000'000;

// Chebyshev's extrema on [0, 1].
constexpr Values kNodes{
    0, 0.0954915028125263, 0.3454915028125263, 0.6545084971874737, 0.9045084971874737, 1};

struct Interval {
  Values x;
  Values levels;
  Values coefficients{};
  bool monotone = false;

  [[nodiscard]] double mass() const { return levels.back() - levels.front(); }
  [[nodiscard]] double middle() const { return x.front() + (x.back() - x.front()) / 2; }

  // The level halfway between two nodes, where the error is about largest.
  [[nodiscard]] double check_level(std::size_t gap) const {
    return (levels[gap] + levels[gap + 1]) / 2;
  }
};

Interval between(double low, double high) {
  Interval interval{};
  for (std::size_t j = 0; j < kDegree; ++j) interval.x[j] = low + (high - low) * kNodes[j];
  interval.x.back() = high;
  return interval;
}

[[noreturn]] void refuse(const char* problem, double x) {
  std::ostringstream message;
  message << problem << x << ", but must rise steadily from 0 to 1";
  throw std::domain_error(message.str());
}

void read_levels(model::Function& cdf, std::span<Interval> intervals) {
  std::vector<double> points;
  for (const Interval& interval : intervals) {
    std::ranges::copy(interval.x, std::back_inserter(points));
  }
  std::vector<double> levels(points.size());
  cdf.evaluate(points, levels, {});
  const double* level = levels.data();
  for (Interval& interval : intervals) {
    for (std::size_t j = 0; j <= kDegree; ++j) {
      interval.levels[j] = *level++;
      if (j > 0 && interval.levels[j] < interval.levels[j - 1] - kTolerance) {
        refuse("cdf falls near ", interval.x[j]);
      }
    }
  }
}

// A polynomial rises on [0, 1] if its coefficients in the Bernstein basis do.
bool rises(const Values& powers) {
  constexpr std::array<double, kDegree> kBinomials{1, 4, 6, 4, 1};
  std::array<double, kDegree> slopes{};
  for (std::size_t k = 0; k < kDegree; ++k) {
    slopes[k] = static_cast<double>(k + 1) * powers[k + 1] / kBinomials[k];
  }
  for (std::size_t pass = 1; pass < kDegree; ++pass) {
    for (std::size_t k = kDegree - 1; k >= pass; --k) slopes[k] += slopes[k - 1];
  }
  return std::ranges::all_of(slopes, [](double slope) { return slope >= 0; });
}

// Fits the polynomial, and appends the points at which it is to be checked.
void fit(Interval& interval, std::vector<double>& checks) {
  Values shares{};
  Values offsets{};
  for (std::size_t j = 0; j <= kDegree; ++j) {
    shares[j] = (interval.levels[j] - interval.levels.front()) / interval.mass();
    offsets[j] = interval.x[j] - interval.x.front();
  }
  const Interpolant<kDegree + 1> polynomial(shares, offsets);
  interval.coefficients = polynomial.powers();
  interval.coefficients[0] = interval.x.front();
  interval.monotone = std::isfinite(interval.coefficients.back()) && rises(interval.coefficients);
  if (!interval.monotone) return;
  for (std::size_t gap = 0; gap < kDegree; ++gap) {
    checks.push_back(interval.x.front() + polynomial((shares[gap] + shares[gap + 1]) / 2));
  }
}

// x cannot be nearer than half the spacing of doubles, which limits the u-error in turn.
bool accurate(const Interval& interval, std::span<const double> found) {
  const double largest = std::max(std::abs(interval.x.front()), std::abs(interval.x.back()));
  const double rounding = largest * std::numeric_limits<double>::epsilon() / 2;
  const double slope = interval.mass() / (interval.x.back() - interval.x.front());
  for (std::size_t gap = 0; gap < kDegree; ++gap) {
    const double error = std::abs(found[gap] - interval.check_level(gap));
    if (error > std::max(kTolerance, 1.25 * slope * rounding)) return false;
  }
  return true;
}

Piece piece_of(const Interval& interval) {
  return {interval.levels.front(), 1 / interval.mass(), interval.coefficients};
}

// An interval with next to no mass becomes a line, and one that cannot be halved a point.
bool settle_simply(Interval& interval, std::vector<Piece>& pieces) {
  const double low = interval.x.front();
  const double high = interval.x.back();
  const bool indivisible = interval.middle() <= low || interval.middle() >= high;
  if (interval.mass() > kTolerance && !indivisible) return false;
  interval.coefficients = indivisible ? Values{high} : Values{low, high - low};
  if (interval.mass() > 1e-18) pieces.push_back(piece_of(interval));
  return true;
}

// Settles what it can, and returns the halves of the rest.
std::vector<Interval> refine(model::Function& cdf, std::vector<Interval> open,
                             std::vector<Piece>& pieces) {
  read_levels(cdf, open);
  std::erase_if(open, [&](Interval& interval) { return settle_simply(interval, pieces); });
  std::vector<double> checks;
  for (Interval& interval : open) fit(interval, checks);
  std::vector<double> found(checks.size());
  if (!checks.empty()) cdf.evaluate(checks, found, {});

  std::vector<Interval> halves;
  std::span<const double> unread(found);
  for (const Interval& interval : open) {
    if (interval.monotone && accurate(interval, unread)) {
      pieces.push_back(piece_of(interval));
    } else {
      halves.push_back(between(interval.x.front(), interval.middle()));
      halves.push_back(between(interval.middle(), interval.x.back()));
    }
    if (interval.monotone) unread = unread.subspan(kDegree);
  }
  return halves;
}

std::vector<double> last_levels(std::span<const Piece> pieces) {
  std::vector<double> levels;
  for (const Piece& piece : pieces.subspan(1)) levels.push_back(piece.first_level);
  levels.push_back(1);
  return levels;
}

}  // namespace

std::vector<Piece> invert(model::Function& cdf, std::span<const double> edges) {
  std::vector<Interval> open;
  for (std::size_t i = 1; i < edges.size(); ++i) open.push_back(between(edges[i - 1], edges[i]));
  std::vector<Piece> pieces;
  while (!open.empty()) {
    if (pieces.size() + open.size() > kMostPieces) {
      refuse("the distribution function is too rough or noisy near ", open.front().x.front());
    }
    open = refine(cdf, std::move(open), pieces);
    jobs::checkpoint();
  }
  std::ranges::sort(pieces, {}, [](const Piece& piece) {
    return std::pair(piece.coefficients[0], piece.first_level);
  });
  // Rounding may leave a gap or an overlap between pieces. Each is stretched to meet the next.
  double end = 1;
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
    piece->first_level = piece + 1 == pieces.rend() ? 0 : std::clamp(piece->first_level, 0.0, end);
    piece->stretch = 1 / (end - piece->first_level);
    end = piece->first_level;
  }
  std::erase_if(pieces, [](const Piece& piece) { return !std::isfinite(piece.stretch); });
  return pieces;
}

QuantileTable::QuantileTable(std::vector<Piece> pieces, double low, double high)
    : pieces_(std::move(pieces)), finder_(last_levels(pieces_)), low_(low), high_(high) {}

void QuantileTable::quantiles(std::span<const double> levels, std::span<double> out) const {
  std::int64_t indices[random::kBatch];
  const auto look_up = [&](const double* from, std::span<double> to) {
    finder_.quantiles({from, to.size()}, {indices, to.size()});
    with_kernels(
        [&](auto kernels) { kernels.quantiles(pieces_.data(), indices, from, low_, high_, to); });
  };
  const std::size_t whole = out.size() / 4 * 4;
  random::in_parts(out.first(whole), random::kBatch, [&](std::span<double> part) {
    look_up(&levels[part.data() - out.data()], part);
  });
  if (whole == out.size()) return;
  std::array<double, 4> padded{};
  std::ranges::copy(levels.subspan(whole, out.size() - whole), padded.begin());
  look_up(padded.data(), padded);
  std::copy_n(padded.begin(), out.size() - whole, &out[whole]);
}

void QuantileTable::sample(random::Engine& engine, std::span<double> out) const {
  random::from_uniforms(engine, out, [&](std::span<double> uniforms, std::span<double> part) {
    quantiles(uniforms, part);
  });
}

}  // namespace randcore::sampling
