#include "sequences/rows.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <stdexcept>

namespace randcore::sequences {
namespace {

constexpr double kLargestExact = 0x1p53;

template <class... Arguments>
void append_number(std::string& text, Arguments... arguments) {
  std::array<char, 32> buffer{};
  const auto written = std::to_chars(buffer.data(), buffer.data() + buffer.size(), arguments...);
  text.append(buffer.data(), written.ptr);
}

void append(std::string& text, std::string_view word, int /*digits*/) { text += word; }

void append(std::string& text, std::int64_t value, int /*digits*/) { append_number(text, value); }

void append(std::string& text, double value, int digits) {
  if (std::abs(value) <= kLargestExact && value == std::trunc(value)) {
    append_number(text, static_cast<std::int64_t>(value));
  } else {
    append_number(text, value, std::chars_format::general, digits);
  }
}

std::size_t length(const Column& column) {
  return std::visit([](const auto& cells) { return cells.size(); }, column);
}

}  // namespace

std::string format_rows(std::span<const Column> columns, int digits) {
  if (digits < 1 || digits > 17) throw std::invalid_argument("digits must be from 1 to 17");
  const std::size_t rows = columns.empty() ? 0 : length(columns[0]);
  for (const Column& column : columns) {
    if (length(column) != rows) throw std::invalid_argument("the columns differ in length");
  }
  std::string text;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Column& column : columns) {
      std::visit([&](const auto& cells) { append(text, cells[row], digits); }, column);
      text += '\t';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace randcore::sequences
