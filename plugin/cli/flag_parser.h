#pragma once

#include <string>
#include <vector>

#include "plugin/cli/options.h"

namespace why {

// Applies the flags among `words` and returns the other words. Spellings are those of pflag, as in kubectl: -n=x, -nx,
// -Aowide, --flag=false, an empty --flag=, the last repeat winning. Throws UsageError.
std::vector<std::string> apply_flags(const std::vector<std::string>& words, Options& options);

}  // namespace why
