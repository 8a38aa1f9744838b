#pragma once

#include "plugin/decode/byte_source.h"

namespace why {

// Blanks out what is not data in the output of kubectl: the container logs in a `cluster-info dump`, which may
// themselves be JSON, its closing line, and the byte-order marks of appended files. Line breaks stay, so that line
// numbers hold. Once all is read, `stops_within_log` is set.
ByteSource without_logs(ByteSource text, bool& stops_within_log);

}  // namespace why
