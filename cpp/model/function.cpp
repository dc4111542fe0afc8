#include "model/function.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <utility>

#include "jobs/checkpoint.hpp"

namespace randcore::model {
namespace {

enum class Outcome : std::uint8_t { kReturned, kDiscarded, kFailed };
thread_local Outcome outcome = Outcome::kReturned;

template <class Result, class... Arguments>
Result call_at(void* address, bool takes_data, void* data, Arguments... arguments) {
  if (takes_data)
    return reinterpret_cast<Result (*)(Arguments..., void*)>(address)(arguments..., data);
  return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
}

}  // namespace

void CompiledFunction::fail() { outcome = Outcome::kFailed; }
void CompiledFunction::discard() { outcome = Outcome::kDiscarded; }

double CompiledFunction::call(std::span<double> point, double* gradient) const {
  const auto size = static_cast<int>(point.size());
  const auto [returns_value, fills_gradient, takes_data] = signature_;
  if (!fills_gradient) return call_at<double>(address_, takes_data, data_, size, point.data());
  std::fill_n(gradient, size, 0.0);  // so that the function may add to it
  if (returns_value)
    return call_at<double>(address_, takes_data, data_, size, point.data(), gradient);
  call_at<void>(address_, takes_data, data_, size, point.data(), gradient);
  return 0;
}

void CompiledFunction::evaluate(std::span<double> points, std::span<double> values,
                                std::span<double> gradients) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const std::size_t dimension = points.size() / values.size();
  unwanted_.resize(dimension);
  Outcome& latest = outcome;
  latest = Outcome::kReturned;
  for (std::size_t i = 0; i < values.size(); ++i) {
    double* const gradient = gradients.empty() ? unwanted_.data() : &gradients[i * dimension];
    values[i] = call(points.subspan(i * dimension, dimension), gradient);
    if (latest != Outcome::kReturned) {
      if (std::exchange(latest, Outcome::kReturned) == Outcome::kFailed) throw Failed();
      values[i] = std::numeric_limits<double>::quiet_NaN();
      std::fill_n(gradient, dimension, values[i]);
    }
    if (!quick_) jobs::checkpoint();
  }
  quick_ = (Clock::now() - start) / values.size() < std::chrono::microseconds(10);
}

void WithGradient::evaluate(std::span<double> points, std::span<double> values,
                            std::span<double> gradients) {
  if (!gradients.empty()) {
    copy_.assign(points.begin(), points.end());
    gradient_.evaluate(copy_, values, gradients);
  }
  value_.evaluate(points, values, {});
}

}  // namespace randcore::model
