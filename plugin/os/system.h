#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// The seam to the operating system: every POSIX call is behind this header or plugin/os/process.h.
namespace why {

// Makes a closed pipe an error instead of a signal, and has Ctrl-C tidy up (the status line, a half-written file)
// before it ends the program quietly.
void install_signal_handlers();

bool stdin_is_terminal();
bool stdout_is_terminal();
bool stderr_is_terminal();

// The columns and rows of the terminal on stdout; 0 if there is none.
int terminal_width();
int terminal_height();

// Returns false if the reader has gone. Throws UserError on any other failure, such as a full disk.
bool write_stdout(std::string_view text);

// Writes over the status line, if one is showing.
void write_stderr(std::string_view text);

// Shows one line on stderr until the next call or write_stderr(); an empty text removes it.
void show_status_line(std::string_view text);

// An environment variable; empty if it is not set.
std::string environment(const char* name);

// The most memory that the process has held so far, in bytes.
std::uint64_t peak_memory();

// An IPv4 or IPv6 literal in IPv6 form, with IPv4 mapped to ::ffff:a.b.c.d.
using IpAddress = std::array<std::uint8_t, 16>;
std::optional<IpAddress> parse_ip_address(const std::string& text);

// A file that has no name in any folder, and so goes with the process however that ends. Throws UserError.
class NamelessFile {
 public:
  explicit NamelessFile(std::string_view content);
  std::string path() const;  // By which this process can open it.

 private:
  std::shared_ptr<std::FILE> file_;
};

// Replaces a file all at once, with mode 0600: until commit(), and if that is never reached, the old one stays.
// A device or pipe is written to directly. Failures throw UserError. Only one may exist at a time.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string temporary_;  // Empty when writing directly, and after commit().
  int descriptor_ = -1;
};

}  // namespace why
