#include "numpy_random/stream.hpp"

namespace randcore::numpy_random {

Stream::Stream(Dialect how, void* state, NumpySpareNormal* spare)
    : dialect(how), state_(state), spare_(spare) {
  if (dialect.twister) {
    const auto& theirs = *static_cast<NumpyMt19937*>(state);
    auto& ours = engines_.emplace<random::Mt19937>();
    ours.set_state(theirs.key, static_cast<std::size_t>(theirs.position), false);
    engine_ = &ours;
  } else {
    const auto& theirs = *static_cast<NumpyPcg64*>(state);
    const auto& numbers = *theirs.numbers;
    const int high = dialect.high_first ? 0 : 1;
    auto& ours = engines_.emplace<Pcg64>(Wide{numbers[high], numbers[1 - high]},
                                         Wide{numbers[2 + high], numbers[3 - high]});
    ours.half_waits = theirs.half_waits != 0;
    ours.half = theirs.half;
    engine_ = &ours;
  }
  if (spare != nullptr && spare->waits != 0) engine_->spare_normal = spare->value;
}

Stream::~Stream() {
  if (const auto* pcg = std::get_if<Pcg64>(&engines_)) {
    auto& theirs = *static_cast<NumpyPcg64*>(state_);
    const int high = dialect.high_first ? 0 : 1;
    (*theirs.numbers)[high] = pcg->state.high;
    (*theirs.numbers)[1 - high] = pcg->state.low;
    theirs.half_waits = pcg->half_waits ? 1 : 0;
    theirs.half = pcg->half;
  } else if (const auto* twister = std::get_if<random::Mt19937>(&engines_)) {
    auto& theirs = *static_cast<NumpyMt19937*>(state_);
    std::ranges::copy(twister->key(), theirs.key);
    theirs.position = static_cast<int>(twister->position());
  }
  if (spare_ != nullptr && (spare_->waits != 0 || engine_->spare_normal)) {
    *spare_ = {engine_->spare_normal ? 1 : 0, engine_->spare_normal.value_or(0)};
  }
}

void Stream::take(std::span<std::uint64_t> out) {
  if (auto* pcg = std::get_if<Pcg64>(&engines_)) return pcg->raws(out);
  alignas(64) std::uint32_t words[2 * kBatch];
  random::in_parts(out, kBatch, [&](std::span<std::uint64_t> part) {
    engine_->words({words, 2 * part.size()});
    for (std::size_t i = 0; i < part.size(); ++i) {
      part[i] = std::uint64_t{words[2 * i]} << 32 | words[2 * i + 1];
    }
  });
}

}  // namespace randcore::numpy_random
