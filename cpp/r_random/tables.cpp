#include "r_random/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include "jobs/pacer.hpp"
#include "r_random/binomial.hpp"
#include "r_random/recycle.hpp"

namespace randcore::r_random {
namespace {

// A number with the 64 significant bits of x86's long double, which other compilers lack.
class Extended {
 public:
  // Rounds the exact sum of its arguments.
  Extended(double a, double b) : high_(a + b), low_(error_of_sum(a, b)) {
    if (low_ == 0) return;
    const double inner = (low_ < 0) == (high_ < 0) ? high_ : std::nextafter(high_, 0.0);
    const int scale = 63 - std::ilogb(inner);
    low_ = std::ldexp(std::nearbyint(std::ldexp(low_, scale)), -scale);
  }

  [[nodiscard]] Extended plus(double x) const { return {high_ + x, error_of_sum(high_, x) + low_}; }

  // x over this number, rounded once more to a double.
  [[nodiscard]] double dividing(double x) const {
    const double rough = x / high_;
    const Extended quotient(rough, (std::fma(-rough, high_, x) - rough * low_) / high_);
    return quotient.high_ + quotient.low_;
  }

  [[nodiscard]] bool positive() const { return high_ > 0; }

 private:
  static double error_of_sum(double a, double b) {
    const double from_b = (a + b) - a;
    return (a - ((a + b) - from_b)) + (b - from_b);
  }

  double high_;
  double low_;
};

// Each category's chance given that none before it was chosen. R keeps the remainder in a long
// double, and with equal weights its rounding decides on which side of 1/2 a chance falls.
std::vector<double> conditional_chances(std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Extended remainder(0, 0);
  for (const double weight : weights) remainder = remainder.plus(weight / total);
  std::vector<double> chances;
  chances.reserve(weights.size());
  for (const double weight : weights) {
    const double share = weight / total;
    chances.push_back(remainder.positive() ? std::min(remainder.dividing(share), 1.0) : 1);
    remainder = remainder.plus(-share);
  }
  return chances;
}

// The binomials that many multinomials share, by category and by the trials that are left.
class BinomialCache {
 public:
  BinomialCache(std::size_t categories, double trials, std::size_t draws)
      : stride_(static_cast<std::size_t>(trials) + 1) {
    constexpr std::size_t kMostKept = 1 << 14;  // about 20 MB if all were used
    if (draws >= kManyDraws && categories * stride_ <= kMostKept)
      kept_.resize(categories * stride_);
  }

  double draw(Stream& stream, std::size_t category, double trials, double chance) {
    if (kept_.empty()) return Binomial(trials, chance)(stream);
    auto& binomial = kept_[category * stride_ + static_cast<std::size_t>(trials)];
    if (!binomial) {
      binomial = std::make_unique<Binomial>(trials, chance);
      binomial->repeat();
    }
    return (*binomial)(stream);
  }

 private:
  std::size_t stride_;
  std::vector<std::unique_ptr<Binomial>> kept_;
};

// A hypergeometric cell: `row` of the `total` items that are left lie in its row, and `column` in
// its column.
struct Cell {
  std::int64_t row;
  std::int64_t column;
  std::int64_t total;
  bool operator==(const Cell&) const = default;
};

// Draws cells by inversion outwards from the mean, a step up and a step down in turn.
class CellSampler {
 public:
  CellSampler(std::int64_t total, std::size_t tables) : log_factorial_(total + 1) {
    jobs::Pacer pacer(64);
    for (std::int64_t k = 2; k <= total; ++k) {
      log_factorial_[k] = log_factorial_[k - 1] + std::log(static_cast<double>(k));
      pacer.passed(1);
    }
    // Small tables meet the same cells again and again.
    if (tables >= 8 * kManyDraws && total <= 256) openings_.resize(std::size_t{1} << kHashBits);
  }

  std::int64_t draw(Stream& stream, const Cell& cell) {
    double target = stream.uniform();
    if (!openings_.empty()) {
      const Opening& opening = opening_of(cell);
      std::size_t below = 0;
      for (const double sum : opening.sums) below += static_cast<std::size_t>(sum < target);
      if (below < kOpening) return opening.values[below];
    }
    while (true) {
      std::int64_t found = 0;
      const double sum = walk(cell, [&](std::int64_t value, double running) {
        found = value;
        return running >= target;
      });
      if (sum >= target) return found;
      target = sum * stream.uniform();  // Rounding left the masses short of the uniform.
    }
  }

 private:
  static constexpr std::size_t kOpening = 8;
  static constexpr int kHashBits = 14;

