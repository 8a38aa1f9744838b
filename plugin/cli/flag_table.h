#pragma once

#include <span>
#include <string>
#include <string_view>

#include "plugin/cli/options.h"

// One table of flags serves parsing, help and completion.
namespace why {

struct Flag {
  enum class Group { own, global, ignored };

  std::string_view name;
  char letter;
  std::string_view value_name;  // Empty for a switch.
  Group group;
  std::string_view help;
  void (*apply)(Options&, const std::string& value);  // Throws UsageError. A switch gets "true" if it stands alone.

  bool is_switch() const { return value_name.empty(); }
};

std::span<const Flag> all_flags();

// The flag that `word` spells exactly, as "--namespace" or "-n"; null if none does.
const Flag* find_flag(std::string_view word);

}  // namespace why
