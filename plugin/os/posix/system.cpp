#include "plugin/os/system.h"

#include <sys/resource.h>

#include <csignal>

#include "plugin/os/files.h"
#include "plugin/os/terminal.h"

namespace why {
namespace {

void tidy_up_and_die(int signal_number) {
  AtomicFile::discard_unfinished();
  show_status_line("");
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

void prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGINT, tidy_up_and_die);
  std::signal(SIGTERM, tidy_up_and_die);
}

std::string home_folder() { return environment("HOME"); }

bool has_posix_shell() { return true; }

std::uint64_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return static_cast<std::uint64_t>(usage.ru_maxrss);
#else
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
#endif
}

}  // namespace why
