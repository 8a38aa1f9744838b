#pragma once

#include <string>
#include <string_view>

namespace why {

// In hexadecimal, as FIPS 180-4 defines it. The release archives link no library that has it.
std::string sha256(std::string_view message);

}  // namespace why
