#pragma once

#include <string_view>
#include <vector>

#include "explain/cel/value.h"

// What needs all its arguments evaluated first. None of them is a Failure. Types that we have no rule for give an
// unsupported Failure, never an error: Kubernetes may have one.
namespace why::cel {

// `name` is as in Expression, but not `&&`, `||` or `?:`. Nothing if it names no operator.
std::optional<Value> apply_operator(std::string_view name, const std::vector<Value>& arguments);

// A function or a method; a method's receiver is its first argument.
Value apply_function(std::string_view name, const std::vector<Value>& arguments);

}  // namespace why::cel
