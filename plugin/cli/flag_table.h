#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/options.h"

// One table of flags serves parsing, help and completion. Parsing follows pflag, as kubectl's does: -n=x, -nx, -Aowide,
// --flag=false, an empty --flag=, the last repeat winning. C++ option libraries differ from it on most of these.
namespace why {

struct Flag {
  enum class Group { own, global, ignored };

  std::string_view name;
  char letter;
  std::string_view value_name;  // Empty for a switch.
  Group group;
  std::string_view help;
  void (*apply)(Options&, const std::string& value);  // Throws UsageError. A switch gets "true" if it stands alone.
};

std::span<const Flag> all_flags();

// The flag that `word` spells exactly, as "--namespace" or "-n"; null if none does.
const Flag* find_flag(std::string_view word);

// Applies the flags among `words` and returns the other words. Throws UsageError.
std::vector<std::string> apply_flags(const std::vector<std::string>& words, Options& options);

}  // namespace why
