// An attempt takes a normal z and then a uniform u, whatever the shape, unless z is so far below 0
// that NumPy drops it at once. So attempts are read in long runs, and judged in a second loop.
#include <cmath>
#include <utility>

#include "numpy_random/continuous.hpp"
#include "numpy_random/ziggurat.hpp"

namespace randcore::numpy_random {
namespace {

struct Attempts {
  void add(double normal, double uniform) {
    z[count] = normal;
    u[count++] = uniform;
  }

  std::size_t count = 0;
  double z[kBatch];
  double u[kBatch];
};

// Generator's draws. add_plain() adds attempts, up to `wanted` in all, for as long as the reader
// holds their items and nothing unusual happens, such as a normal below `least`.
struct Modern {
  using Item = std::uint64_t;

  static double uniform(Words& words) { return words.stream->uniform_of(words.next()); }
  static double normal(Words& words) { return ziggurat_normal(words); }

  static void add_plain(Words& words, double least, std::size_t wanted, Attempts& attempts) {
    const std::uint64_t* const next = words.position;
    const std::size_t first = attempts.count;
    const std::size_t most = std::min<std::size_t>(wanted - first, (words.end - next) / 2);
    std::size_t i = 0;
    for (; i < most; ++i) {
      const NormalPoint x(next[2 * i]);
      if (x.point >= x.layer->core || x.value < least) break;
      attempts.z[first + i] = x.value;
      attempts.u[first + i] = words.stream->uniform_of(next[2 * i + 1]);
    }
    attempts.count += i;
    words.position += 2 * i;
  }
};

// RandomState's draws. A point in the circle gives two normals, and the next pair their uniforms.
struct Legacy {
  using Item = double;

  static double uniform(Reader<double>& uniforms) { return uniforms.next(); }

  static double normal(Reader<double>& uniforms) {
    auto& spare = uniforms.stream->engine().spare_normal;
    if (const auto waiting = std::exchange(spare, std::nullopt)) return *waiting;
    while (true) {
      const double x = 2 * uniforms.next() - 1;
      const double y = 2 * uniforms.next() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      double pair[] = {y, x};
      points_to_normals({&square, 1}, pair);
      spare = pair[1];
      return pair[0];
    }
  }

  static void add_plain(Reader<double>& uniforms, double least, std::size_t wanted,
                        Attempts& attempts) {
    if (uniforms.stream->engine().spare_normal) return;
    const double innermost = std::exp(-0.5 * least * least);  // |z| <= sqrt(-2 ln square)
    double squares[kBatch / 2];
    double* const z = attempts.z + attempts.count;
    double* const u = attempts.u + attempts.count;
    const std::size_t most = (wanted - attempts.count) / 2;
    std::size_t kept = 0;
    std::size_t took = 0;  // 1 if the last pair was a point, so that this one is its uniforms
    double* next = uniforms.position;
    for (; kept < most && uniforms.end - next >= 4; next += 2) {
      const double x = 2 * next[0] - 1;
      const double y = 2 * next[1] - 1;
      const double square = x * x + y * y;
      if (square <= innermost && took == 0) break;
      squares[kept] = square;
      z[2 * kept] = y;
      z[2 * kept + 1] = x;
      std::copy_n(next + 2, 2, u + 2 * kept);
      took = static_cast<std::size_t>(square < 1) & ~took;
      kept += took;
    }
    points_to_normals({squares, kept}, z);
    attempts.count += 2 * kept;
    uniforms.position = next + 2 * took;
  }
};

// The constants of each gamma of a batch, in the order of drawing.
struct Shapes {
  void prepare(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      d[i] -= 1.0 / 3;
      c[i] = 1 / std::sqrt(9 * d[i]);
    }
    least = -0.999 / *std::max_element(c, c + count);
  }

