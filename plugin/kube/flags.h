#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace why {

// kubectl's global flags. An empty value changes nothing.
struct KubeFlags {
  std::string kubeconfig;
  std::string kuberc;
  std::string context;
  std::string cluster;
  std::string user;
  std::string namespace_name;

  std::string server;
  std::string tls_server_name;
  std::string certificate_authority;
  bool insecure_skip_tls_verify = false;
  bool disable_compression = false;
  std::chrono::milliseconds request_timeout{0};

  std::string client_certificate;
  std::string client_key;
  std::string token;
  std::string username;
  std::string password;

  std::string as;
  std::string as_uid;
  std::vector<std::string> as_groups;
  std::vector<std::string> as_user_extra;  // KEY=VALUE

  bool warnings_as_errors = false;
  int verbosity = 0;
};

}  // namespace why
