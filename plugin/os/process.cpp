#include "plugin/os/process.h"

#include <fmt/format.h>

#include "plugin/os/strings.h"

namespace why {

ProgramResult run_program(const Invocation& invocation) {
  ProgramExit ended = run_until_exit(invocation);
  ProgramResult result{.output = std::move(ended.output)};
  if (ended.start_error) {
    result.failure = fmt::format("could not be started: {}", *ended.start_error);
  } else if (result.output.size() > invocation.output_limit) {
    result.failure = fmt::format("printed more than the limit of {}", byte_size(invocation.output_limit));
  } else if (ended.signal != 0) {
    result.failure = fmt::format("was ended by signal {}", ended.signal);
  } else if (ended.status != 0) {
    result.failure = fmt::format("exited with status {}", ended.status);
  }
  return result;
}

}  // namespace why
