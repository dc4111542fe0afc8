// Fits a generalised linear model to each row of a matrix, by Newton's method with the observed
// information. Every response is concave in the coefficients, so shortening a step that loses
// likelihood is all the care needed. A negative binomial's dispersion is found by Newton's method
// on its profile. A row takes about six passes of O(n p^2), or four times that with a dispersion.
#pragma once

#include "likelihood/glm_pass.hpp"
#include "likelihood/searches.hpp"

namespace randcore::likelihood {

struct GlmProblem {
  GlmFamily family{};
  // Orthonormal columns, each filled up with zeros to a multiple of kGlmPadding.
  std::span<const double> design;
  std::size_t columns = 0;
  Samples samples;  // the exposures are added to the predictor as they are
  Table trials;
  Table starts;       // coefficients and then a dispersion; none, or NaN, for a fresh start
  Table dispersions;  // NaN to estimate it
  bool deviance_only = false;  // leaves out the likelihood's terms in a held dispersion alone
};

// What is written for each row, in this order. All are NaN for a row that did not converge, and
// for one whose first value is NaN.
enum GlmSummary { kValue, kCounted, kRank, kLogDeterminant, kGlmSummarySize };

struct GlmOutput {
  std::span<double> estimates;    // the coefficients, then the dispersion
  std::span<double> covariances;  // square, with 0 for a dispersion that is held or is 0; or none
  std::span<double> summaries;
};

void fit_glms(const GlmProblem& problem, const GlmOutput& output);

}  // namespace randcore::likelihood
