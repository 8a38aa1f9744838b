#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace why {

// Saved as an executable `kubectl_complete-why_pending` on PATH, this turns completion on where only the program
// itself is installed, as krew does it.
constexpr std::string_view completion_shim = "#!/bin/sh\nexec kubectl why-pending __complete \"$@\"\n";

// The candidates for the last of `words`, one a line, and then Cobra's directive. Any failure gives no candidates.
std::string completions(std::vector<std::string> words);

}  // namespace why
