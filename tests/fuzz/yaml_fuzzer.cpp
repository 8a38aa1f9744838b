#include "plugin/decode/json_cursor.h"
#include "plugin/decode/yaml_to_json.h"
#include "tests/fuzz/fuzzer.h"

namespace why {
namespace {

// The documents that are not empty, without line breaks; nothing if the text is refused.
template <class Rewrite>
std::optional<std::string> documents_by(const Rewrite& rewrite, std::string_view yaml) try {
  std::string json;
  rewrite(
      memory_source(yaml), [&](std::string_view piece) { json += piece; }, OldScalars::as_strings);
  std::erase(json, '\n');
  std::string documents;
  for (JsonCursor cursor(json); !cursor.at_end();) {
    if (const std::string_view document = cursor.skip(); document != "null") documents += document;
  }
  return documents;
} catch (const DecodeError&) {
  return std::nullopt;
}

}  // namespace

// The shortcut for kubectl's style reads whatever yaml-cpp reads, and reads it alike.
void fuzz(std::string_view input) {
  const std::optional<std::string> ours = documents_by(yaml_to_json, input);
  const std::optional<std::string> theirs = documents_by(any_yaml_to_json, input);
  require(!theirs || ours == theirs);
}

}  // namespace why
