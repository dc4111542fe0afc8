#include "sampling/proposals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "math/log_gamma.hpp"
#include "sampling/variates.hpp"

namespace randcore::sampling {
namespace {

std::span<double> resized(std::vector<double>& buffer, std::size_t count) {
  buffer.resize(count);
  return buffer;
}

}  // namespace

StudentMixture::StudentMixture(std::vector<Component> components, unsigned degrees,
                               double inflation)
    : components_(std::move(components)),
      degrees_(degrees),
      spread_(degrees * inflation * inflation),
      dimension_(components_.front().centre.size()) {
  const double half = static_cast<double>(dimension_) / 2;
  log_constant_ = math::log_gamma(degrees / 2.0 + half) - math::log_gamma(degrees / 2.0) -
                  half * std::log(spread_ * std::numbers::pi);
}

void StudentMixture::draw_stretches(random::Engine& engine, std::size_t count) {
  // Each two degrees of freedom add -2 ln U to chi^2, and an odd one a squared normal.
  stretches_.assign(count, 1);
  for (unsigned pair = 0; pair < degrees_ / 2; ++pair) {
    engine.uniforms(resized(scratch_, count));
    for (std::size_t i = 0; i < count; ++i) stretches_[i] *= 1 - scratch_[i];
  }
  with_kernels([&](auto kernels) { kernels.logarithms(stretches_); });
  scratch_.assign(count, 0);
  if (degrees_ % 2 == 1) draw_normals(engine, scratch_);
  for (std::size_t i = 0; i < count; ++i) {
    stretches_[i] = std::sqrt(spread_ / (scratch_[i] * scratch_[i] - 2 * stretches_[i]));
  }
}

void StudentMixture::sample(random::Engine& engine, std::span<double> points) {
  const std::size_t count = points.size() / dimension_;
  draw_normals(engine, resized(normals_, points.size()));
  draw_stretches(engine, count);
  factors_.assign(count, &components_.front().factor);
  centres_.assign(count, components_.front().centre.data());
  if (components_.size() > 1) {
    engine.uniforms(resized(scratch_, count));
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t choice = 0;
      double cumulative = 0;
      for (std::size_t k = 0; k + 1 < components_.size(); ++k) {
        cumulative += components_[k].weight;
        choice += static_cast<std::size_t>(scratch_[i] >= cumulative);
      }
      factors_[i] = &components_[choice].factor;
      centres_[i] = components_[choice].centre.data();
    }
  }
  with_kernels([&](auto kernels) { kernels.multiply(factors_, normals_, points); });
  for (std::size_t i = 0; i < count; ++i) {
    double* const point = &points[i * dimension_];
    const double* const centre = centres_[i];
    const double stretch = stretches_[i];
    for (std::size_t j = 0; j < dimension_; ++j) point[j] = centre[j] + stretch * point[j];
  }
}

void StudentMixture::log_terms(std::span<const double> points, std::span<double> terms) const {
  const double power = -0.5 * static_cast<double>(degrees_ + dimension_);
  const double per_spread = 1 / spread_;
  const std::size_t count = points.size() / dimension_;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    const Component& component = components_[k];
    const std::span row = terms.subspan(k * count, count);
    with_kernels([&](auto kernels) {
      kernels.squared_lengths(component.inverse, component.centre, points, row);
      for (double& term : row) term = 1 + term * per_spread;
      kernels.logarithms(row);
    });
    const double log_peak = log_constant_ + std::log(component.weight) - component.log_volume;
    for (double& term : row) term = log_peak + power * term;
  }
}

void StudentMixture::log_density(std::span<const double> points, std::span<double> values) {
  if (components_.size() == 1) return log_terms(points, values);
  log_terms(points, resized(scratch_, values.size() * components_.size()));
  with_kernels([&](auto kernels) { kernels.log_sum_exp(scratch_, values); });
}

void StudentMixture::log_shares(std::span<const double> points, std::span<double> shares) {
  log_terms(points, shares);
  const std::span totals = resized(scratch_, points.size() / dimension_);
  with_kernels([&](auto kernels) { kernels.log_sum_exp(shares, totals); });
  random::in_parts(shares, totals.size(), [&](std::span<double> row) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] -= totals[i];
  });
}

RandomWalk::RandomWalk(std::vector<Matrix> factors, double size, StudentMixture* guide)
    : factors_(std::move(factors)), size_(size), guide_(guide) {}

void RandomWalk::pick_factors(random::Engine& engine, std::span<const double> current,
                              std::span<double> log_ratios) {
  const std::size_t count = log_ratios.size();
  guide_->log_shares(current, resized(log_shares_, count * factors_.size()));
  engine.uniforms(resized(uniforms_, count));
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t k = 0;
    for (double left = uniforms_[i]; k + 1 < factors_.size(); ++k) {
      left -= std::exp(log_shares_[k * count + i]);
      if (left < 0) break;
    }
    chosen_[i] = &factors_[k];
    log_ratios[i] = -log_shares_[k * count + i];
  }
}

void RandomWalk::propose(random::Engine& engine, std::span<const double> current,
                         std::span<double> proposed, std::span<double> log_ratios) {
  const std::size_t count = log_ratios.size();
  chosen_.assign(count, factors_.data());
  std::ranges::fill(log_ratios, 0);
  if (factors_.size() > 1) pick_factors(engine, current, log_ratios);

  draw_normals(engine, resized(normals_, current.size()));
  with_kernels([&](auto kernels) { kernels.multiply(chosen_, normals_, proposed); });
  for (std::size_t j = 0; j < current.size(); ++j) proposed[j] = current[j] + size_ * proposed[j];

  if (factors_.size() == 1) return;
  guide_->log_shares(proposed, log_shares_);
  for (std::size_t i = 0; i < count; ++i) {
    log_ratios[i] += log_shares_[(chosen_[i] - factors_.data()) * count + i];
  }
}

}  // namespace randcore::sampling
