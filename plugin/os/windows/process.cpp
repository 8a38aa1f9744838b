#include "plugin/os/process.h"

#include <windows.h>

#include <array>
#include <filesystem>
#include <memory>

#include "plugin/os/files.h"
#include "plugin/os/strings.h"
#include "plugin/os/system.h"
#include "plugin/os/windows/utf16.h"

namespace why {
namespace {

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

OwnedHandle owned(HANDLE handle) { return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle}; }

// A copy that a child process inherits. Null if `handle` is not open.
OwnedHandle inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  if (handle != INVALID_HANDLE_VALUE) {
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  }
  return owned(copy);
}

ProgramExit not_started() {
  std::array<char, 512> cause{};
  FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, GetLastError(), 0, cause.data(),
                 cause.size(), nullptr);
  return {.start_error = std::string(trim(cause.data()))};
}

// `path` itself if it has an extension, or else with the first extension of PATHEXT that names a file.
std::optional<std::string> executable_at(const std::filesystem::path& path) {
  std::error_code ignored;
  if (path.has_extension() && std::filesystem::is_regular_file(path, ignored)) return path.string();
  const std::string extensions = ascii_lower(environment("PATHEXT"));
  for (const std::string& extension : split_path_list(extensions.empty() ? ".com;.exe;.bat;.cmd" : extensions)) {
    if (std::filesystem::is_regular_file(path.string() + extension, ignored)) return path.string() + extension;
  }
  return std::nullopt;
}

// The spelling of `word` that the C runtime splits off a command line unchanged. Backslashes are doubled only before a
// quotation mark.
std::string command_line_word(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\"") == std::string_view::npos) return std::string(word);
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char next : word) {
    if (next == '"') quoted.append(backslashes + 1, '\\');
    backslashes = next == '\\' ? backslashes + 1 : 0;
    quoted += next;
  }
  return quoted.append(backslashes, '\\') + '"';
}

struct LessIgnoringCase {
  bool operator()(const std::wstring& left, const std::wstring& right) const {
    return CompareStringOrdinal(left.c_str(), -1, right.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

// Our environment with `variables`, as CreateProcessW wants it: sorted, each entry ended by a null.
std::wstring environment_block(const std::map<std::string, std::string>& variables) {
  std::map<std::wstring, std::wstring, LessIgnoringCase> merged;
  for (const auto& [name, value] : variables) merged.emplace(to_utf16(name), to_utf16(value));
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> ours(GetEnvironmentStringsW(),
                                                                          FreeEnvironmentStringsW);
  for (std::wstring_view entry = ours.get(); !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const std::size_t equals = entry.find(L'=', 1);  // The name of a drive's working directory starts with one.
    if (equals != std::wstring_view::npos) merged.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  std::wstring block;
  for (const auto& [name, value] : merged) block += name + L'=' + value + L'\0';
  return block;
}

// Returns the process, or null.
OwnedHandle start_process(const Invocation& invocation, HANDLE output_pipe) {
  // A batch file is run by cmd.exe, which takes a slash for the start of an option.
  const std::string path = std::filesystem::path(invocation.path).make_preferred().string();
  std::string line = command_line_word(path);
  for (const std::string& argument : invocation.arguments) line += ' ' + command_line_word(argument);

  const OwnedHandle no_input =
      owned(CreateFileA("NUL", GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
  const OwnedHandle input = inheritable(invocation.pass_stdin ? GetStdHandle(STD_INPUT_HANDLE) : no_input.get());
  const OwnedHandle output = inheritable(output_pipe);
  const OwnedHandle errors = inheritable(GetStdHandle(STD_ERROR_HANDLE));
  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = input.get(),
                       .hStdOutput = output.get(),
                       .hStdError = errors.get()};
  PROCESS_INFORMATION child{};
  if (CreateProcessW(to_utf16(path).c_str(), to_utf16(line).data(), nullptr, nullptr, TRUE, CREATE_UNICODE_ENVIRONMENT,
                     environment_block(invocation.variables).data(), nullptr, &startup, &child)) {
    CloseHandle(child.hThread);
  }
  return owned(child.hProcess);
}

// Stops at the end, or soon after `limit` bytes.
std::string read_output(HANDLE pipe, std::size_t limit) {
  std::string output;
  std::array<char, 16384> buffer{};
  DWORD count = 0;
  while (output.size() <= limit && ReadFile(pipe, buffer.data(), buffer.size(), &count, nullptr)) {
    output.append(buffer.data(), count);
  }
  return output;
}

}  // namespace

std::optional<std::string> find_program(const std::string& command) {
  if (has_folder(command)) return executable_at(command);
  for (std::string entry : split_path_list(environment("PATH"))) {
    std::erase(entry, '"');
    // Like kubectl, never run what a relative PATH entry finds in the working directory.
    const std::filesystem::path folder(entry);
    if (!folder.is_absolute()) continue;
    if (auto path = executable_at(folder / command)) return path;
  }
  return std::nullopt;
}

ProgramExit run_until_exit(const Invocation& invocation) {
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  if (!CreatePipe(&read_end, &write_end, nullptr, 0)) return not_started();
  const OwnedHandle reader = owned(read_end);
  OwnedHandle writer = owned(write_end);
  const OwnedHandle child = start_process(invocation, writer.get());
  if (!child) return not_started();
  writer.reset();

  ProgramExit ended{.output = read_output(reader.get(), invocation.output_limit)};
  if (ended.output.size() > invocation.output_limit) TerminateProcess(child.get(), 1);
  WaitForSingleObject(child.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(child.get(), &status);
  ended.status = status;
  return ended;
}

}  // namespace why
