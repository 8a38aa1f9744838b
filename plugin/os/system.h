#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// The process and its surroundings. As for the other headers here, what differs between the systems is implemented in
// posix/ and in windows/. Text is UTF-8 on every system.
namespace why {

// To be called first. Makes the standard streams binary and a closed pipe an error instead of a signal, and has Ctrl-C
// remove the status line and any half-written file before it ends the program quietly.
void prepare_process();

// An environment variable; empty if it is not set.
std::string environment(const char* name);

// The folder that holds .kube, by kubectl's rules.
std::string home_folder();

// Whether the system's own shell takes commands with POSIX quoting.
bool has_posix_shell();

// The most memory that the process has held so far, in bytes.
std::uint64_t peak_memory();

// An IPv4 or IPv6 literal in IPv6 form, with IPv4 mapped to ::ffff:a.b.c.d.
using IpAddress = std::array<std::uint8_t, 16>;
std::optional<IpAddress> parse_ip_address(const std::string& text);

}  // namespace why
