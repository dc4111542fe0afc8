#include "simd/evaluate.hpp"

#include "simd/math.hpp"

namespace randcore::simd {

template <Target T>
void Functions<T>::evaluate(std::string_view name, std::span<const double> x, std::span<double> y) {
  const auto function = [name](Doubles value) {
    if (name == "log") return log(value);
    if (name == "log1p") return log1p(value);
    if (name == "exp") return exp(value);
    return name == "cos" ? cos_sin(value).first : cos_sin(value).second;
  };
  for (std::size_t i = 0; i < x.size(); ++i) y[i] = function(Doubles(x[i])).first();
}

template struct Functions<kTarget>;

}  // namespace randcore::simd
