#include "plugin/os/system.h"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <psapi.h>

#include <filesystem>

#include "plugin/os/descriptors.h"
#include "plugin/os/files.h"
#include "plugin/os/terminal.h"

namespace why {
namespace {

// Returning false leaves the event to the system, which ends the program.
BOOL WINAPI tidy_up(DWORD /*event*/) {
  AtomicFile::discard_unfinished();
  show_status_line("");
  return FALSE;
}

void enable_escape_sequences(DWORD stream) {
  const HANDLE console = GetStdHandle(stream);
  DWORD mode = 0;
  if (GetConsoleMode(console, &mode)) SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace

void prepare_process() {
  _setmode(stdin_descriptor, _O_BINARY);  // write_all() translates nothing either.
  enable_escape_sequences(STD_OUTPUT_HANDLE);
  enable_escape_sequences(STD_ERROR_HANDLE);
  SetConsoleCtrlHandler(tidy_up, TRUE);
}

// Mirrors client-go's homedir.HomeDir.
std::string home_folder() {
  const std::string home = environment("HOME");
  const std::string drive_and_path = environment("HOMEDRIVE") + environment("HOMEPATH");
  const std::string profile = environment("USERPROFILE");
  std::error_code ignored;
  for (const std::string& folder : {home, drive_and_path, profile}) {
    if (!folder.empty() && std::filesystem::exists(folder + "/.kube/config", ignored)) return folder;
  }
  for (const std::string& folder : {home, profile, drive_and_path}) {
    if (std::filesystem::is_directory(folder, ignored)) return folder;
  }
  return profile;
}

bool has_posix_shell() { return false; }

std::uint64_t peak_memory() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize;
}

}  // namespace why
