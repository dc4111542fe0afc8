// The user's function, as the samplers see it: many points in, one value a point out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

namespace randcore::sampling {

class Function {
 public:
  virtual ~Function() = default;

  // `points` holds one row for each value. The function may overwrite it.
  virtual void evaluate(std::span<double> points, std::span<double> values) = 0;
};

// double f(int n, double* x), or the same with a last argument void* data.
class CompiledFunction final : public Function {
 public:
  struct Failed : std::exception {};

  CompiledFunction(void* address, bool takes_data, void* data)
      : address_(address), takes_data_(takes_data), data_(data) {}

  void evaluate(std::span<double> points, std::span<double> values) override;

  // A C function cannot throw. Whoever learns during a call that it has failed says so here, and
  // `evaluate` then throws Failed instead of using the value.
  void fail() { failed_ = true; }

  // Likewise, but `evaluate` goes on, with NaN for this call's value.
  void discard() { discarded_ = true; }

 private:
  double call(std::span<double> point) const;

  void* address_;
  bool takes_data_;
  void* data_;
  bool failed_ = false;
  bool discarded_ = false;
  bool quick_ = false;  // so quick that a checkpoint after each point would slow it down
};

// A log density has returned NaN or +inf.
struct BadValue : std::exception {
  BadValue(std::span<const double> where, double what)
      : point(where.begin(), where.end()), value(what) {}

  std::vector<double> point;
  double value;
};

// A log density on a box, which is never called outside it.
//
// With `unfold`, the box is stretched over all of space and the Jacobian is added: a coordinate u
// stands for low + e^u, high - e^u, or low + (high - low) / (1 + e^-u).
class Target {
 public:
  Target(Function& log_density, std::span<const double> low, std::span<const double> high,
         bool unfold);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }

  // Gives -inf outside the box and where a coordinate is not finite. NaN and +inf throw BadValue,
  // or count as -inf when `forgiving`.
  void evaluate(std::span<const double> points, std::span<double> values, bool forgiving = false);

  // Turns rows of unfolded coordinates into the user's, in place, and back.
  void fold(std::span<double> points) const;
  void unfold(std::span<double> points) const;

 private:
  struct Bound {
    std::size_t coordinate;
    double low;
    double high;

    // Replaces u by x, and returns ln |dx/du| up to a constant.
    double fold(double& value) const;
    [[nodiscard]] double unfold(double value) const;
  };

  // Folds one point, and returns its log Jacobian, or -inf if it is outside the box.
  [[nodiscard]] double admit(std::span<double> point) const;

  Function& log_density_;
  std::size_t dimension_;
  bool unfolded_;
  std::vector<Bound> bounds_;
  std::vector<double> admitted_;
  std::vector<double> results_;
};

}  // namespace randcore::sampling
