// Tab-separated text from columns of integers, reals and words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace randcore::sequences {

// A column of text, as each row's index among the different words.
struct Words {
  std::span<const std::int64_t> codes;
  std::vector<std::string_view> words;

  std::size_t size() const { return codes.size(); }
  std::string_view operator[](std::size_t row) const {
    return words.at(static_cast<std::size_t>(codes[row]));
  }
};

using Column = std::variant<std::span<const std::int64_t>, std::span<const double>, Words>;

// One line a row. Reals have `digits` significant figures, or all of them if they are whole. The
// columns must be equally long.
std::string format_rows(std::span<const Column> columns, int digits);

}  // namespace randcore::sequences
