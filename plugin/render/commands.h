#pragma once

#include <string>
#include <vector>

#include "explain/fixes/fix.h"

namespace why {

// The commands of a fix, in order, each for `sh -c`. `flags` aim kubectl at the cluster that was read. An edit to make
// in a file is a shell comment, so that pasting it does nothing.
std::vector<std::string> commands_of(const Fix& fix, const std::vector<std::string>& flags);

// A patch as the JSON of RFC 6902.
std::string json_patch(const Patch& patch);

// `text` as one word of a POSIX shell.
std::string shell_word(std::string_view text);

// Breaks a command between words, into lines of at most `width` columns. A longer word stays whole, on a line of its
// own.
std::vector<std::string> folded_command(std::string_view command, std::size_t width);

}  // namespace why
