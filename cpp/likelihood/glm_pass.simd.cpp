#include "likelihood/glm_pass.hpp"

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "jobs/checkpoint.hpp"
#include "likelihood/responses.hpp"

namespace randcore::likelihood {
namespace {

constexpr std::size_t kLanes = Doubles::size;
constexpr std::size_t kBlock = 512;

Doubles load(const double* values) { return Doubles::load_unaligned(values); }

// Adds to `out` the products of `weighted` with neighbouring columns. It takes up to `Count` at a
// time, as one sum alone would wait on each of its additions.
template <std::size_t Count = 8>
XSIMD_INLINE void add_products(const double* weighted, const double* columns, std::size_t stride,
                               std::size_t length, std::span<double> out) {
  while (out.size() >= Count) {
    std::array<Doubles, Count> sums;
    sums.fill(Doubles(0.0));
    for (std::size_t i = 0; i < length; i += kLanes) {
      const Doubles left = load(weighted + i);
      for (std::size_t k = 0; k < Count; ++k) {
        sums[k] = xsimd::fma(left, load(columns + k * stride + i), sums[k]);
      }
    }
    for (std::size_t k = 0; k < Count; ++k) out[k] += xsimd::reduce_add(sums[k]);
    if (out.size() == Count) return;
    out = out.subspan(Count);
    columns += Count * stride;
  }
  if constexpr (Count > 1) add_products<Count - 1>(weighted, columns, stride, length, out);
}

// Adds a block's share of X' slopes and, if there are curvatures, of X' diag(curvatures) X.
void add_block(const GlmData& data, std::size_t start, std::size_t length, const double* slopes,
               const double* curvatures, GlmSums& sums) {
  if (data.columns == 0) return;
  const double* columns = &data.design[start];
  add_products(slopes, columns, data.size, length, sums.gradient);
  if (curvatures == nullptr) return;
  alignas(64) double weighted[kBlock];
  for (std::size_t j = 0; j < data.columns; ++j) {
    for (std::size_t i = 0; i < length; i += kLanes) {
      (load(curvatures + i) * load(columns + j * data.size + i)).store_aligned(weighted + i);
    }
    add_products(weighted, columns, data.size, length,
                 {&sums.information[j * data.columns], j + 1});
  }
}

template <class Response>
constexpr bool kHasDispersion = requires { &Response::by_dispersion; };

template <class Response>
void pass(const GlmData& data, std::span<const double> coefficients, double dispersion,
          GlmStage stage, GlmSums& sums) {
  const bool by_dispersion = stage == GlmStage::kDispersion;
  const Curve at_zero = by_dispersion ? stirling_error(dispersion) : Curve{0.0, 0.0, 0.0};
  std::ranges::fill(sums.gradient, 0.0);
  const bool informs = !by_dispersion && !sums.information_known;
  if (informs) std::ranges::fill(sums.information, 0.0);
  Doubles value(0.0);
  Doubles counted(0.0);
  Doubles first(0.0);
  Doubles second(0.0);
  alignas(64) double slopes[kBlock];
  alignas(64) double curvatures[kBlock];
  for (std::size_t start = 0; start < data.size; start += kBlock) {
    if (start > 0 || data.columns > 32) jobs::checkpoint();
    const std::size_t length = std::min(kBlock, data.size - start);
    for (std::size_t i = start; i < start + length; i += kLanes) {
      Doubles predictor = load(&data.offsets[i]);
      for (std::size_t j = 0; j < data.columns; ++j) {
        predictor =
            xsimd::fma(load(&data.design[j * data.size + i]), Doubles(coefficients[j]), predictor);
      }
      const responses::Observation seen{load(&data.y[i]), load(&data.trials[i]), dispersion};
      Doubles weight = load(&data.weights[i]);
      responses::Term term{0.0, 0.0, 0.0};
      if (stage == GlmStage::kCoefficients) {
        term = Response::term(seen, predictor);
        weight *= term.counts;
      } else if (stage == GlmStage::kStart) {
        const responses::Guess guess = Response::guess(seen);
        term = {0.0, guess.weight * (guess.predictor - predictor), guess.weight};
      } else if constexpr (kHasDispersion<Response>) {
        const auto terms = Response::by_dispersion(seen, predictor, at_zero);
        term = {terms[0], terms[3], 0.0};
        first = xsimd::fma(weight, terms[1], first);
        second = xsimd::fma(weight, terms[2], second);
      }
      value = xsimd::fma(weight, term.value, value);
      counted += weight;
      (weight * term.slope).store_aligned(slopes + (i - start));
      (weight * term.curvature).store_aligned(curvatures + (i - start));
    }
    add_block(data, start, length, slopes, informs ? curvatures : nullptr, sums);
  }
  sums.value = xsimd::reduce_add(value);
  if (by_dispersion) {
    sums.first = xsimd::reduce_add(first);
    sums.second = xsimd::reduce_add(second);
  } else {
    sums.counted = xsimd::reduce_add(counted);
  }
}

template <class Response>
constexpr GlmFamily about() {
  return {Response::kName, std::is_same_v<Response, responses::Normal>, &pass<Response>};
}

}  // namespace

template <simd::Target T>
GlmFamily GlmPasses<T>::family(std::string_view name) {
  using namespace responses;
  for (const GlmFamily& family :
       {about<Normal>(), about<Binomial>(), about<Gamma>(), about<NegativeBinomial>()}) {
    if (family.name == name) return family;
  }
  throw std::invalid_argument("no such response");
}

template struct GlmPasses<simd::kTarget>;

}  // namespace randcore::likelihood
