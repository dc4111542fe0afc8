#include "sequences/tracks.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <span>
#include <string>

namespace randcore::sequences {
namespace {

constexpr std::uint64_t kLastPosition = std::uint64_t{1} << 53;

bool is_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == ':' || c == '|' || c == '-';
}

std::string_view without_indent(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

std::string_view trimmed(std::string_view line) {
  while (line.ends_with(' ') || line.ends_with('\t') || line.ends_with('\r')) line.remove_suffix(1);
  return without_indent(line);
}

bool read_value(std::string_view text, double& value) {
  if (text == "NA") {
    value = std::numeric_limits<double>::quiet_NaN();
    return true;
  }
#ifdef __cpp_lib_to_chars
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && !std::isinf(value) &&
         text.back() != ')';  // C's "nan(...)"
#else
  // Apple's library has no from_chars for reals.
  if (text.empty() || text.find_first_not_of("0123456789.eE+-") < text.size()) return false;
  const std::string copy(text);
  char* end = nullptr;
  value = std::strtod(copy.c_str(), &end);
  return *end == '\0' && !std::isinf(value);
#endif
}

// Takes a name, which R puts in quotes, from the front of `text`. It is empty if there is none.
std::string_view take_name(std::string_view& text) {
  const std::size_t quotes = text.starts_with('"') ? 1 : 0;
  text.remove_prefix(quotes);
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
  text.remove_prefix(name.size());
  if (quotes == 1 && !text.starts_with('"')) return {};
  text.remove_prefix(quotes);
  return name;
}

// Takes a position and the separator after it from the front of `text`.
bool take_position(std::string_view& text, char separator, double& position) {
  std::uint64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  text.remove_prefix(end - text.data());
  if (error != std::errc() || whole > kLastPosition || !text.starts_with(separator)) return false;
  text = without_indent(text.substr(1));
  position = static_cast<double>(whole);
  return true;
}

bool read_interval(std::string_view line, std::span<double> cells,
                   std::vector<std::string_view>& names) {
  const std::string_view name = take_name(line);
  if (name.empty() || line.empty()) return false;
  const char separator = line[0];
  line = without_indent(line.substr(1));
  const bool plain = (separator == '\t' || separator == ' ' || separator == ',') &&
                     take_position(line, separator, cells[1]) &&
                     take_position(line, separator, cells[2]) && cells[1] < cells[2] &&
                     read_value(line, cells[3]);
  if (!plain) return false;
  if (names.empty() || names.back() != name) names.push_back(name);
  cells[0] = static_cast<double>(names.size() - 1);
  return true;
}

}  // namespace

TrackLines parse_track(std::string_view text, bool intervals) {
  const std::size_t width = intervals ? 4 : 1;
  const auto count = std::ranges::count(text, '\n');
  TrackLines lines;
  lines.cells.resize(count * width);
  for (std::int64_t index = 0; index < count; ++index) {
    const std::size_t end = text.find('\n');
    const std::string_view line = trimmed(text.substr(0, end));
    text.remove_prefix(end + 1);
    const auto cells = std::span(lines.cells).subspan(index * width, width);
    if (!(intervals ? read_interval(line, cells, lines.names) : read_value(line, cells[0]))) {
      lines.others.push_back(index);
    }
  }
  return lines;
}

}  // namespace randcore::sequences
