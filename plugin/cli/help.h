#pragma once

#include <string>

namespace why {

// What --help prints, in the layout of kubectl's own help.
std::string help_text();

std::string version_text();

}  // namespace why
