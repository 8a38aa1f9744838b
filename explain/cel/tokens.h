#pragma once

#include <string_view>
#include <vector>

#include "explain/cel/value.h"

namespace why::cel {

struct Token {
  enum class Kind { literal, name, punctuation, end };
  Kind kind = Kind::end;
  std::string_view text;  // A part of the source.
  Value value;            // Of a literal. One that cannot be read is an unsupported Failure.
};

// Always finishes with an `end` token. A character that means nothing in CEL is punctuation, for the parser to refuse.
std::vector<Token> tokenize(std::string_view source);

}  // namespace why::cel
