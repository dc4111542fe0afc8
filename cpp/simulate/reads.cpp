#include "simulate/reads.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "random/continuous.hpp"
#include "random/integers.hpp"

namespace randcore::simulate {
namespace {

void reverse_complement(std::span<std::uint8_t> codes) {
  std::ranges::reverse(codes);
  for (std::uint8_t& code : codes) code ^= code < 4 ? 3 : 0;
}

// Codes become ACGTN by arithmetic, which compiles to vector code where a table would not.
void spell(std::span<std::uint8_t> codes) {
  for (std::uint8_t& code : codes) {
    code = 'A' + 2 * code + (code > 1 ? 2 : 0) + (code > 2 ? 'T' - 'I' : 0) -
           (code > 3 ? 'V' - 'N' : 0);
  }
}

// Candidates come at the highest rate, and each is kept in proportion to the rate at its place.
void add_errors(random::Engine& engine, std::span<const double> rates, std::span<Origin> origins,
                std::span<std::uint8_t> letters) {
  const double highest = std::ranges::max(rates);
  if (highest == 0) return;
  random::Parameter mean_gap(std::min(-1 / std::log1p(-highest), 1e300));
  double gaps[random::kBatch];
  double levels[random::kBatch];
  for (std::size_t place = 0;;) {
    simd::dispatch<random::Continuous>(
        [&](auto draw) { draw.exponential(engine, mean_gap, gaps); });
    engine.uniforms(levels);
    for (std::size_t i = 0; i < random::kBatch; ++i, ++place) {
      if (gaps[i] >= static_cast<double>(letters.size() - place)) return;
      place += static_cast<std::size_t>(gaps[i]);
      const double rate = rates[place % rates.size()];
      const double level = levels[i] * highest;
      if (level >= rate || letters[place] == 'N') continue;
      // Bits 1 and 2 of A, C, T and G count from 0 to 3; a kept level is uniform below the rate.
      const int shift = 1 + std::min(2, static_cast<int>(3 * level / rate));
      letters[place] = "ACTG"[((letters[place] >> 1) + shift) % 4];
      ++origins[place / rates.size()].errors;
    }
  }
}

char* put(char* text, std::string_view words) { return std::ranges::copy(words, text).out; }
char* put(char* text, std::span<const std::uint8_t> bytes) {
  return put(text, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}
char* put_number(char* text, std::uint64_t number) {
  return std::to_chars(text, text + 20, number).ptr;
}

std::span<const std::uint8_t> item(Packed packed, std::int64_t index) {
  if (index < 0 || static_cast<std::size_t>(index) + 1 >= packed.offsets.size()) {
    throw std::invalid_argument("a read's transcript does not exist");
  }
  return packed.all.subspan(packed.offsets[index],
                            packed.offsets[index + 1] - packed.offsets[index]);
}

}  // namespace

void place_reads(random::Engine& engine, Packed transcripts, std::size_t length, bool both_strands,
                 std::span<Origin> origins) {
  for (Origin& origin : origins) {
    const std::size_t size = item(transcripts, origin.transcript).size();
    if (size < length) throw std::invalid_argument("a read is longer than its transcript");
    origin.start = static_cast<std::int64_t>(random::integer_up_to(engine, size - length));
    origin.minus = both_strands && engine.word() >> 31 != 0;
  }
}

void sequence_reads(random::Engine& engine, Packed transcripts, std::span<const double> error_rates,
                    std::span<Origin> origins, std::span<std::uint8_t> letters) {
  const std::size_t length = error_rates.size();
  // A loop that only copies has several reads' cache misses under way at once.
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const auto codes = item(transcripts, origins[i].transcript).subspan(origins[i].start, length);
    std::ranges::copy(codes, &letters[i * length]);
  }
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i].minus) reverse_complement(letters.subspan(i * length, length));
  }
  spell(letters);
  add_errors(engine, error_rates, origins, letters);
}

std::size_t Fastq::most_bytes() const {
  constexpr std::size_t kWordsAndNumbers = 112;
  std::size_t bytes = origins.size() * (kWordsAndNumbers + 2 * qualities.size());
  for (const Origin& origin : origins) bytes += item(names, origin.transcript).size();
  return bytes;
}

std::ptrdiff_t Fastq::write(char* text) const {
  char* end = text;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const Origin& origin = origins[i];
    end = put_number(put(end, "@read_"), first + i);
    end = put(put(end, " transcript="), item(names, origin.transcript));
    end = put_number(put(end, " start="), origin.start);
    end = put_number(put(end, origin.minus ? " strand=- errors=" : " strand=+ errors="),
                     origin.errors);
    end = put(put(end, "\n"), letters.subspan(i * qualities.size(), qualities.size()));
    end = put(put(put(end, "\n+\n"), qualities), "\n");
  }
  return end - text;
}

}  // namespace randcore::simulate
