#include "plugin/decode/dump_text.h"
#include "plugin/decode/object_batch.h"
#include "tests/fuzz/fuzzer.h"

void why::fuzz(std::string_view input) {
  DecodeContext context;
  const auto take = [&](const ObjectType& type, JsonCursor& cursor) {
    const std::optional<Kind> kind = modelled_kind(type);
    if (kind) ObjectBatch::of(*kind, context)->add_json(cursor);
    return kind.has_value();
  };
  try {
    read_dump_text(memory_source(input), {take, [](const ListInfo&) {}}, context);
  } catch (const DecodeError& error) {
    require(!error.describe().empty());
  }
}
