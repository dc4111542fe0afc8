#include "numpy_random/ziggurat.hpp"

#include <cmath>

namespace randcore::numpy_random {
namespace {

double next_uniform(Words& words) { return words.stream->uniform_of(words.next()); }

// Each kind of point has the log of the density there, the log of the density at its layer's outer
// edge, and a way to draw from the tail, which the first layer stands for.
struct Normal : NormalPoint {
  using NormalPoint::NormalPoint;

  [[nodiscard]] bool in_tail() const { return layer == kNormalLayers.data(); }
  [[nodiscard]] double exponent() const { return -0.5 * value * value; }
  [[nodiscard]] double edge_exponent() const { return -0x1p103 * layer->step * layer->step; }

  // Marsaglia's (1964) method.
  double tail(Words& words) const {
    constexpr double kStart = 3.6541528853610087963519472518;
    constexpr double kOverStart = 0.27366123732975827203338247596;
    while (true) {
      const double excess = -kOverStart * std::log1p(-next_uniform(words));
      const double wait = -std::log1p(-next_uniform(words));
      if (wait + wait > excess * excess) return ((point & 0x100) != 0 ? -1 : 1) * (kStart + excess);
    }
  }
};

// From the lowest bit up, a word holds three unused bits, the layer and the point.
struct Exponential {
  explicit Exponential(std::uint64_t word)
      : layer(&kExponentialLayers[word >> 3 & 0xff]),
        point(static_cast<std::int64_t>(word >> 11)),
        value(static_cast<double>(point) * layer->step) {}

  [[nodiscard]] bool in_tail() const { return layer == kExponentialLayers.data(); }
  [[nodiscard]] double exponent() const { return -value; }
  [[nodiscard]] double edge_exponent() const { return -0x1p53 * layer->step; }

  static double tail(Words& words) {
    return 7.6971174701310497140446280481 - std::log1p(-next_uniform(words));
  }

  const Layer* layer;
  std::int64_t point;
  double value;
};

// Whether a uniform height within the layer lies below the density. That is e^depth times the
// height of the layer's foot, and three terms of the series settle nearly every case.
template <class Point>
inline bool under_curve(const Stream& stream, const Point& x, double uniform) {
  const double foot = x.layer->height;
  const double height = stream.multiply_add((x.layer - 1)->height - foot, uniform, foot);
  const double depth = x.exponent() - x.edge_exponent();
  const double gap = height - foot * (1 + depth * (1 + 0.5 * depth));
  if (std::abs(gap) > foot * (0.5 * depth * depth * depth + 1e-9)) return gap < 0;
  return height < std::exp(x.exponent());
}

template <class Point>
double draw_one(Words& words) {
  while (true) {
    const Point x(words.next());
    if (x.point < x.layer->core) return x.value;
    if (x.in_tail()) return x.tail(words);
    if (under_curve(*words.stream, x, next_uniform(words))) return x.value;
  }
}

template <class Point>
void draw_many(Stream& stream, std::span<double> out) {
  alignas(64) std::uint64_t buffer[kBatch];
  Words words{&stream, buffer, buffer, buffer, 0};
  for (double* to = out.data(); to != out.data() + out.size();) {
    words.owed = out.data() + out.size() - to;
    *to++ = draw_one<Point>(words);

    // The reader holds no more words than values are owed. Its last is left to draw_one().
    std::uint64_t* next = words.position;
    for (const std::uint64_t* const last = words.end - 1; next < last; ++next) {
      const Point x(*next);
      *to = x.value;
      if (x.point < x.layer->core) [[likely]] {
        ++to;
      } else if (x.in_tail()) {
        break;
      } else {
        to += static_cast<int>(under_curve(stream, x, stream.uniform_of(*++next)));
      }
    }
    words.position = next;
  }
}

}  // namespace

void ziggurat_normals(Stream& stream, std::span<double> out) { draw_many<Normal>(stream, out); }

void ziggurat_exponentials(Stream& stream, std::span<double> out) {
  draw_many<Exponential>(stream, out);
}

double ziggurat_normal(Words& words) { return draw_one<Normal>(words); }

}  // namespace randcore::numpy_random
