#include "plugin/decode/json_decoder.h"

#include "plugin/decode/yaml_to_json.h"
#include "plugin/os/strings.h"

namespace why {

void refuse_non_string(JsonCursor& cursor) {
  const char first = cursor.peek();
  if (first == '{' || first == '[') JsonCursor::fail("a string");
  throw DecodeError(
      fmt::format("the server refuses {} where a string is due; put it in quotes",
                  first == 't' || first == 'f' ? "a boolean (YAML's yes, no, on and off are too)" : "a number"));
}

void JsonDecoder::blame(DecodeError& error, std::string_view name) {
  error.field = sanitized(name, 80) + (error.field.empty() ? "" : ".") + error.field;
}

std::int64_t JsonDecoder::read_integer(std::int64_t least, std::int64_t most) {
  if (is_strict() && cursor_.peek() == '"') throw DecodeError("the server refuses a string where an integer is due");
  const std::string_view text = cursor_.scalar("an integer");
  // YAML reads 010 as eight, so a number that JSON would not allow is refused rather than guessed at.
  std::optional<std::int64_t> number = is_json_number(text) ? whole_number(text) : std::nullopt;
  if (!number && is_json_number(text)) {  // Some tools write 3 as 3.0, and 1000000 as 1e+06.
    const auto exact = Quantity::parse(text);
    if (exact && *exact == Quantity::of_units(exact->units())) number = exact->units();
  }
  if (number && *number >= least && *number <= most) return *number;
  throw DecodeError(fmt::format("\"{}\" is not an integer from {} to {}", sanitized(text, 40), least, most));
}

void JsonDecoder::read_resource_version(Metadata& meta) {
  meta.resource_version = whole_number<std::uint64_t>(cursor_.scalar("a string")).value_or(0);
}

void JsonDecoder::read_scalar(bool& value) {
  if (is_strict() && cursor_.peek() == '"') throw DecodeError("the server refuses a string where true or false is due");
  const auto spelled = yaml_boolean(cursor_.scalar("true or false"));
  if (!spelled) JsonCursor::fail("true or false");
  value = *spelled;
}

void JsonDecoder::read_scalar(IntOrString& value) {
  if (cursor_.peek() == '"') {
    read(value.text);
  } else {
    read(value.number);
  }
}

}  // namespace why
