#include "likelihood/glm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "jobs/pacer.hpp"
#include "likelihood/cholesky.hpp"

namespace randcore::likelihood {
namespace {

constexpr int kMostPasses = 300;
// Newton's decrement is the squared distance to the maximum, in standard errors.
constexpr double kConverged = 1e-12;
constexpr double kInner = 1e-5;
constexpr double kTrusted = 1e-6;  // a step whose gain may be lost in rounding

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

class Fitter {
 public:
  explicit Fitter(const GlmProblem& problem)
      : problem_(problem),
        size_(problem.columns),
        cholesky_(size_),
        coefficients_(size_),
        trial_(size_),
        step_(size_) {
    const std::size_t width = problem.samples.values.width;
    const std::size_t padded = (width + kGlmPadding - 1) / kGlmPadding * kGlmPadding;
    data_.size = padded;
    data_.columns = size_;
    data_.design = problem.design;
    data_.y.resize(padded, 1.0);
    data_.weights.resize(padded);
    data_.offsets.resize(padded);
    data_.trials.resize(padded, 1.0);
    std::fill_n(data_.weights.begin(), width, 1.0);
    sums_.gradient.resize(size_);
    sums_.information.resize(size_ * size_);
  }

  bool fit(std::size_t row) {
    const Row sample = problem_.samples[row];
    if (std::isnan(sample.values[0])) return false;
    std::ranges::copy(sample.values, data_.y.begin());
    std::ranges::copy(sample.exposures, data_.offsets.begin());
    std::ranges::copy(problem_.trials[row], data_.trials.begin());
    if (count_ == 0 || problem_.samples.weights.stride != 0) {
      std::ranges::copy(sample.weights, data_.weights.begin());
      count_ = std::reduce(data_.weights.begin(), data_.weights.end());
      mean_weight_ = count_ / static_cast<double>(sample.values.size());
      sums_.information_known = false;
    }

    const double held = problem_.dispersions[row][0];
    if (std::isnan(held)) mean_ = dot(data_.y, data_.weights) / count_;
    const auto start = problem_.starts[row];
    const bool warm = !start.empty() && std::isfinite(std::reduce(start.begin(), start.end()));
    dispersion_ = std::isnan(held) ? 0 : held;
    dispersion_variance_ = 0;
    if (warm) std::ranges::copy(start.first(size_), coefficients_.begin());
    if (warm && std::isnan(held) && start[size_] > 0) {
      // The Poisson fit may be a second maximum. Allow it twice the gain that Newton foresees.
      pass(coefficients_, GlmStage::kCoefficients);
      const double poisson = sums_.value + choose_step() * mean_weight_;
      if (search_dispersion(start[size_]) && dispersion_ > 0 && sums_.value > poisson) return true;
      dispersion_ = 0;
    }
    if (!(warm && climb()) && !(guess() && climb())) return false;
    if (std::isnan(held)) return fit_dispersion();
    if (held > 0 && !problem_.deviance_only) pass(coefficients_, GlmStage::kDispersion);
    return true;
  }

  void write(std::span<double> estimates, std::span<double> covariance, std::span<double> summary) {
    std::ranges::copy(coefficients_, estimates.begin());
    estimates[size_] = dispersion_;
    summary[kValue] = sums_.value;
    summary[kCounted] = sums_.counted;
    summary[kRank] = static_cast<double>(std::min(cholesky_.rank(), size_ - (drifting_ ? 1 : 0)));
    summary[kLogDeterminant] = cholesky_.log_determinant();
    if (covariance.empty()) return;
    const auto by_dispersion = [&](std::size_t i) { return i < size_ ? step_[i] : 1; };
    std::ranges::fill(covariance, 0.0);
    for (std::size_t i = 0; i <= size_; ++i) {
      if (i % 64 == 63) jobs::checkpoint();
      const auto line = covariance.subspan(i * (size_ + 1), size_ + 1);
      if (i < size_) {
        line[i] = 1;
        cholesky_.solve(line.first(size_));
      }
      if (dispersion_variance_ == 0) continue;
      for (std::size_t j = 0; j <= size_; ++j) {
        line[j] += by_dispersion(i) * by_dispersion(j) * dispersion_variance_;
      }
    }
  }

 private:
  void pass(std::span<const double> coefficients, GlmStage stage) {
    problem_.family.pass(data_, coefficients, dispersion_, stage, sums_);
  }

  // A linear model's information depends on the weights alone, so it serves until they change.
  void factor() {
    if (!sums_.information_known) cholesky_.factor(sums_.information);
    sums_.information_known = problem_.family.linear;
  }

  bool guess() {
    std::ranges::fill(coefficients_, 0.0);
    pass(coefficients_, GlmStage::kStart);
    factor();
    coefficients_ = sums_.gradient;
    cholesky_.solve(coefficients_);
    return std::isfinite(dot(coefficients_, coefficients_));
  }

  // Sets Newton's step, and returns its decrement.
  double choose_step() {
    factor();
    step_ = sums_.gradient;
    // An observation that is far from its mean has a slope, but may have no curvature left.
    if (cholesky_.solve(step_) > 1e-4 * mean_weight_) {
      double trace = mean_weight_;
      for (std::size_t i = 0; i < size_; ++i) trace += sums_.information[i * (size_ + 1)];
      Cholesky damped(size_);
      damped.factor(sums_.information, 1e-11 * trace);
      step_ = sums_.gradient;
      damped.solve(step_);
    }
    return dot(step_, sums_.gradient) / mean_weight_;
  }

