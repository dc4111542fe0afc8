// The search for a long word whose every copy has several letters changed.
//
// No copy is then near enough to the word for EM to start from, and a matrix spreads its
// probability over more variants than occur. So the motif is taken to be a word and a radius, with
// every variant within that many changes equally likely, and is sought by pattern branching (Price,
// Ramabhadran and Pevzner 2003): start from a window, and keep making the one change that brings
// the word closest to its nearest neighbour in every sequence.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motifs/discovery/posterior.hpp"
#include "simd/dispatch.hpp"

namespace randcore::motifs::discovery {

constexpr int kMaxWordWidth = 32;

struct Ball {
  std::vector<std::uint8_t> word;
  int radius = 0;
  double evidence = 0;  // The log Bayes factor of this word alone, times its prior.
};

// Branches from up to `starts` windows of a DNA problem, and stops early once the evidence passes
// `enough`. A start takes time in proportion to the letters of the first few dozen sequences.
Ball search_neighbours(const Problem& problem, int width, std::size_t starts, double enough);

Posterior expect(const Problem& problem, const Ball& ball);

// Each sequence's windows on both strands, in a block of whole vectors, and their distances from a
// word. The distances of padding and of windows with a missing code start high and stay so.
struct Neighbours {
  static constexpr std::size_t kBlock = 64;
  static constexpr std::uint8_t kFar = 128;

  std::vector<std::uint8_t> codes;
  std::vector<std::uint8_t> handicaps;
  std::vector<std::size_t> ends;
  std::vector<std::uint8_t> distances;

  // The windows at the least distance in each sequence.
  std::vector<std::uint32_t> nearest;
  std::vector<std::size_t> nearest_ends;
  int total_distance = 0;
};

template <simd::Target>
struct Distances {
  static void measure(Neighbours& neighbours, std::span<const std::uint8_t> word);
  // Follows a change to one letter of the word.
  static void update(Neighbours& neighbours, int column, std::uint8_t from, std::uint8_t to);
};

}  // namespace randcore::motifs::discovery
