#include "sequences/fasta.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <xsimd/xsimd.hpp>

namespace randcore::sequences {
namespace {

constexpr std::string_view kSpaces = " \t\r\v\f";
// Invisible characters that come with text pasted from a page, or with files joined end to end.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kLongestTitleWord = 19;
constexpr std::size_t kLongLine = 4096;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_base(char c) { return std::string_view("ACGTNacgtn").find(c) != std::string_view::npos; }

bool is_letter(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '-' || c == '.' || c == '*';
}

// The length of a prefix that holds only ACGTN, in either case, and line ends. Most of a genome is
// passed here, and the vectors that every CPU has are wide enough for it.
std::size_t only_bases(std::string_view text) {
  using Bytes = xsimd::batch<std::uint8_t>;
  const auto* const data = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto is = [](Bytes bytes, std::uint8_t wanted) { return bytes == Bytes(wanted); };
  std::size_t size = 0;
  for (; size + Bytes::size < text.size(); size += Bytes::size) {
    const Bytes bytes = Bytes::load_unaligned(data + size);
    const Bytes next = Bytes::load_unaligned(data + size + 1);
    const Bytes lower = bytes | Bytes(0x20);
    const auto base =
        is(lower, 'a') | is(lower, 'c') | is(lower, 'g') | is(lower, 't') | is(lower, 'n');
    if (!xsimd::all(base | is(bytes, '\n') | (is(bytes, '\r') & is(next, '\n')))) break;
  }
  return size;
}

// The bytes of white space at the start of the text, which is not empty.
std::size_t space_width(std::string_view text) {
  if (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r')) return 1;
  if (text.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && space_width(text) > 0) text.remove_prefix(space_width(text));
  while (true) {
    text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
    if (!text.ends_with(kNoBreakSpace)) return text;
    text.remove_suffix(kNoBreakSpace.size());
  }
}

// The first character of UTF-8 text, as an error message shows it.
std::string quote_first(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < ' ' || lead == 127) return "control character " + std::to_string(lead);
  std::size_t size = 1;
  while (size < text.size() && (static_cast<std::uint8_t>(text[size]) & 0xC0U) == 0x80U) ++size;
  return "character '" + std::string(text.substr(0, size)) + "'";
}

// Text above the first header is skipped as a title, unless it could be a sequence.
bool could_be_sequence(std::string_view line) {
  const auto is_part = [](char c) { return is_letter(c) && c != '-' && c != '*'; };
  if (line.size() > kLongestTitleWord && std::ranges::all_of(line, is_part)) return true;
  return line.find_first_not_of("ACGTUNacgtun \t0123456789") == std::string_view::npos &&
         std::ranges::any_of(line, is_letter);
}

}  // namespace

void FastaParser::feed(std::string_view text) {
  // A "\r" at the very end may be half of a line end, so it waits for the next chunk.
  std::size_t whole = text.rfind('\n') + 1;
  if (whole == 0 && !text.empty()) whole = text.substr(0, text.size() - 1).rfind('\r') + 1;
  if (whole > 0) {
    const std::size_t first = std::min(text.find('\n'), whole - 1) + 1;
    parse_lines(unfinished_.append(text.substr(0, first)));
    parse_lines(text.substr(first, whole - first));
    unfinished_.clear();
  }
  unfinished_ += text.substr(whole);
  shorten_unfinished_line();
  flush();
}

void FastaParser::finish() {
  feed("\n");
  if (!in_record_ && title_line_ > 0) {
    fail(title_line_, "this is not FASTA, in which each record starts with a line like '>name'");
  }
  check_record();
}

// A chromosome on one line is passed on as it comes, cut between two letters.
void FastaParser::shorten_unfinished_line() {
  const std::string_view line = unfinished_;
  if (!in_record_ || line.size() < kLongLine || !is_letter(line[0])) return;
  if (!is_letter(line.back()) || !is_letter(line[line.size() - 2])) return;
  if (line.find('\r') < line.size() || line.find(';') < line.size()) return;
  parse_line(line.substr(0, line.size() - 1));
  unfinished_.erase(0, line.size() - 1);
}

void FastaParser::parse_lines(std::string_view text) {
  std::size_t bases_end = 0;
  for (std::size_t start = 0; start < text.size(); ++line_) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = text.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (bases_end <= start && in_record_) bases_end = start + only_bases(text.substr(start));
    if (end <= bases_end) {
      add_letters(line);
    } else {
      for (std::size_t cut = 0; (cut = line.find('\r')) != std::string_view::npos; ++line_) {
        parse_line(line.substr(0, cut));
        line.remove_prefix(cut + 1);
      }
      parse_line(line);
    }
    start = end + 1;
  }
}

void FastaParser::parse_line(std::string_view line) {
  if (line.starts_with('>')) return start_record(line.substr(1));
  std::uint8_t tidy = 1;
  for (const char c : line) tidy &= sighted_[static_cast<std::uint8_t>(c)];
  if (tidy != 0) return add_letters(line);
  line = trim(line);
  if (line.empty() || line[0] == ';' || line[0] == '#') return;
  if (line[0] == '>') return start_record(line.substr(1));
  if (line[0] == '@') {
    fail(line_, "this looks like FASTQ, not FASTA; convert it first, as with 'seqtk seq -A'");
  }
  if (in_record_) return add_untidy_line(line);
  if (could_be_sequence(line)) fail(line_, "a sequence needs a line like '>name' above it");
  if (title_line_ == 0) title_line_ = line_;
}

void FastaParser::start_record(std::string_view header) {
  check_record();
  flush();
  in_record_ = true;
  has_letters_ = false;
  number_line_ = 0;
  header = trim(header);
  std::size_t name_size = 0;
  while (name_size < header.size() && space_width(header.substr(name_size)) == 0) ++name_size;
  sink_.header(header.substr(0, name_size), header);
}

void FastaParser::add_untidy_line(std::string_view line) {
  for (std::size_t i = 0; i < line.size() && line[i] != ';';) {
    const char c = line[i];
    std::size_t next = i + 1;
    bool stray = false;
    if (is_letter(c)) {
      auto& sighted = sighted_[static_cast<std::uint8_t>(c)];
      if (sighted == 0 && !is_base(c)) sink_.first_sighting(c, line_);
      sighted = 1;
      add_letters(line.substr(i, 1));
    } else if (is_digit(c)) {
      while (next < line.size() && is_digit(line[next])) ++next;
      // With letters on both sides, it is a slip and not a position number.
      stray = i > 0 && is_letter(line[i - 1]) && next < line.size() && is_letter(line[next]);
      number_line_ = line_;
    } else {
      next = i + space_width(line.substr(i));
      stray = next == i;
    }
    if (stray) {
      fail(line_, "stray " + quote_first(line.substr(i)) + " in a sequence" +
                      (c == '>' ? "; a header must start on a line of its own" : ""));
    }
    i = next;
  }
}

void FastaParser::add_letters(std::string_view letters) {
  pending_ += letters;
  has_letters_ = has_letters_ || !letters.empty();
}

void FastaParser::check_record() const {
  if (number_line_ > 0 && !has_letters_) fail(number_line_, "this record has numbers, not letters");
}

void FastaParser::flush() {
  if (!pending_.empty()) sink_.letters(pending_);
  pending_.clear();
}

void FastaParser::fail(std::int64_t line, const std::string& problem) {
  throw std::invalid_argument("line " + std::to_string(line) + ": " + problem);
}

}  // namespace randcore::sequences
