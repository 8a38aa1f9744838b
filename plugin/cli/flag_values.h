#pragma once

#include <chrono>
#include <string>

#include "plugin/cli/options.h"

// Each reads the value of a flag, or throws UsageError.
namespace why {

bool parse_switch(const std::string& text);
int parse_count(const std::string& text);
Output parse_output(const std::string& text);

// Whole seconds, or a Go duration such as "1m30s".
std::chrono::milliseconds parse_duration(const std::string& text);

// "1.34", "v1.34.3" or "v1.34.3-eks-1", returned without the "v".
std::string parse_release(const std::string& text);

// Returns `text` if it has the form KEY=VALUE.
std::string parse_key_value(const std::string& text);

}  // namespace why
