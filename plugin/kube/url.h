#pragma once

#include <optional>
#include <string>

namespace why {

// The address of a server or proxy. The user's part is kept apart, so that the rest can be shown.
struct Url {
  std::string scheme;     // In lower case, as is the host.
  std::string host;       // An IPv6 literal has no brackets.
  std::string port;       // Empty if not written.
  std::string path;       // Without a trailing slash.
  std::string user_info;  // "user:password", decoded; a credential.

  // Without a scheme it is http, as in kubectl. A query is dropped.
  static std::optional<Url> parse(const std::string& text);

  std::string bracketed_host() const { return host.find(':') == std::string::npos ? host : "[" + host + "]"; }
  std::string authority() const { return bracketed_host() + (port.empty() ? "" : ":" + port); }
  std::string origin() const { return scheme + "://" + authority(); }
  std::string shown() const { return origin() + path; }

  bool is_loopback() const;

  std::string effective_port() const {
    if (!port.empty()) return port;
    return scheme == "https" ? "443" : scheme == "http" ? "80" : "1080";
  }
};

}  // namespace why
