#include "sequences/fasta.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>

namespace randcore::sequences {
namespace {

constexpr std::string_view kSpaces = " \t\r\v\f";
// Invisible characters that come with text pasted from a page, or with files joined end to end.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kLongestTitleWord = 19;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '-' || c == '.' || c == '*';
}

// The bytes of white space at the start of the text, which is not empty.
std::size_t space_width(std::string_view text) {
  if (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r')) return 1;
  if (text.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && space_width(text) > 0) text.remove_prefix(space_width(text));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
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

void FastaParser::feed(std::string_view lines) {
  while (!lines.empty()) {
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    ++line_;
    if (end > 0) parse_line(lines.substr(0, end));
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
  flush();
}

void FastaParser::finish() const {
  if (!in_record_ && title_line_ > 0) {
    fail(title_line_, "this is not FASTA, in which each record starts with a line like '>name'");
  }
  if (number_line_ > 0 && !has_letters_) fail(number_line_, "this record has numbers, not letters");
}

void FastaParser::parse_line(std::string_view line) {
  if (line[0] == '>') return start_record(line.substr(1));
  std::uint8_t tidy = 1;
  for (const char c : line) tidy &= sighted_[static_cast<std::uint8_t>(c)];
  if (tidy != 0) {
    pending_ += line;
    has_letters_ = true;
    return;
  }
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
  if (in_record_) finish();
  flush();
  in_record_ = true;
  has_letters_ = false;
  number_line_ = 0;
  header = trim(header);
  const auto name_end = std::ranges::find_if(header, [](char c) { return c == ' ' || c == '\t'; });
  sink_.header({header.begin(), name_end}, header);
}

void FastaParser::add_untidy_line(std::string_view line) {
  for (std::size_t i = 0; i < line.size();) {
    const char c = line[i];
    std::size_t next = i + 1;
    bool stray = false;
    if (is_letter(c)) {
      auto& sighted = sighted_[static_cast<std::uint8_t>(c)];
      if (sighted == 0) sink_.first_sighting(c, line_);
      sighted = 1;
      pending_ += c;
      has_letters_ = true;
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

void FastaParser::flush() {
  if (!pending_.empty()) sink_.letters(pending_);
  pending_.clear();
}

void FastaParser::fail(std::int64_t line, const std::string& problem) {
  throw std::invalid_argument("line " + std::to_string(line) + ": " + problem);
}

}  // namespace randcore::sequences
