#include "sampling/integral.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "jobs/checkpoint.hpp"
#include "sampling/interpolation.hpp"

namespace randcore::sampling {
namespace {

using Panel = Integral::Panel;
constexpr std::size_t kNodes = Integral::kNodes;
constexpr std::size_t kDegree = kNodes - 1;
using Values = std::array<double, kNodes>;

constexpr double kPanelTolerance = 2e-13;  // these two are shares of the whole mass
constexpr double kTotalTolerance = 3e-11;
constexpr std::size_t kMostPanels = 400'000;

// kChebyshev[k][j] is T_k at node j. The nodes, T_1 itself, rise from -1 to 1.
const auto kChebyshev = []() noexcept {
  std::array<Values, kNodes> table{};
  for (std::size_t k = 0; k < kNodes; ++k) {
    for (std::size_t j = 0; j < kNodes; ++j) {
      table[k][j] = std::cos(std::numbers::pi * static_cast<double>(k * (kDegree - j)) / kDegree);
    }
  }
  return table;
}();

[[noreturn]] void refuse(const char* before, double x, const char* after) {
  std::ostringstream message;
  message << before << x << after;
  throw std::domain_error(message.str());
}

double clenshaw(std::span<const double> series, double t) {
  double next = 0;
  double after_next = 0;
  for (std::size_t k = series.size(); k-- > 1;) {
    after_next = std::exchange(next, series[k] - after_next + 2 * t * next);
  }
  return series[0] - after_next + t * next;
}

double width(const Panel& panel) { return panel.high - panel.low; }

// x as a number from -1 to 1.
double position(const Panel& panel, double x) { return 2 * (x - panel.low) / width(panel) - 1; }

double spacing(const Panel& panel) {
  const double largest = std::max(std::abs(panel.low), std::abs(panel.high));
  return std::max(largest * std::numeric_limits<double>::epsilon(), 0x1p-500);
}

Panel new_panel(double low, double high, std::span<const double> anchors) {
  Panel panel{.low = low, .high = high};
  if (width(panel) > 0x1p14 * spacing(panel)) return panel;
  if (std::ranges::binary_search(anchors, low)) panel.kind = Panel::Kind::kPoleAtLow;
  if (std::ranges::binary_search(anchors, high)) panel.kind = Panel::Kind::kPoleAtHigh;
  return panel;
}

// The ends themselves are avoided: the density may jump there, or be infinite.
Values nodes_of(const Panel& panel) {
  Values nodes{};
  for (std::size_t j = 0; j < kNodes; ++j) {
    nodes[j] = panel.low + width(panel) * (kChebyshev[1][j] + 1) / 2;
  }
  const double margin = 0x1p-44 * width(panel);
  nodes.front() = std::max(panel.low + margin, std::nextafter(panel.low, panel.high));
  nodes.back() = std::min(panel.high - margin, std::nextafter(panel.high, panel.low));
  return nodes;
}

// The series of the polynomial through the values. Rounding has moved the nodes, by a good part of
// a panel that is narrow, so the values are first carried back to where the nodes should be.
Values series_through(const Panel& panel, const Values& nodes, const Values& values) {
  Values positions{};
  std::ranges::transform(nodes, positions.begin(), [&](double x) { return position(panel, x); });
  Values exact = values;
  if (width(panel) < 0x1p44 * spacing(panel)) {
    std::ranges::transform(kChebyshev[1], exact.begin(), Interpolant<kNodes>(positions, values));
  }
  exact.front() /= 2;
  exact.back() /= 2;
  Values series{};
  for (std::size_t k = 0; k < kNodes; ++k) {
    for (std::size_t j = 0; j < kNodes; ++j) series[k] += exact[j] * kChebyshev[k][j];
    series[k] /= k == 0 || k == kDegree ? kDegree : kDegree / 2;
  }
  return series;
}

void integrate_series(Panel& panel, const Values& density) {
  const auto at = [&](std::size_t k) { return k < kNodes ? density[k] : 0; };
  for (std::size_t k = 1; k <= kNodes; ++k) {
    const double lower = k == 1 ? 2 * density[0] : density[k - 1];
    panel.series[k] = width(panel) * (lower - at(k + 1)) / static_cast<double>(4 * k);
  }
  panel.series[0] = -clenshaw(panel.series, -1);
  panel.mass = std::max(clenshaw(panel.series, 1), 0.0);
  panel.error = width(panel) * (std::abs(density[kDegree]) + std::abs(density[kDegree - 1]));
}

// Fits height * distance^(power - 1) to the middle node and the far end.
void integrate_pole(Panel& panel, const Values& nodes, const Values& values) {
  const bool at_low = panel.kind == Panel::Kind::kPoleAtLow;
  const double pole = at_low ? panel.low : panel.high;
  const std::size_t far = at_low ? kDegree : 0;
  if (values[far] == 0 || values[kDegree / 2] == 0) return;
  const double distance = std::abs(nodes[far] - pole);
  panel.power = 1 + std::log(values[far] / values[kDegree / 2]) /
                        std::log(distance / std::abs(nodes[kDegree / 2] - pole));
  if (!(panel.power > 1e-3)) refuse("pdf has a pole at ", pole, " whose integral is infinite");
  panel.mass =
      values[far] * distance * std::pow(width(panel) / distance, panel.power) / panel.power;
}

// The surveyed points strictly inside a panel, as a range of indices.
std::pair<std::size_t, std::size_t> surveyed(const Panel& panel, const Survey& survey) {
  const auto first = survey.points.begin();
  return {std::ranges::upper_bound(survey.points, panel.low) - first,
          std::ranges::lower_bound(survey.points, panel.high) - first};
}

// Whether the survey saw something that falls between the nodes.
bool misses_something(const Panel& panel, const Values& density, const Survey& survey) {
  const auto [first, end] = surveyed(panel, survey);
  const double allowed = (10 * kPanelTolerance * survey.mass) / width(panel);
  for (std::size_t i = first; i < end; ++i) {
    const double x = survey.points[i];
    // Skip points that are crowded against an anchor, since they stand for next to no width.
    if (survey.points[i + 1] - survey.points[i - 1] < 0x1p-46 * width(panel)) continue;
    if (std::abs(clenshaw(density, position(panel, x)) - survey.values[i]) > allowed) return true;
  }
  return false;
}

// Integrates over a panel, and tells whether that is final.
bool settle(Panel& panel, std::span<const double> results, const Survey& survey) {
  const Values nodes = nodes_of(panel);
  Values values{};
  std::ranges::copy(results, values.begin());
  if (panel.kind != Panel::Kind::kSeries) {
    integrate_pole(panel, nodes, values);
    return true;
  }
  if (width(panel) < 512 * spacing(panel)) {  // too few doubles to tell the nodes apart
    integrate_series(panel, {values[kDegree / 2]});
    const auto [least, most] = std::ranges::minmax(values);
    panel.error = width(panel) * (most - least);
    return true;
  }
  const Values density = series_through(panel, nodes, values);
  integrate_series(panel, density);
  if (width(panel) < 1024 * spacing(panel)) return true;
  return panel.error <= kPanelTolerance * survey.mass && !misses_something(panel, density, survey);
}

// The survey's points crowd towards the anchors, so their median splits a range of magnitudes.
double split_point(const Panel& panel, const Survey& survey) {
  const auto [first, end] = surveyed(panel, survey);
  return end >= first + 8 ? survey.points[(first + end) / 2] : panel.low + width(panel) / 2;
}

std::vector<Panel> first_panels(const Survey& survey) {
  std::vector<Panel> panels;
  double low = survey.points.front();
  for (const double anchor : survey.anchors) {
    if (anchor <= low || anchor >= survey.points.back()) continue;
    panels.push_back(new_panel(std::exchange(low, anchor), anchor, survey.anchors));
  }
  panels.push_back(new_panel(low, survey.points.back(), survey.anchors));
  return panels;
}

std::vector<Panel> refine(model::Function& density, const Survey& survey) {
  std::vector<Panel> settled;
  std::vector<Panel> open = first_panels(survey);
  while (!open.empty()) {
    if (settled.size() + open.size() > kMostPanels) {
      refuse("pdf is too rough or noisy to integrate, as near ", open.front().low,
             ": compute it in double precision, or use RejectionSampler");
    }
    std::vector<double> nodes;
    for (const Panel& panel : open) std::ranges::copy(nodes_of(panel), std::back_inserter(nodes));
    std::vector<double> values(nodes.size());
    density.evaluate(nodes, values, {});
    std::span<const double> unread(values);
    for (Panel& panel : std::exchange(open, {})) {
      if (settle(panel, unread.first(kNodes), survey)) {
        settled.push_back(panel);
      } else {
        const double middle = split_point(panel, survey);
        open.push_back(new_panel(panel.low, middle, survey.anchors));
        open.push_back(new_panel(middle, panel.high, survey.anchors));
      }
      unread = unread.subspan(kNodes);
      jobs::checkpoint();
    }
  }
  return settled;
}

}  // namespace

double Integral::Panel::mass_below(double x) const {
  if (kind == Kind::kPoleAtLow) return mass * std::pow((x - low) / (high - low), power);
  if (kind == Kind::kPoleAtHigh) return mass * (1 - std::pow((high - x) / (high - low), power));
  return std::clamp(clenshaw(series, position(*this, x)), 0.0, mass);
}

Integral::Integral(model::Function& density, const Survey& survey)
    : panels_(refine(density, survey)) {
  std::ranges::sort(panels_, {}, &Panel::low);
  for (Panel& panel : panels_) panel.before = std::exchange(total_, total_ + panel.mass);
  const Panel& worst = *std::ranges::max_element(panels_, {}, &Panel::error);
  if (!(worst.error <= kTotalTolerance * total_)) {
    refuse("pdf cannot be integrated accurately near ", worst.low,
           ": if it has a pole or a jump there, give the exact place in points=");
  }
}

void Integral::evaluate(std::span<double> points, std::span<double> values,
                        std::span<double> /*gradients*/) {
  const Panel* panel = panels_.data();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = std::clamp(points[i], panels_.front().low, panels_.back().high);
    if (x < panel->low || x > panel->high) {
      panel = &*std::ranges::lower_bound(panels_, x, {}, &Panel::high);
    }
    values[i] = (panel->before + panel->mass_below(x)) / total_;
  }
}

std::vector<double> Integral::edges() const {
  std::vector<double> result{panels_.front().low};
  for (const Panel& panel : panels_) result.push_back(panel.high);
  return result;
}

}  // namespace randcore::sampling
