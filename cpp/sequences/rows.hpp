// Tab-separated text from columns of integers, reals and words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace randcore::sequences {

using Column = std::variant<std::span<const std::int64_t>, std::span<const double>,
                            std::vector<std::string_view>>;

// One line a row, with reals to `digits` significant figures. The columns must be equally long.
std::string format_rows(std::span<const Column> columns, int digits);

}  // namespace randcore::sequences
