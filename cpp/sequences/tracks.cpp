#include "sequences/tracks.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <string>
#include <unordered_map>

namespace randcore::sequences {
namespace {

// Up to here a decimal's digits and its power of ten are both exact doubles, so that one division
// rounds it correctly (Clinger 1990).
constexpr std::ptrdiff_t kExactDigits = 15;
constexpr std::array<double, kExactDigits + 1> kPowersOfTen = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

constexpr std::size_t kLinesAtOnce = 1024;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_name(char c) { return c > '#' && c <= '~' && c != ',' && c != ';'; }

bool read_any_number(std::string_view text, double& value) {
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

// Walks along the cells of a line. The "\n" at the line's end stops every loop.
class LineReader {
 public:
  LineReader(const char* end, char separator, std::string_view roles,
             std::vector<std::string_view>& names)
      : end_(end), separator_(separator), roles_(roles), names_(names) {}

  const char* place() const { return at_; }

  // Fills `cells` from the line that starts at `line`, and tells whether it is plain.
  bool read(const char* line, double* cells) {
    at_ = line;
    if (*at_ == '#') return false;
    for (std::size_t column = 0; column < roles_.size(); ++column) {
      if (column > 0 && !take_separator()) return false;
      skip_spaces();
      const bool quoted = *at_ == '"';
      if (quoted) ++at_;
      const auto role = static_cast<Role>(roles_[column]);
      if (role == Role::kSkipped) {
        if (!skip_cell(quoted)) return false;
      } else if (!take_cell(role, *cells++)) {
        return false;
      }
      if (quoted && *at_ != '"') return false;
      if (quoted) ++at_;
    }
    while (*at_ == separator_ || *at_ == ' ' || *at_ == '\r') ++at_;
    return *at_ == '\n';
  }

 private:
  void skip_spaces() {
    while (*at_ == ' ') ++at_;
  }

  bool take_separator() {
    if (*at_ != separator_) skip_spaces();
    if (*at_ != separator_) return false;
    ++at_;
    return true;
  }

  bool skip_cell(bool quoted) {
    const char stop = quoted ? '"' : separator_;
    const char* const first = at_;
    const char* next = at_;
    while (*next != stop && *next != '\n') ++next;
    at_ = next;
    return separator_ != ' ' || quoted || at_ > first;
  }

  bool take_cell(Role role, double& cell) {
    if (role == Role::kName) return take_name(cell);
    if (role == Role::kValue) return take_value(cell);
    std::uint64_t whole = 0;
    const std::ptrdiff_t digits = take_digits(whole);
    cell = static_cast<double>(static_cast<std::int64_t>(whole));
    return digits > 0 && digits <= kExactDigits;
  }

  std::ptrdiff_t take_digits(std::uint64_t& whole) {
    const char* const first = at_;
    const char* next = at_;
    for (; is_digit(*next); ++next) whole = whole * 10 + static_cast<std::uint64_t>(*next - '0');
    at_ = next;
    return next - first;
  }

  std::string_view take_word(const char* first) {
    const char* next = at_;
    while (is_in_name(*next)) ++next;
    at_ = next;
    return {first, next};
  }

  bool take_value(double& cell) {
    const char* const first = at_;
    const auto negative = static_cast<int>(*at_ == '-');
    at_ += negative;
    std::uint64_t whole = 0;
    std::ptrdiff_t digits = take_digits(whole);
    std::ptrdiff_t decimals = 0;
    if (*at_ == '.') {
      ++at_;
      decimals = take_digits(whole);
      digits += decimals;
    }
    if (digits == 0 || digits > kExactDigits || is_in_name(*at_)) {
      return read_any_number(take_word(first), cell);
    }
    cell = static_cast<double>(static_cast<std::int64_t>(whole)) / kPowersOfTen[decimals] *
           (1 - 2 * negative);
    return true;
  }

  bool take_name(double& cell) {
    if (!last_name_.empty() && std::string_view(at_, end_).starts_with(last_name_) &&
        !is_in_name(at_[last_name_.size()])) {
      at_ += last_name_.size();
    } else {
      const std::string_view name = take_word(at_);
      if (name.empty()) return false;
      const auto [entry, is_new] = numbers_.try_emplace(name, names_.size());
      if (is_new) names_.push_back(name);
      last_name_ = name;
      last_number_ = static_cast<double>(entry->second);
    }
    cell = last_number_;
    return true;
  }

  const char* end_;
  char separator_;
  std::string_view roles_;
  std::vector<std::string_view>& names_;
  std::unordered_map<std::string_view, std::size_t> numbers_;
  std::string_view last_name_;
  double last_number_ = 0;
  const char* at_ = nullptr;
};

}  // namespace

TrackLines parse_track(std::string_view text, char separator, std::string_view roles) {
  const auto skipped = std::ranges::count(roles, static_cast<char>(Role::kSkipped));
  const std::size_t width = roles.size() - static_cast<std::size_t>(skipped);
  const char* const end = text.data() + (text.rfind('\n') + 1);
  TrackLines lines;
  LineReader reader(end, separator, roles, lines.names);
  std::size_t index = 0;
  for (const char* line = text.data(); line < end; ++index) {
    if (lines.cells.size() < (index + 1) * width)
      lines.cells.resize((index + kLinesAtOnce) * width);
    double* const cells = lines.cells.data() + index * width;
    if (reader.read(line, cells)) {
      line = reader.place() + 1;
    } else {
      std::fill_n(cells, width, 0.0);
      lines.others.push_back(static_cast<std::int64_t>(index));
      line = text.data() + text.find('\n', static_cast<std::size_t>(line - text.data())) + 1;
    }
  }
  lines.cells.resize(index * width);
  return lines;
}

}  // namespace randcore::sequences
