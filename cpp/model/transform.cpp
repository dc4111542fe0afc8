#include "model/transform.hpp"

#include <cmath>
#include <limits>

namespace randcore::model {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// logistic(u) and 1 - logistic(u), each to full precision.
struct Shares {
  explicit Shares(double u) {
    const double odds = std::exp(-std::abs(u));
    const double larger = 1 / (1 + odds);
    taken = u < 0 ? odds * larger : larger;
    left = u < 0 ? larger : odds * larger;
  }

  double taken;
  double left;
};

// The Jacobian of breaking a stick is the product of the pieces.
double break_stick(const double* u, double* x, std::size_t size) {
  double stick = 1;
  double log_jacobian = 0;
  for (std::size_t k = 0; k + 1 < size; ++k) {
    const Shares shares(u[k] - std::log(static_cast<double>(size - 1 - k)));
    x[k] = stick * shares.taken;
    stick *= shares.left;
    log_jacobian += std::log(x[k]);
  }
  x[size - 1] = stick;
  return log_jacobian + std::log(stick);
}

}  // namespace

Transform::Kind Transform::kind_of(Link link, double low, double high) {
  if (link != Link::kNone) return link == Link::kAbovePrevious ? Kind::kIncreasing : Kind::kSimplex;
  if (low == -kInfinity) return high == kInfinity ? Kind::kFree : Kind::kUpper;
  return high == kInfinity ? Kind::kLower : Kind::kInterval;
}

Transform::Transform(std::span<const double> low, std::span<const double> high,
                     std::span<const Link> links)
    : dimension_(links.size()) {
  for (std::size_t j = 0; j < dimension_; ++j) {
    const Kind kind = kind_of(links[j], low[j], high[j]);
    if (j == 0 || links[j - 1] == Link::kRemainder || kind != blocks_.back().kind ||
        low[j] != low[j - 1] || high[j] != high[j - 1]) {
      blocks_.push_back({kind, j, free_dimension_, 0, low[j], high[j]});
    }
    ++blocks_.back().size;
    if (links[j] != Link::kRemainder) ++free_dimension_;
  }
}

double Transform::constrain(const double* free, double* point) const {
  double log_jacobian = 0;
  bool inside = true;
  for (const auto& [kind, start, free_start, size, low, high] : blocks_) {
    const double* const u = free + free_start;
    double* const x = point + start;
    if (kind == Kind::kSimplex) {
      log_jacobian += break_stick(u, x, size);
    } else if (kind == Kind::kFree) {
      for (std::size_t k = 0; k < size; ++k) {
        x[k] = u[k];
        inside &= std::abs(u[k]) < kInfinity;
      }
    } else if (kind == Kind::kInterval) {
      for (std::size_t k = 0; k < size; ++k) {
        const Shares shares(u[k]);  // Measuring from the nearer bound keeps the precision there.
        log_jacobian += std::log(shares.taken * shares.left);
        x[k] = u[k] < 0 ? low + (high - low) * shares.taken : high - (high - low) * shares.left;
        inside &= low < x[k] && x[k] < high;
      }
    } else {
      for (std::size_t k = 0; k < size; ++k) {
        const double floor = kind == Kind::kIncreasing ? point[start + k - 1] : low;
        log_jacobian += u[k];
        x[k] = kind == Kind::kUpper ? high - std::exp(u[k]) : floor + std::exp(u[k]);
        inside &= floor < x[k] && x[k] < high;
      }
    }
  }
  return inside && !std::isnan(log_jacobian) ? log_jacobian : -kInfinity;
}

void Transform::unconstrain(const double* point, double* free) const {
  for (const auto& [kind, start, free_start, size, low, high] : blocks_) {
    double* const u = free + free_start;
    const double* const x = point + start;
    if (kind == Kind::kSimplex) {
      double later = x[size - 1];
      for (std::size_t k = size - 1; k-- > 0; later += x[k]) {
        u[k] = std::log(x[k] / later * static_cast<double>(size - 1 - k));
      }
      continue;
    }
    for (std::size_t k = 0; k < size; ++k) {
      u[k] = kind == Kind::kFree         ? x[k]
             : kind == Kind::kLower      ? std::log(x[k] - low)
             : kind == Kind::kUpper      ? std::log(high - x[k])
             : kind == Kind::kIncreasing ? std::log(x[k] - point[start + k - 1])
                                         : std::log(x[k] - low) - std::log(high - x[k]);
    }
  }
}

void Transform::pull_back(const double* free, const double* point, double* gradient,
                          double* free_gradient, bool jacobian) const {
  const double weight = jacobian ? 1 : 0;
  for (std::size_t b = blocks_.size(); b-- > 0;) {
    const auto& [kind, start, free_start, size, low, high] = blocks_[b];
    const double* const x = point + start;
    const double* const g = gradient + start;
    double* const out = free_gradient + free_start;
    if (kind == Kind::kFree) {
      for (std::size_t k = 0; k < size; ++k) out[k] = g[k];
    } else if (kind == Kind::kSimplex) {
      // u[k] moves ln x[k] at the rate `left`, and ln of each later entry at minus `taken`.
      double stick = x[size - 1];
      double later = g[size - 1] * stick + weight;
      for (std::size_t k = size - 1; k-- > 0;) {
        const double own = g[k] * x[k] + weight;
        out[k] = (own * stick - later * x[k]) / (stick + x[k]);
        later += own;
        stick += x[k];
      }
    } else if (kind == Kind::kInterval) {
      for (std::size_t k = 0; k < size; ++k) {
        const double taken = (x[k] - low) / (high - low);
        const double left = (high - x[k]) / (high - low);
        out[k] = g[k] * (x[k] - low) * left + weight * (left - taken);
      }
    } else {
      for (std::size_t k = size; k-- > 0;) {
        out[k] = (kind == Kind::kUpper ? -g[k] : g[k]) * std::exp(free[free_start + k]) + weight;
        if (kind == Kind::kIncreasing) gradient[start + k - 1] += g[k];
      }
    }
  }
}

}  // namespace randcore::model
