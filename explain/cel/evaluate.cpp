#include <algorithm>

#include "explain/cel/expression.h"
#include "explain/cel/functions.h"

namespace why::cel {
namespace {

// Folds the operands of `||` (decided by true) or `&&` (decided by false). The deciding value beats any failure,
// wherever it stands.
class Junction {
 public:
  explicit Junction(bool deciding) : deciding_(deciding), result_{!deciding} {}

  // Returns whether the result is now decided.
  bool add(Value operand) {
    if (const bool* truth = operand.as<bool>()) {
      if (*truth == deciding_) result_ = operand;
      return *truth == deciding_;
    }
    if (operand.as<Failure>() == nullptr) operand = unsupported("logic on a value that is not a boolean");
    // What is unsupported might have decided, so it outranks an error.
    if (result_.as<Failure>() == nullptr || operand.as<Failure>()->kind == Failure::Kind::unsupported)
      result_ = operand;
    return false;
  }
  const Value& result() const { return result_; }

 private:
  bool deciding_;
  Value result_;
};

std::int64_t weight_of(const Value& value) {
  if (const auto* text = value.as<std::string>()) return std::ssize(*text);
  return value.as<List>() != nullptr ? std::ssize(*value.as<List>()->items) : 0;
}

class Evaluator {
 public:
  Value with(std::string_view name, const Value& value, const Expression& body) {
    variables_.emplace_back(name, &value);
    Value result = value_of(body);
    variables_.pop_back();
    return result;
  }

 private:
  Value value_of(const Expression& expression) {
    if (--steps_left_ < 0) return unsupported(fmt::format("more than {} steps", most_steps));
    if (expression.kind == Expression::Kind::literal) return expression.value;
    if (expression.kind == Expression::Kind::variable) return variable(expression.name);
    if (std::optional<Value> result = lazy(expression)) return std::move(*result);

    std::vector<Value> arguments;
    for (const Expression& operand : expression.operands) {
      arguments.push_back(value_of(operand));
      if (arguments.back().as<Failure>() != nullptr) return arguments.back();
      steps_left_ -= weight_of(arguments.back());
    }
    if (expression.kind == Expression::Kind::list) return list_of(std::move(arguments));
    if (std::optional<Value> result = apply_operator(expression.name, arguments)) return std::move(*result);
    return apply_function(expression.name, arguments);
  }

  Value variable(std::string_view name) const {
    const auto found =
        std::find_if(variables_.rbegin(), variables_.rend(), [&](const auto& entry) { return entry.first == name; });
    return found != variables_.rend() ? *found->second : unsupported(fmt::format("the name {}", name));
  }

  // The operators and macros that choose what to evaluate. Nothing for any other call.
  std::optional<Value> lazy(const Expression& call) {
    const std::vector<Expression>& operands = call.operands;
    if (call.name == "||" || call.name == "&&") {
      Junction junction(call.name == "||");
      for (const Expression& operand : operands) {
        if (junction.add(value_of(operand))) break;
      }
      return junction.result();
    }
    if (call.name == "?:") {
      const Value condition = value_of(operands[0]);
      if (condition.as<bool>() != nullptr) return value_of(operands[*condition.as<bool>() ? 1 : 2]);
      return condition.as<Failure>() != nullptr ? condition : unsupported("a condition that is not a boolean");
    }
    if (call.name == "has" && operands.size() == 1 && operands[0].name == ".") return has_field(operands[0]);
    if (call.name == "orValue" && operands.size() == 2) return or_value(operands[0], operands[1]);
    if (call.kind != Expression::Kind::method || operands.size() < 3 ||
        operands[1].kind != Expression::Kind::variable) {
      return std::nullopt;
    }
    if (call.name == "bind" && operands.size() == 4 && operands[0].name == "cel") {
      return with(operands[1].name, value_of(operands[2]), operands[3]);
    }
    if ((call.name == "exists" || call.name == "all") && operands.size() == 3) return quantify(call);
    return unsupported(fmt::format("the macro {}()", call.name));
  }

  Value has_field(const Expression& selection) {
    Value container = value_of(selection.operands[0]);
    if (container.as<Failure>() != nullptr) return container;
    const Value found = *apply_operator("[?]", {container, selection.operands[1].value});
    return found.as<Optional>() != nullptr ? Value{found.as<Optional>()->value != nullptr} : found;
  }

  Value or_value(const Expression& preferred, const Expression& fallback) {
    Value first = value_of(preferred);
    if (const Optional* maybe = first.as<Optional>()) return maybe->value ? *maybe->value : value_of(fallback);
    return first.as<Failure>() != nullptr ? first : unsupported("orValue() on a value that is not optional");
  }

  // range.exists(name, test) or range.all(name, test), over a list's items or a map's keys.
  Value quantify(const Expression& call) {
    Value range = value_of(call.operands[0]);
    if (const Map* map = range.as<Map>()) {
      std::vector<Value> keys;
      for (const auto& entry : *map->entries) keys.push_back({entry.first});
      range = list_of(std::move(keys));
    }
    if (range.as<Failure>() != nullptr) return range;
    if (range.as<List>() == nullptr) return unsupported(fmt::format("{}() over a single value", call.name));
    Junction junction(call.name == "exists");
    for (const Value& item : *range.as<List>()->items) {
      if (junction.add(with(call.operands[1].name, item, call.operands[2]))) break;
    }
    return junction.result();
  }

  std::vector<std::pair<std::string_view, const Value*>> variables_;
  std::int64_t steps_left_ = most_steps;
};

}  // namespace

Value evaluate(const Expression& expression, std::string_view name, const Value& value) {
  return Evaluator().with(name, value, expression);
}

}  // namespace why::cel
