// Draws paths and letters by inversion, with one uniform a draw.
#pragma once

#include <cstdint>
#include <span>

#include "hmm/model.hpp"
#include "random/engine.hpp"

namespace randcore::hmm {

void sample_path(const Chain& chain, random::Engine& engine, std::span<std::int16_t> path);

// Fills `codes`, and ignores those of `emissions`.
void sample_letters(const Letters& emissions, std::span<const std::int16_t> path,
                    random::Engine& engine, std::span<std::uint8_t> codes);

}  // namespace randcore::hmm
