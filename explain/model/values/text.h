#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explain/model/values/symbol.h"

// Small helpers for the words that we read and write.
namespace why {

struct Character {
  char32_t code = 0;
  std::size_t length = 1;  // In bytes; 1 for a byte that is not UTF-8.
  bool valid = true;
  // Whether a terminal might act on it rather than show it. That includes the marks that reverse text.
  bool is_control() const;
};

// Decodes the start of `text`, which is not empty.
Character first_character(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::vector<std::string_view> split(std::string_view text, std::string_view separator);

// Nothing unless all of `text` is an integer in range.
template <class Integer = std::int64_t>
std::optional<Integer> whole_number(std::string_view text, int base = 10) {
  Integer value{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

// Whether one word looks like a slip for the other: by case, by a typo, or by a few letters left off the end.
// Words that differ only in a number or a last letter, such as zone-a and zone-b, are different things.
bool is_near_miss(std::string_view wanted, std::string_view found);

// Those of `known` that are near misses for `wanted`, the nearest first.
std::vector<Symbol> near_misses(std::string_view wanted, const std::vector<Symbol>& known);

// Insertions, deletions, substitutions and swaps of neighbours that turn one word into the other, ignoring case.
std::size_t edit_distance(std::string_view left, std::string_view right);

}  // namespace why
