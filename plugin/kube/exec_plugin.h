#pragma once

#include <string>

#include "plugin/kube/credentials.h"

namespace why {

// Runs the user's `exec` command, by the client.authentication.k8s.io protocol, if the kuberc policy allows it.
CredentialSource exec_plugin(const Connection& connection, const std::string& kuberc_flag, bool may_use_stdin);

}  // namespace why
