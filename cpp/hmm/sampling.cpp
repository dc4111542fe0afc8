#include "hmm/sampling.hpp"

#include <algorithm>
#include <vector>

#include "random/weights.hpp"

namespace randcore::hmm {
namespace {

// One distribution for each row of a table.
class Rows {
 public:
  explicit Rows(std::size_t width) : width_(width) {}

  void append(std::span<const double> table) {
    for (std::size_t first = 0; first < table.size(); first += width_) {
      const auto row = random::cumulative_probabilities(table.subspan(first, width_));
      cumulative_.insert(cumulative_.end(), row.begin(), row.end());
    }
  }

  // Rows are short, so counting beats a search whose branches cannot be predicted.
  std::size_t draw(std::size_t row, double uniform) const {
    const double level = random::above_zero(uniform);
    const auto sums = std::span(cumulative_).subspan(row * width_, width_);
    return static_cast<std::size_t>(
        std::ranges::count_if(sums, [level](double sum) { return sum < level; }));
  }

 private:
  std::size_t width_;
  std::vector<double> cumulative_;
};

// Sets each value in turn to next(uniform).
template <class T, class Next>
void fill(random::Engine& engine, std::span<T> values, const Next& next) {
  random::interruptibly(values, [&](std::span<T> stretch) {
    random::from_uniforms(engine, stretch, [&](auto uniforms, std::span<T> part) {
      for (std::size_t t = 0; t < part.size(); ++t) part[t] = static_cast<T>(next(uniforms[t]));
    });
  });
}

}  // namespace

void sample_path(const Chain& chain, random::Engine& engine, std::span<std::int16_t> path) {
  Rows rows(chain.states());
  rows.append(chain.transitions);
  rows.append(chain.start);
  std::size_t state = chain.states();
  fill(engine, path, [&](double uniform) { return state = rows.draw(state, uniform); });
}

void sample_letters(const Letters& emissions, std::span<const std::int16_t> path,
                    random::Engine& engine, std::span<std::uint8_t> codes) {
  Rows rows(emissions.letters);
  rows.append(emissions.probabilities);
  auto state = path.begin();
  const auto next_state = [&] { return static_cast<std::size_t>(*state++); };
  if (emissions.order == 0) {
    return fill(engine, codes, [&](double uniform) { return rows.draw(next_state(), uniform); });
  }
  std::size_t before = emissions.letters;
  fill(engine, codes, [&](double uniform) {
    return before = rows.draw(next_state() * emissions.contexts() + before, uniform);
  });
}

}  // namespace randcore::hmm
