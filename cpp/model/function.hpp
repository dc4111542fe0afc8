// The user's function, as the kernels see it: many points in, one value a point out.
#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <vector>

namespace randcore::model {

class Function {
 public:
  virtual ~Function() = default;

  // `points` holds one row for each value, and the function may overwrite it. `gradients` is
  // shaped like `points`, or is empty if none are wanted.
  virtual void evaluate(std::span<double> points, std::span<double> values,
                        std::span<double> gradients) = 0;
};

// A C function: double f(int n, double* x), perhaps followed by the arguments double* gradient
// and void* data. One that only fills the gradient may return void.
class CompiledFunction final : public Function {
 public:
  struct Failed : std::exception {};

  struct Signature {
    bool returns_value;
    bool fills_gradient;
    bool takes_data;
  };

  CompiledFunction(void* address, Signature signature, void* data)
      : address_(address), signature_(signature), data_(data) {}

  void evaluate(std::span<double> points, std::span<double> values,
                std::span<double> gradients) override;

  // A C function cannot throw. Whoever learns that this thread's call has failed says so here, and
  // `evaluate` then throws Failed instead of using the value.
  static void fail();

  // Likewise, but `evaluate` goes on, with NaN for this call's results.
  static void discard();

 private:
  double call(std::span<double> point, double* gradient) const;

  void* address_;
  Signature signature_;
  void* data_;
  bool quick_ = false;  // so quick that a checkpoint after each point would slow it down
  std::vector<double> unwanted_;
};

// Takes the values from one function and the gradients from another.
class WithGradient final : public Function {
 public:
  WithGradient(Function& value, Function& gradient) : value_(value), gradient_(gradient) {}

  void evaluate(std::span<double> points, std::span<double> values,
                std::span<double> gradients) override;

 private:
  Function& value_;
  Function& gradient_;
  std::vector<double> copy_;
};

}  // namespace randcore::model
