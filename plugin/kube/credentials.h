#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "plugin/kube/connection.h"
#include "plugin/kube/flags.h"

namespace why {

// What proves who we are. All of it is secret; all empty is the anonymous user.
struct Credential {
  std::string authorization;  // The value of the header.
  std::string certificate_pem;
  std::string key_pem;
  std::optional<std::chrono::system_clock::time_point> expires;
};

// Each call gets the credential anew: it reads the token file, or runs the plugin. Throws UserError.
using CredentialSource = std::function<Credential()>;

// `may_use_stdin` is false when standard input carries our own data. Throws UserError if the settings conflict.
CredentialSource credential_source(const Connection& connection, const KubeFlags& flags, bool may_use_stdin);

}  // namespace why
