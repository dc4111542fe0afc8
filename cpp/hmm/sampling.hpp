// Draws paths and letters by inversion, with one uniform a draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "hmm/model.hpp"
#include "random/engine.hpp"

namespace randcore::hmm {

void sample_path(const Chain& chain, random::Engine& engine, std::span<std::int16_t> path);

// `probabilities` has a row of `letters` for each state.
void sample_letters(std::span<const double> probabilities, std::size_t letters,
                    std::span<const std::int16_t> path, random::Engine& engine,
                    std::span<std::uint8_t> codes);

}  // namespace randcore::hmm
