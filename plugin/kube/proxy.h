#pragma once

#include <optional>
#include <string_view>

#include "plugin/kube/url.h"

// Proxies are chosen by Go's rules, which kubectl follows and libcurl does not.
namespace why {

// From HTTPS_PROXY or HTTP_PROXY and NO_PROXY, in upper case or else lower; nothing for a direct connection.
std::optional<Url> proxy_from_environment(const Url& server);

// Whether `server` is on loopback or is covered by the comma-separated `no_proxy`.
bool bypasses_proxy(const Url& server, std::string_view no_proxy);

}  // namespace why
