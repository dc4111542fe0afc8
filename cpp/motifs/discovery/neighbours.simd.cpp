#include "motifs/discovery/neighbours.hpp"

#include <bit>

#include "simd/batch.hpp"

namespace randcore::motifs::discovery {
namespace {

using Bytes = simd::Batch<std::uint8_t>;

// Stores `distances_at(window)` for each vector of windows, and lists the nearest.
template <class DistancesAt>
void set_distances(Neighbours& neighbours, const DistancesAt& distances_at) {
  std::uint8_t* distances = neighbours.distances.data();
  std::uint32_t* nearest = neighbours.nearest.data();
  std::size_t begin = 0;
  std::size_t count = 0;
  int total = 0;
  for (std::size_t sequence = 0; sequence < neighbours.ends.size(); ++sequence) {
    const std::size_t end = neighbours.ends[sequence];
    Bytes least(255);
    for (std::size_t window = begin; window < end; window += Bytes::size) {
      const Bytes values = distances_at(window);
      values.store_unaligned(distances + window);
      least = xsimd::min(least, values);
    }
    const Bytes target(xsimd::reduce_min(least));
    total += target.first();
    for (; begin < end; begin += Neighbours::kBlock) {
      std::uint64_t found = 0;
      for (std::size_t lane = 0; lane < Neighbours::kBlock; lane += Bytes::size) {
        found |= (Bytes::load_unaligned(distances + begin + lane) == target).mask() << lane;
      }
      // A block seldom has two, so the first is taken without a branch.
      do {
        nearest[count] = static_cast<std::uint32_t>(begin + std::countr_zero(found));
        count += found != 0 ? 1 : 0;
        found &= found - 1;
      } while (found != 0);
    }
    neighbours.nearest_ends[sequence] = count;
  }
  neighbours.total_distance = total;
}

}  // namespace

template <simd::Target kTarget>
void Distances<kTarget>::measure(Neighbours& neighbours, std::span<const std::uint8_t> word) {
  std::array<Bytes, kMaxWordWidth> letters;
  for (std::size_t column = 0; column < word.size(); ++column) letters[column] = word[column];
  const std::uint8_t* codes = neighbours.codes.data();
  const std::uint8_t* handicaps = neighbours.handicaps.data();
  set_distances(neighbours, [&](std::size_t window) {
    Bytes values =
        Bytes::load_unaligned(handicaps + window) + static_cast<std::uint8_t>(word.size());
    for (std::size_t column = 0; column < word.size(); ++column) {
      values =
          xsimd::decr_if(values, Bytes::load_unaligned(codes + window + column) == letters[column]);
    }
    return values;
  });
}

template <simd::Target kTarget>
void Distances<kTarget>::update(Neighbours& neighbours, int column, std::uint8_t from,
                                std::uint8_t to) {
  const std::uint8_t* codes = neighbours.codes.data() + column;
  const std::uint8_t* distances = neighbours.distances.data();
  set_distances(neighbours, [=](std::size_t window) {
    const Bytes letters = Bytes::load_unaligned(codes + window);
    const Bytes values = Bytes::load_unaligned(distances + window);
    return xsimd::decr_if(xsimd::incr_if(values, letters == Bytes(from)), letters == Bytes(to));
  });
}

template struct Distances<simd::kTarget>;

}  // namespace randcore::motifs::discovery
