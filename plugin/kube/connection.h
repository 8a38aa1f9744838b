#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "plugin/kube/flags.h"
#include "plugin/kube/kubeconfig.h"
#include "plugin/kube/url.h"

namespace why {

// Where the API server is, and how we know that it is the one.
struct Endpoint {
  Url url;
  std::string tls_server_name;
  std::string authority_pem;  // Replaces the system's roots, unless empty.
  bool insecure = false;
  bool compression = true;
  std::optional<Url> proxy;
  std::chrono::milliseconds request_timeout{0};  // 0: none.
};

// What the kubeconfig, the flags and the surroundings select.
struct Connection {
  std::string context;  // Empty if none is used.
  std::string namespace_name;
  Endpoint endpoint;
  KubeconfigEntry cluster;
  KubeconfigEntry user;
  std::string user_name;
  std::string service_account_token_file;  // Set when we reach the cluster that we run in.
  std::vector<std::string> impersonation_headers;
};

constexpr const char* service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";

// Follows kubectl, except that with no server configured it throws UserError rather than trying localhost:8080.
Connection resolve_connection(const KubeFlags& flags, const std::string& service_account = service_account_folder);

}  // namespace why
