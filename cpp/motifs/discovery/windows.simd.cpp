#include "motifs/discovery/windows.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "simd/batch.hpp"

namespace randcore::motifs::discovery {
namespace {

using Floats = simd::Batch<float>;
using Indices = simd::Batch<std::uint32_t>;
constexpr std::size_t kLanes = Floats::size;
constexpr std::size_t kVectors = 4;
constexpr std::size_t kBlock = kLanes * kVectors;
constexpr std::size_t kWidened = 1024;  // The windows whose indices are widened at a time.

// scores[indices[lane]], from a row of `entries` scores.
XSIMD_INLINE Floats look_up(const float* scores, const Indices& indices, std::uint32_t entries) {
  if constexpr (kLanes <= 4) {  // SSE2 has no permutation by a vector of indices.
    return Floats::gather(scores, indices);
  } else {
    const Indices lanes = entries == kLanes ? indices : indices & Indices(kLanes - 1);
    Floats result = xsimd::swizzle(Floats::load_unaligned(scores), lanes);
    for (std::uint32_t first = kLanes; first < entries; first += kLanes) {
      const auto here = xsimd::batch_bool_cast<float>(indices - lanes == Indices(first));
      result = xsimd::select(here, xsimd::swizzle(Floats::load_unaligned(scores + first), lanes),
                             result);
    }
    return result;
  }
}

Floats surprisals(const Problem& problem, std::size_t position, int width) {
  const std::uint32_t* running = &problem.running_surprisal[position];
  const Indices steps = Indices::load_unaligned(running + width) - Indices::load_unaligned(running);
  return xsimd::to_float(xsimd::bitwise_cast<std::int32_t>(steps)) * Problem::kStep;
}

template <std::size_t kStrands, bool kPairs>
void scan_strands(const Problem& problem, const ScoreTable& table, Range sequence, float threshold,
                  std::vector<Hit>& hits) {
  const std::array<const float*, 2> tables = {table.forward.data(), table.reverse.data()};
  alignas(64) std::uint32_t widened[kWidened + kMaxWidth];
  for (std::size_t begin = sequence.begin; begin + table.width < sequence.end; begin += kBlock) {
    const std::size_t offset = (begin - sequence.begin) % kWidened;
    if (offset == 0) {
      const std::size_t windows = std::min(kWidened, sequence.end - begin + kBlock);
      std::copy_n(&problem.indices[begin], windows + table.width, widened);
    }
    Floats sums[kStrands][kVectors];
    for (std::size_t vector = 0; vector < kVectors; ++vector) {
      const Floats background = surprisals(problem, begin + vector * kLanes, table.width);
      for (std::size_t strand = 0; strand < kStrands; ++strand) sums[strand][vector] = background;
    }
    const std::uint32_t* letters = &widened[offset];
    for (std::size_t row = 0; row < table.rows; ++row, letters += problem.group) {
      for (std::size_t vector = 0; vector < kVectors; ++vector) {
        const Indices indices = Indices::load_unaligned(letters + vector * kLanes);
        for (std::size_t strand = 0; strand < kStrands; ++strand) {
          sums[strand][vector] +=
              look_up(tables[strand] + row * table.stride, indices, kPairs ? 16 : problem.letters);
        }
      }
    }
    std::array<std::uint64_t, 2> above{};
    float scores[kStrands][kBlock];
    for (std::size_t strand = 0; strand < kStrands; ++strand) {
      for (std::size_t vector = 0; vector < kVectors; ++vector) {
        above[strand] |= (sums[strand][vector] > Floats(threshold)).mask() << (vector * kLanes);
        sums[strand][vector].store_unaligned(&scores[strand][vector * kLanes]);
      }
    }
    while ((above[0] | above[1]) != 0) {
      const auto lane = static_cast<unsigned>(std::countr_zero(above[0] | above[1]));
      if (begin + lane >= sequence.end) break;
      const std::size_t strand = (~above[0] >> lane) & 1U;
      above[strand] ^= std::uint64_t{1} << lane;
      Hit& hit = hits.emplace_back();
      hit.position = static_cast<std::uint32_t>(begin + lane);
      hit.reverse = strand == 1;
      hit.score = scores[strand][lane];
    }
  }
}

}  // namespace

template <simd::Target kTarget>
void Windows<kTarget>::scan(const Problem& problem, const ScoreTable& table, Range sequence,
                            float threshold, std::vector<Hit>& hits) {
  if (problem.both_strands) {
    scan_strands<2, true>(problem, table, sequence, threshold, hits);
  } else if (problem.group == 2) {
    scan_strands<1, true>(problem, table, sequence, threshold, hits);
  } else {
    scan_strands<1, false>(problem, table, sequence, threshold, hits);
  }
}

template struct Windows<simd::kTarget>;

}  // namespace randcore::motifs::discovery
