#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace why {

struct RewrittenBlock {
  std::size_t lines = 0;
  bool leaves_list_open = false;  // It is a key with the first item of a list that starts in the same column.
};

// Appends the JSON for whole lines of YAML that are one member of a map, or one item of a list, in the first column.
// Line breaks are kept. Nothing if they are not plainly in kubectl's style; `json` then ends in rubbish.
std::optional<RewrittenBlock> rewrite_block(std::string_view lines, std::string& json);

// Whether a plain scalar is a number. An identifier such as 12e45678 is a string, because it overflows.
bool is_yaml_number(std::string_view text);

}  // namespace why
