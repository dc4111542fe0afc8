// One of NumPy's own engines, carried on by ours for the length of a call.
//
// The kernels here give NumPy's values to the bit, so each does NumPy's arithmetic in NumPy's
// order, and calls the system's exp, log and pow where NumPy does. They gain by taking the engine's
// outputs in blocks, and never take one that NumPy would have left.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

#include "numpy_random/pcg64.hpp"
#include "random/mt19937.hpp"

namespace randcore::numpy_random {

using random::kBatch;

// What Python has found out about a generator, and about the NumPy that it comes from.
struct Dialect {
  explicit Dialect(unsigned bits)
      : twister((bits & 1) != 0),
        high_first((bits & 2) != 0),
        fused((bits & 4) != 0),
        legacy((bits & 8) != 0),
        log1p((bits & 16) != 0),
        stirling((bits & 32) != 0) {}

  bool twister;     // MT19937, or else PCG64
  bool high_first;  // the order in memory of the halves of a 128-bit integer
  bool fused;       // whether NumPy's compiler rounds a b + c once
  bool legacy;      // RandomState's algorithms, or else Generator's

  // Two corrections to Generator's binomial, which older releases lack.
  bool log1p;     // P(0) is exp(n log1p(-p)), not exp(n log(1 - p))
  bool stirling;  // the signs and the first coefficient of Stirling's series are right
};

// The layouts of NumPy's own structures.
struct NumpyPcg64 {
  std::uint64_t (*numbers)[4];  // the state, then the increment
  int half_waits;
  std::uint32_t half;
};
struct NumpyMt19937 {
  std::uint32_t key[random::Mt19937::kWords];
  int position;
};
struct NumpySpareNormal {
  int waits;
  double value;
};

class Stream {
 public:
  // Reads NumPy's state, and writes it back when destroyed. Only a RandomState has a `spare`.
  Stream(Dialect how, void* state, NumpySpareNormal* spare);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] random::Engine& engine() const { return *engine_; }

  // NumPy's next_uint64 and next_double, for each place of `out`.
  void take(std::span<std::uint64_t> out);
  void take(std::span<double> out) { engine_->uniforms(out); }

  // What next_double makes of the bits that next_uint64 would have given.
  [[nodiscard]] double uniform_of(std::uint64_t bits) const {
    constexpr std::uint64_t kLow = (1 << 26) - 1;
    const std::uint64_t whole = (bits >> 11 & ~kLow) | (bits >> (dialect.twister ? 6 : 11) & kLow);
    return static_cast<double>(static_cast<std::int64_t>(whole)) * 0x1p-53;
  }

  // a b + c, as NumPy rounds it.
  [[nodiscard]] double multiply_add(double a, double b, double c) const {
    return dialect.fused ? std::fma(a, b, c) : a * b + c;
  }

  const Dialect dialect;

 private:
  void* state_;
  NumpySpareNormal* spare_;
  std::variant<std::monostate, Pcg64, random::Mt19937> engines_;
  random::Engine* engine_;
};

// Hands out a stream's 64-bit words or uniforms one by one. It is small, so that it stays in
// registers while a loop runs.
template <class T>
struct Reader {
  T next() {
    if (position == end) [[unlikely]] {
      position = buffer;
      end = buffer + std::min(owed, kBatch);
      stream->take(std::span(buffer, end));
    }
    return *position++;
  }

  Stream* stream;
  T* buffer;
  T* position;
  T* end;
  std::size_t owed;  // the values still to make, each of which takes an item or more
};

}  // namespace randcore::numpy_random
