#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace why {

// A failure that the user can act on. main() prints it as "error: " and "help: " lines and exits with 3.
struct UserError : std::runtime_error {
  UserError(const std::string& cause, std::string help) : std::runtime_error(cause), remedy(std::move(help)) {}
  std::string remedy;  // Something to run, change or ask for. Never holds a token or key.
};

// A wrong command line: exit status 2.
struct UsageError : UserError {
  using UserError::UserError;
};

}  // namespace why