  double d[kBatch];  // the shape, until it is prepared
  double c[kBatch];
  double least;  // No normal from here up is dropped at once.
};

// Appends the accepted attempts to the `made` gammas, and returns how many there are then.
std::size_t judge(const Attempts& attempts, const Shapes& shapes, std::size_t made,
                  double* gammas) {
  for (std::size_t i = 0; i < attempts.count; ++i) {
    const double z = attempts.z[i];
    const double u = attempts.u[i];
    const double d = shapes.d[made];
    const double root = 1 + shapes.c[made] * z;
    const double v = root * root * root;
    gammas[made] = d * v;
    // The log of the chance to accept is above -z^4 / (108 d min(1, root)). That leaves far fewer
    // attempts to the logarithms than NumPy's squeeze does, and keeps clear of their rounding.
    const double twice_least = root + 1 - std::abs(root - 1);  // min() would become a branch.
    if ((1 - u - 1e-12 * d) * (54 * d) * twice_least > (z * z) * (z * z) ||
        u < 1 - 0.0331 * (z * z) * (z * z) ||
        std::log(u) < 0.5 * z * z + d * (1 - v + std::log(v))) {
      ++made;
    }
  }
  return made;
}

// Draws `count` gammas, when `later` more are to follow from the same reader.
template <class Draws>
void draw_batch(Reader<typename Draws::Item>& reader, const Shapes& shapes, std::size_t count,
                std::size_t later, double* gammas) {
  Attempts attempts;
  for (std::size_t made = 0; made < count; made = judge(attempts, shapes, made, gammas)) {
    attempts.count = 0;
    while (true) {
      Draws::add_plain(reader, shapes.least, count - made, attempts);
      if (made + attempts.count == count) break;
      reader.owed = later + count - made - attempts.count;
      const double z = Draws::normal(reader);
      if (z < shapes.least) {  // Its fate depends on its shape, and so on all before it.
        made = judge(attempts, shapes, made, gammas);
        attempts.count = 0;
        if (1 + shapes.c[made] * z <= 0) continue;
      }
      attempts.add(z, Draws::uniform(reader));
    }
  }
}

// Draws a gamma of each `given` shape in turn for each value, and calls finish(gammas, values).
template <class Draws, class Finish>
void from_gammas(Stream& stream, std::span<Parameter* const> given, std::span<double> out,
                 const Finish& finish) {
  alignas(64) typename Draws::Item buffer[kBatch];
  Reader<typename Draws::Item> reader{&stream, buffer, buffer, buffer, 0};
  const std::size_t each = given.size();
  const bool constant = given.front()->constant() && given.back()->constant();
  Shapes shapes;
  double gammas[kBatch];
  std::size_t later = out.size() * each;
  random::in_parts(out, kBatch / each, [&](std::span<double> part) {
    const std::size_t count = part.size() * each;
    if (!constant || part.data() == out.data()) {
      for (std::size_t k = 0; k < each; ++k) {
        given[k]->read(part);
        for (std::size_t i = 0; i < part.size(); ++i) shapes.d[i * each + k] = part[i];
      }
      shapes.prepare(count);
    }
    later -= count;
    draw_batch<Draws>(reader, shapes, count, later, gammas);
    finish(gammas, part);
  });
}

template <class Finish>
void in_dialect(Stream& stream, std::initializer_list<Parameter*> shapes, std::span<double> out,
                const Finish& finish) {
  stream.dialect.legacy ? from_gammas<Legacy>(stream, shapes, out, finish)
                        : from_gammas<Modern>(stream, shapes, out, finish);
}

}  // namespace

void gamma(Stream& stream, Parameter& shape, Parameter& scale, std::span<double> out) {
  in_dialect(stream, {&shape}, out, [&](const double* gammas, std::span<double> values) {
    scale.read(values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= gammas[i];
  });
}

void beta(Stream& stream, Parameter& a, Parameter& b, std::span<double> out) {
  in_dialect(stream, {&a, &b}, out, [](const double* gammas, std::span<double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = gammas[2 * i] / (gammas[2 * i] + gammas[2 * i + 1]);
    }
  });
}

}  // namespace randcore::numpy_random
