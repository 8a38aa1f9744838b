#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace why {

// Bytes that are not what they should be. Whoever knows where they came from turns it into a UserError.
struct DecodeError : std::runtime_error {
  explicit DecodeError(const std::string& problem, std::size_t at_line = 0)
      : std::runtime_error(problem), line(at_line) {}

  // "line 12: spec.priority: expected an integer", with the parts that are known.
  std::string describe() const {
    return (line != 0 ? "line " + std::to_string(line) + ": " : "") + (field.empty() ? "" : field + ": ") + what();
  }

  std::size_t line;   // From 1; 0 if unknown.
  std::string field;  // A dotted path within the object.
};

// The input ends in the middle of a value.
struct CutShort : DecodeError {
  explicit CutShort(std::size_t at_line = 0)
      : DecodeError("the data ends in the middle of an object, so it was cut short", at_line) {}
};

// The input is past one of the bounds in limits.h; reading it again would not help.
struct OverLimit : DecodeError {
  using DecodeError::DecodeError;
};

}  // namespace why
