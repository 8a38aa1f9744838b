#include "explain/model/json_text.h"
#include "plugin/decode/object_batch.h"
#include "tests/fuzz/fuzzer.h"

namespace why {
namespace {

// The object as a snapshot would hold it. Throws DecodeError.
std::string as_saved(Kind kind, std::string_view json) {
  DecodeContext context;
  JsonCursor cursor(json);
  Cluster cluster;
  const auto batch = ObjectBatch::of(kind, context);
  batch->add_json(cursor);
  batch->move_into(cluster);
  std::string saved;
  cluster.for_each_table([&](const auto& table) {
    for (const auto& object : table.objects) saved = object_to_json(object);
  });
  return saved;
}

}  // namespace

// What was read can be saved, and read again.
void fuzz(std::string_view input) {
  Kind kind = Kind::pod;
  for (const KindInfo& entry : kinds) {
    if (input.substr(0, 100).find(entry.name) != std::string_view::npos) kind = entry.kind;
  }
  std::string saved;
  try {
    saved = as_saved(kind, input);
  } catch (const DecodeError&) {
    return;
  }
  require(!as_saved(kind, saved).empty());
}

}  // namespace why
