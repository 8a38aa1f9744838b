#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugin/decode/byte_source.h"

// Dumps are nearly always YAML as kubectl writes it: blocks, one scalar a line, and no anchors. That much is rewritten
// here, many times faster than yaml-cpp can (docs/performance.md). Anything else, right or wrong, is left to yaml-cpp.
namespace why {

// What is left of a text from the first part on that is in another style.
struct OtherYaml {
  ByteSource text;        // It starts with `lead_lines` lines that stand in for the part already written...
  std::string lead_json;  // ...and which come out as this, leaving out line breaks.
  std::size_t lead_lines = 0;
  std::size_t lines_before = 0;  // In the part already written.
};

// Writes JSON as yaml_to_json() does, up to the end or to the text that it returns.
std::optional<OtherYaml> block_yaml_to_json(ByteSource yaml, const std::function<void(std::string_view)>& write);

}  // namespace why
