#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace why {

// Yields an input piece by piece, and an empty piece at its end. A piece is valid until the next call.
using ByteSource = std::function<std::string_view()>;

// A file, or standard input for "-", decompressed if it is gzip. Throws UserError if it cannot be opened; reading
// throws DecodeError.
ByteSource file_source(const std::string& path);

// `bytes` must outlive the source.
ByteSource memory_source(std::string_view bytes);

// Yields `head`, then the rest.
ByteSource prepend(std::string head, ByteSource rest);

// Reads whole pieces until there are `size` bytes or the input ends.
std::string read_at_least(ByteSource& source, std::size_t size);

// UTF-8 without a byte-order mark, from UTF-8 or from UTF-16 of either byte order. Lines end in LF or CRLF.
ByteSource as_utf8(ByteSource source);

// All of a small text file as UTF-8. Throws UserError, which calls the file `what`, if it is unreadable or huge.
std::string read_small_file(const std::string& path, std::string_view what);

void append_utf8(std::string& text, char32_t code_point);

}  // namespace why