  // Maximises over the coefficients.
  bool climb(double tolerance = kConverged) {
    pass(coefficients_, GlmStage::kCoefficients);
    double last = std::numeric_limits<double>::infinity();
    bool shortened = false;
    for (int passes = 0; passes < kMostPasses;) {
      const double decrement = choose_step();
      const double value = sums_.value;
      if (!std::isfinite(decrement + value)) return false;
      const double rounding = kTrusted * mean_weight_ + 1e-13 * std::abs(value);
      const bool trusted = decrement * mean_weight_ < rounding;
      const bool stalled = trusted && decrement >= last;
      last = decrement;
      if (decrement < tolerance || stalled || problem_.family.linear) {
        drifting_ = stalled && dot(step_, step_) > 1e-2;
        if (drifting_) return true;  // So long a step cannot be taken unchecked.
        for (std::size_t i = 0; i < size_; ++i) coefficients_[i] += step_[i];
        sums_.value += decrement * mean_weight_ / 2;
        return true;
      }
      // Under complete separation, Newton's steps are blocked by the values that have left the
      // information. But every value is then on its right side, and gains from larger coefficients.
      if (std::exchange(shortened, false) && value > -mean_weight_ / 2) {
        for (std::size_t i = 0; i < size_; ++i) trial_[i] = 2 * coefficients_[i];
        pass(trial_, GlmStage::kCoefficients);
        if (sums_.value > value) {
          std::swap(coefficients_, trial_);
          continue;
        }
      }
      // The predictors change by at most 4 on average, or by as much as they are.
      const double reach =
          16.0 * static_cast<double>(data_.size) + dot(coefficients_, coefficients_);
      for (double length = std::min(1.0, std::sqrt(reach / dot(step_, step_)));; length /= 3) {
        for (std::size_t i = 0; i < size_; ++i) trial_[i] = coefficients_[i] + length * step_[i];
        pass(trial_, GlmStage::kCoefficients);
        if (++passes == kMostPasses || sums_.value >= value - (trusted ? rounding : 0)) break;
        shortened = true;
      }
      std::swap(coefficients_, trial_);
    }
    return false;
  }

  // Maximises the profile of the dispersion, and leaves the coefficients' rate of change in step_.
  bool search_dispersion(double start) {
    Newton search(
        {.size = 1, .start = {start}, .offsets = {1 / (1 + mean_)}, .observations = count_});
    while (!search.done()) {
      dispersion_ = search.trial()[0];
      // The last step squares the error that is left, and the dispersion's own steps shrink.
      if (!climb(kInner) && !(guess() && climb())) return false;
      pass(coefficients_, GlmStage::kDispersion);
      step_ = sums_.gradient;
      cholesky_.solve(step_);
      search.advance(
          std::array{sums_.value, sums_.first, sums_.second + dot(step_, sums_.gradient)});
    }
    const Estimate& found = search.estimate();
    for (std::size_t i = 0; i < size_; ++i)
      coefficients_[i] += step_[i] * (found.values[0] - dispersion_);
    dispersion_ = found.values[0];
    dispersion_variance_ = dispersion_ > 0 ? found.errors[0] * found.errors[0] : 0;
    sums_.value = found.log_likelihood;
    return found.converged;
  }

  // Starts from the Poisson fit. Its deviance exceeds its degrees of freedom by about the
  // dispersion times the mean.
  bool fit_dispersion() {
    const double poisson = sums_.value;
    const double freedom = std::max(sums_.counted - static_cast<double>(cholesky_.rank()), 1.0);
    const double excess = -2 * poisson / freedom - 1;
    if (!search_dispersion(std::max(excess / mean_, 0.0))) return false;
    // Large counts can agree by chance while the small ones do not, which makes two maxima.
    if (dispersion_ == 0 && excess > 0 && !search_dispersion(1)) return false;
    return dispersion_ == 0 || sums_.value >= poisson || search_dispersion(0);
  }

  const GlmProblem& problem_;
  std::size_t size_;
  GlmData data_;
  GlmSums sums_;
  Cholesky cholesky_;
  std::vector<double> coefficients_;
  std::vector<double> trial_;
  std::vector<double> step_;
  double count_ = 0;
  double mean_ = 0;
  double mean_weight_ = 0;
  double dispersion_ = 0;
  double dispersion_variance_ = 0;
  // The steps stayed long though they gained nothing, so a direction is flat.
  bool drifting_ = false;
};

}  // namespace

void fit_glms(const GlmProblem& problem, const GlmOutput& output) {
  Fitter fitter(problem);
  const std::size_t size = problem.columns + 1;
  const std::size_t square = output.covariances.empty() ? 0 : size * size;
  jobs::Pacer pacer(problem.samples.values.width * size * size);
  for (std::size_t row = 0; row < problem.samples.count; ++row) {
    const auto estimates = output.estimates.subspan(row * size, size);
    const auto covariance = output.covariances.subspan(row * square, square);
    const auto summary = output.summaries.subspan(row * kGlmSummarySize, kGlmSummarySize);
    if (fitter.fit(row)) {
      fitter.write(estimates, covariance, summary);
    } else {
      for (const auto part : {estimates, covariance, summary}) std::ranges::fill(part, kNaN);
    }
    pacer.passed(1);
  }
}

}  // namespace randcore::likelihood
