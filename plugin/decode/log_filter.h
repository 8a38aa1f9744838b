#pragma once

#include "plugin/decode/byte_source.h"

namespace why {

// Blanks out what is not data in the output of kubectl: the container logs in a `cluster-info dump`, which may
// themselves be JSON, and the byte-order marks of appended files. Line breaks stay, so that line numbers hold.
// Reading throws DecodeError if the text ends within a log.
ByteSource without_logs(ByteSource text);

}  // namespace why
