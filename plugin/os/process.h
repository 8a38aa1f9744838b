#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace why {

// Where a command would be found: in PATH, unless its name has a folder. Nothing if it is not an executable file.
// Windows tries the extensions of PATHEXT.
std::optional<std::string> find_program(const std::string& command);

struct Invocation {
  std::string path;
  std::vector<std::string> arguments;            // After the program's own name.
  std::map<std::string, std::string> variables;  // Added to our environment, which they override.
  bool pass_stdin = false;
  std::size_t output_limit = 0;  // The program is killed if it prints more.
};

struct ProgramResult {
  std::string output;
  std::string failure;  // Empty on success, else a phrase such as "exited with status 1".
};

// Runs a program without a shell and waits for it. Its stderr is ours.
ProgramResult run_program(const Invocation& invocation);

// The part of run_program() that differs between the systems.
struct ProgramExit {
  std::optional<std::string> start_error;  // In the system's words.
  std::string output;                      // Longer than the limit if the program was killed for that.
  int signal = 0;
  std::uint32_t status = 0;
};
ProgramExit run_until_exit(const Invocation& invocation);

}  // namespace why