  // The first steps of a cell's walk.
  struct Opening {
    Cell cell{};
    std::array<std::uint16_t, kOpening> values{};
    std::array<double, kOpening> sums{};
  };

  const Opening& opening_of(const Cell& cell) {
    const auto key = static_cast<std::uint64_t>(cell.row << 20 | cell.column << 10 | cell.total);
    Opening& opening = openings_[key * 0x9e3779b97f4a7c15 >> (64 - kHashBits)];
    if (opening.cell == cell) return opening;
    opening.cell = cell;
    std::size_t count = 0;
    const double last = walk(cell, [&](std::int64_t value, double sum) {
      opening.values[count] = static_cast<std::uint16_t>(value);
      opening.sums[count] = sum;
      return ++count == kOpening;
    });
    std::ranges::fill(std::span(opening.sums).subspan(count), last);
    return opening;
  }

  // Calls stop(value, running sum of the masses) until it is true, and returns the last sum.
  template <class Stop>
  double walk(const Cell& cell, const Stop& stop) const {
    const auto real = [](std::int64_t count) { return static_cast<double>(count); };
    const auto [row, column, total] = cell;
    const std::int64_t neither = total - row - column;
    const double rounded = real(row) * (real(column) / real(total)) + 0.5;
    auto high = static_cast<std::int64_t>(rounded);
    std::int64_t low = high;
    const auto& f = log_factorial_;
    double sum = std::exp(f[row] + f[total - row] + f[total - column] + f[column] - f[total] -
                          f[low] - f[column - low] - f[row - low] - f[neither + low]);
    double above = sum;
    double below = sum;
    for (bool going = !stop(low, sum); going;) {
      const double up = real(column - high) * real(row - high);
      if (up > 0) {
        ++high;
        sum += above *= up / (real(high) * real(neither + high));
        if (stop(high, sum)) break;
      }
      const double down = real(low) * real(neither + low);
      if (down > 0) {
        --low;
        sum += below *= down / (real(column - low) * real(row - low));
        if (stop(low, sum)) break;
      }
      going = up > 0 || down > 0;
    }
    return sum;
  }

  std::vector<double> log_factorial_;
  std::vector<Opening> openings_;
};

}  // namespace

void multinomials(random::Engine& engine, double trials, std::span<const double> weights,
                  std::span<std::int64_t> out) {
  const std::vector<double> chances = conditional_chances(weights);
  const std::size_t last = weights.size() - 1;
  std::size_t draws = out.size() / weights.size();
  BinomialCache binomials(last, trials, draws);
  Stream stream(engine);
  jobs::Pacer pacer(16 * weights.size());
  random::in_parts(out, weights.size(), [&](std::span<std::int64_t> counts) {
    // Whichever binomial first uses a uniform does so in every draw.
    stream.expect(draws--);
    double left = trials;
    for (std::size_t k = 0; k < last; ++k) {
      const double count = left == 0 ? 0 : binomials.draw(stream, k, left, chances[k]);
      counts[k] = static_cast<std::int64_t>(count);
      left -= count;
    }
    counts[last] = static_cast<std::int64_t>(left);
    pacer.passed(1);
  });
}

void contingency_tables(random::Engine& engine, std::span<const std::int64_t> rows,
                        std::span<const std::int64_t> columns, std::span<std::int64_t> out) {
  const std::int64_t total = std::accumulate(rows.begin(), rows.end(), std::int64_t{0});
  jobs::Pacer pacer(64);
  Stream stream(engine);
  std::size_t draws = out.size() / (rows.size() * columns.size());
  CellSampler sampler(total, draws);
  random::in_parts(out, rows.size() * columns.size(), [&](std::span<std::int64_t> table) {
    stream.expect(draws--);
    // The last row holds what each column has left, and so ends up right.
    const auto unplaced = table.last(columns.size());
    std::ranges::copy(columns, unplaced.begin());
    std::int64_t in_later_rows = total;
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
      const auto cells = table.subspan(i * columns.size(), columns.size());
      std::int64_t in_row = rows[i];
      std::int64_t in_block = in_later_rows;
      in_later_rows -= in_row;
      for (std::size_t j = 0; j < cells.size(); ++j) {
        const bool forced = j + 1 == cells.size() || in_block == 0;
        cells[j] = forced ? in_row : sampler.draw(stream, {in_row, unplaced[j], in_block});
        in_block -= unplaced[j];
        in_row -= cells[j];
        unplaced[j] -= cells[j];
      }
      pacer.passed(cells.size());
    }
  });
}

}  // namespace randcore::r_random
