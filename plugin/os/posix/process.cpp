#include "plugin/os/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "plugin/os/files.h"
#include "plugin/os/strings.h"
#include "plugin/os/system.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS declares it nowhere.

namespace why {
namespace {

bool is_executable_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(cut(*entry, '=').first))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an errno value, 0 on success.
int spawn(const Invocation& invocation, int output, pid_t& child) {
  std::vector<std::string> words{invocation.path};
  words.insert(words.end(), invocation.arguments.begin(), invocation.arguments.end());
  std::vector<std::string> variables = environment_with(invocation.variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!invocation.pass_stdin) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  // Signals that we ignore would stay ignored in the child.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawn(&child, invocation.path.c_str(), &actions, &attributes, null_terminated(words).data(),
                                null_terminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Stops at the end, or soon after `limit` bytes.
std::string read_output(int descriptor, std::size_t limit) {
  std::string output;
  std::array<char, 16384> buffer{};
  while (output.size() <= limit) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    output.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return output;
}

}  // namespace

std::optional<std::string> find_program(const std::string& command) {
  if (has_folder(command)) return is_executable_file(command) ? std::optional(command) : std::nullopt;
  for (const std::string& folder : split_path_list(environment("PATH"))) {
    // Like kubectl, never run what a relative PATH entry finds in the working directory.
    std::string path = fmt::format("{}/{}", folder, command);
    if (folder.starts_with('/') && is_executable_file(path)) return path;
  }
  return std::nullopt;
}

ProgramExit run_until_exit(const Invocation& invocation) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return {.start_error = std::strerror(errno)};
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  pid_t child = 0;
  const int error = spawn(invocation, ends[1], child);
  close(ends[1]);
  ProgramExit ended{.output = read_output(ends[0], invocation.output_limit)};
  close(ends[0]);
  if (error != 0) return {.start_error = std::strerror(error)};

  if (ended.output.size() > invocation.output_limit) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) ended.signal = WTERMSIG(status);
  if (WIFEXITED(status)) ended.status = static_cast<std::uint32_t>(WEXITSTATUS(status));
  return ended;
}

}  // namespace why
