#pragma once

#include "plugin/decode/byte_source.h"
#include "plugin/decode/json_stream.h"

namespace why {

// Reads the objects in a file of any form that docs/snapshots.md lists: JSON and YAML in any mix, in UTF-8 or UTF-16,
// with the container logs of `kubectl cluster-info dump` in between. Throws DecodeError, with the line.
// Returns false if the text stops within a log, so that whatever came after it is missing.
bool read_dump_text(ByteSource source, const ObjectHandler& handler, DecodeContext& context);

}  // namespace why
