#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/cel/value.h"

namespace why::cel {

inline constexpr std::size_t longest_source = 10 * 1024;  // The API server's own limit on a selector.
inline constexpr int deepest_nesting = 64;
inline constexpr std::int64_t most_steps = 100'000;

struct Expression {
  enum class Kind {
    literal,   // `value`
    variable,  // `name`
    list,      // [operands...]
    call,      // name(operands...). Operators are calls too: "+", "!", "?:", "[]", "[?]", and "." for a field.
    method,    // operands[0].name(the other operands)
  };
  Kind kind = Kind::literal;
  std::string name;
  std::vector<Expression> operands;
  Value value;
  int depth = 1;
};

// Never fails: source that is too long, too deep or not understood gives a literal that is an unsupported Failure.
Expression parse(std::string_view source);

// The value of `expression` when the variable `name` is `value`. Gives up, as unsupported, after `most_steps`.
Value evaluate(const Expression& expression, std::string_view name, const Value& value);

}  // namespace why::cel
