#pragma once

#include <optional>
#include <string_view>

namespace why::cel {

// Whether a regular expression in RE2's syntax matches any part of `text`. It knows literals, `.`, classes, \d, \w, \s,
// groups, `|`, `^`, `$`, repetition and a leading (?i). Nothing for any other syntax, or unless `text` is ASCII and as
// short as a device attribute must be.
//
// std::regex would not do: it reads another dialect, and can take exponential time or overflow the stack.
std::optional<bool> pattern_occurs_in(std::string_view pattern, std::string_view text);

}  // namespace why::cel
