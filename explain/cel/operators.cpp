#include <algorithm>
#include <limits>

#include "explain/cel/functions.h"

namespace why::cel {
namespace {

Value no_rule_for(std::string_view op) { return unsupported(fmt::format("`{}` on values of these types", op)); }

std::optional<double> as_number(const Value& value) {
  if (const auto* integer = value.as<std::int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = value.as<double>()) return *real;
  return std::nullopt;
}

template <class T>
bool both_are(const Value& left, const Value& right) {
  return left.as<T>() != nullptr && right.as<T>() != nullptr;
}

std::optional<std::partial_ordering> order_of(const Value& left, const Value& right) {
  if (both_are<std::int64_t>(left, right)) return *left.as<std::int64_t>() <=> *right.as<std::int64_t>();
  if (both_are<bool>(left, right)) return *left.as<bool>() <=> *right.as<bool>();
  if (both_are<std::string>(left, right)) return left.as<std::string>()->compare(*right.as<std::string>()) <=> 0;
  if (as_number(left) && as_number(right)) return *as_number(left) <=> *as_number(right);
  return std::nullopt;
}

std::optional<bool> are_equal(const Value& left, const Value& right) {
  if (const auto order = order_of(left, right)) return std::is_eq(*order);
  if (both_are<Quantity>(left, right)) return *left.as<Quantity>() == *right.as<Quantity>();
  if (both_are<Semver>(left, right)) return *left.as<Semver>() == *right.as<Semver>();
  // An attribute's type is not known until it is read, so plain values of different types may meet, and just differ.
  const auto is_plain = [](const Value& value) { return order_of(value, value).has_value(); };
  if (is_plain(left) && is_plain(right)) return false;
  return std::nullopt;
}

Value compare(std::string_view op, const Value& left, const Value& right) {
  if (op == "==" || op == "!=") {
    const std::optional<bool> equal = are_equal(left, right);
    return equal ? Value{*equal == (op == "==")} : no_rule_for(op);
  }
  const auto order = order_of(left, right);
  if (!order) return no_rule_for(op);
  return {(op.ends_with('=') && std::is_eq(*order)) || (op[0] == '<' ? std::is_lt(*order) : std::is_gt(*order))};
}

Value integer_arithmetic(char op, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflows = false;
  switch (op) {
    case '+': overflows = __builtin_add_overflow(left, right, &result); break;
    case '-': overflows = __builtin_sub_overflow(left, right, &result); break;
    case '*': overflows = __builtin_mul_overflow(left, right, &result); break;
    default:
      if (right == 0) return error(op == '/' ? "division by zero" : "modulus by zero");
      overflows = left == std::numeric_limits<std::int64_t>::min() && right == -1;
      if (!overflows) result = op == '/' ? left / right : left % right;
  }
  return overflows ? error("integer overflow") : Value{result};
}

Value arithmetic(std::string_view op, const Value& left, const Value& right) {
  if (both_are<std::int64_t>(left, right)) {
    return integer_arithmetic(op[0], *left.as<std::int64_t>(), *right.as<std::int64_t>());
  }
  if (both_are<std::string>(left, right) && op == "+") return {*left.as<std::string>() + *right.as<std::string>()};
  if (!both_are<double>(left, right)) return no_rule_for(op);
  const double a = *left.as<double>();
  const double b = *right.as<double>();
  if (op == "%" || (op == "/" && b == 0)) return no_rule_for(op);
  return {op == "+" ? a + b : op == "-" ? a - b : op == "*" ? a * b : a / b};
}

Value negate(std::string_view op, const Value& value) {
  if (op == "!") return value.as<bool>() != nullptr ? Value{!*value.as<bool>()} : no_rule_for(op);
  return arithmetic("-", value.as<double>() != nullptr ? Value{0.0} : Value{std::int64_t{0}}, value);
}

Value membership(const Value& item, const Value& container) {
  if (const Map* map = container.as<Map>(); map != nullptr && item.as<std::string>() != nullptr) {
    return {map->entries->contains(*item.as<std::string>())};
  }
  if (container.as<List>() == nullptr) return no_rule_for("in");
  for (const Value& member : *container.as<List>()->items) {
    const std::optional<bool> equal = are_equal(item, member);
    if (!equal) return no_rule_for("in");
    if (*equal) return {true};
  }
  return {false};
}

Value element(const Value& container, const Value& key) {
  if (const Map* map = container.as<Map>(); map != nullptr && key.as<std::string>() != nullptr) {
    const auto found = map->entries->find(*key.as<std::string>());
    if (found != map->entries->end()) return found->second;
    return map->absent_is_empty ? map_of({}) : error("no such key: " + *key.as<std::string>());
  }
  const auto* index = key.as<std::int64_t>();
  if (container.as<List>() == nullptr || index == nullptr) return no_rule_for("[]");
  const std::vector<Value>& items = *container.as<List>()->items;
  if (*index < 0 || *index >= std::ssize(items)) return error(fmt::format("index out of bounds: {}", *index));
  return items[static_cast<std::size_t>(*index)];
}

// Once a chain of selections is optional, it stays so.
Value select(const Value& container, const Value& key, bool optional) {
  if (const Optional* maybe = container.as<Optional>()) {
    return maybe->value ? select(*maybe->value, key, true) : container;
  }
  Value found = element(container, key);
  const Failure* failure = found.as<Failure>();
  if (!optional || (failure != nullptr && failure->kind == Failure::Kind::unsupported)) return found;
  return {Optional{failure != nullptr ? nullptr : std::make_shared<const Value>(std::move(found))}};
}

}  // namespace

std::optional<Value> apply_operator(std::string_view name, const std::vector<Value>& arguments) {
  if (arguments.size() == 1 && (name == "!" || name == "-")) return negate(name, arguments[0]);
  if (arguments.size() != 2) return std::nullopt;
  if (name == "in") return membership(arguments[0], arguments[1]);
  if (name[0] == '.' || name[0] == '[') return select(arguments[0], arguments[1], name == "[?]");
  if (name.find_first_of("=<>") != std::string_view::npos) return compare(name, arguments[0], arguments[1]);
  if (name.find_first_of("+-*/%") != std::string_view::npos) return arithmetic(name, arguments[0], arguments[1]);
  return std::nullopt;
}

}  // namespace why::cel
