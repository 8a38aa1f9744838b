#include <algorithm>
#include <array>
#include <stdexcept>

#include "explain/cel/expression.h"
#include "explain/cel/tokens.h"

namespace why::cel {
namespace {

using Kind = Expression::Kind;

struct Unparsable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Binary operators, the loosest first.
constexpr std::array<std::array<std::string_view, 7>, 5> precedence{
    {{"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">=", "in"}, {"+", "-"}, {"*", "/", "%"}}};

void check_depth(int depth) {
  if (depth > deepest_nesting) throw Unparsable(fmt::format("nesting more than {} deep", deepest_nesting));
}

Expression literal(Value value) { return {.value = std::move(value)}; }

void append(Expression& parent, Expression operand) {
  parent.depth = std::max(parent.depth, operand.depth + 1);
  check_depth(parent.depth);
  parent.operands.push_back(std::move(operand));
}

template <class... Operands>
Expression compound(Kind kind, std::string_view name, Operands... operands) {
  Expression result{kind, std::string(name)};
  (append(result, std::move(operands)), ...);
  return result;
}

// Recursive descent over the grammar of the CEL language definition.
class Parser {
 public:
  explicit Parser(std::string_view source) : tokens_(tokenize(source)) {}

  Expression whole() {
    Expression result = conditional();
    if (next().kind != Token::Kind::end) refuse();
    return result;
  }

 private:
  const Token& next() const { return tokens_[at_]; }

  bool accept(std::string_view punctuation) {
    if (next().kind != Token::Kind::punctuation || next().text != punctuation) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view punctuation) {
    if (!accept(punctuation)) refuse();
  }

  [[noreturn]] void refuse() const {
    throw Unparsable(next().kind == Token::Kind::end ? "an expression that ends early"
                                                     : fmt::format("the syntax at `{}`", next().text));
  }

  std::string_view name() {
    if (next().kind != Token::Kind::name) refuse();
    return tokens_[at_++].text;
  }

  Expression conditional() {
    check_depth(++nesting_);
    Expression result = binary(0);
    if (accept("?")) {
      result = compound(Kind::call, "?:", std::move(result));
      append(result, binary(0));
      expect(":");
      append(result, conditional());
    }
    --nesting_;
    return result;
  }

  Expression binary(std::size_t level) {
    if (level == precedence.size()) return unary();
    Expression result = binary(level + 1);
    const auto& operators = precedence[level];
    for (bool first = true;; first = false) {
      const auto found = std::ranges::find_if(operators, [&](std::string_view op) { return accept(op); });
      if (found == operators.end()) return result;
      // A chain of `||` or `&&` is one call, so that a long list of alternatives is not deep.
      if (first || level > 1) result = compound(Kind::call, *found, std::move(result));
      append(result, binary(level + 1));
    }
  }

  Expression unary() {
    const std::string_view op = next().text;
    if (!accept("!") && !accept("-")) return member();
    check_depth(++nesting_);
    Expression result = compound(Kind::call, op, unary());
    --nesting_;
    return result;
  }

  Expression member() {
    Expression result = primary();
    while (true) {
      if (accept("[")) {
        result = compound(Kind::call, accept("?") ? "[?]" : "[]", std::move(result));
        append(result, conditional());
        expect("]");
      } else if (accept(".")) {
        const bool optional = accept("?");
        const std::string_view field = name();
        result = !optional && accept("(")
                     ? with_operands(compound(Kind::method, field, std::move(result)), ")")
                     : compound(Kind::call, optional ? "[?]" : ".", std::move(result), literal({std::string(field)}));
      } else {
        return result;
      }
    }
  }

  Expression primary() {
    if (next().kind == Token::Kind::literal) return literal(tokens_[at_++].value);
    if (accept("[")) return with_operands({Kind::list}, "]");
    if (accept("(")) {
      Expression inner = conditional();
      expect(")");
      return inner;
    }
    const std::string_view word = name();
    return accept("(") ? with_operands(compound(Kind::call, word), ")") : compound(Kind::variable, word);
  }

  Expression with_operands(Expression parent, std::string_view closing) {
    while (!accept(closing)) {
      append(parent, conditional());
      if (next().text != closing) expect(",");
    }
    return parent;
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int nesting_ = 0;
};

}  // namespace

Expression parse(std::string_view source) {
  if (source.size() > longest_source) return literal(unsupported(fmt::format("more than {} bytes", longest_source)));
  try {
    return Parser(source).whole();
  } catch (const Unparsable& problem) {
    return literal(unsupported(problem.what()));
  }
}

}  // namespace why::cel
