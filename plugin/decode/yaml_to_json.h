#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "plugin/decode/byte_source.h"
#include "plugin/decode/decode_error.h"

namespace why {

// What becomes of plain scalars that only YAML 1.1 takes for booleans or numbers, such as `yes` and `0644`.
enum class OldScalars { as_strings, as_kubectl };

// Rewrites a stream of YAML documents as JSON values, handed to `write` in pieces, so that one decoder serves both.
//
// Every value stays on its line, so a line number in the JSON is one in the YAML. Aliases are expanded. A merge key is
// replaced by the members that it names, where it stands: as in kubectl, the last of two equal keys then counts.
// Throws DecodeError.
void yaml_to_json(ByteSource yaml, const std::function<void(std::string_view)>& write,
                  OldScalars old_scalars = OldScalars::as_strings);

// The same by yaml-cpp alone, without the shortcut for the style of kubectl.
void any_yaml_to_json(ByteSource yaml, const std::function<void(std::string_view)>& write, OldScalars old_scalars);

// The first document of a small JSON or YAML text, as JSON; "null" if there is none. Throws DecodeError.
std::string first_document_as_json(std::string_view text);

// For a handler of `error`: throws it again, with a likely cause added if `text` shows signs of having been pasted from
// a page or a chat.
[[noreturn]] void rethrow_with_hint(const DecodeError& error, std::string_view text);

// YAML 1.1 has more booleans than JSON. They are rewritten as strings, since only the reader knows what a `y` means.
std::optional<bool> yaml_boolean(std::string_view text);

}  // namespace why
