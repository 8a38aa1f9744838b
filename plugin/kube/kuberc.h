#pragma once

#include <string>

namespace why {

// Throws UserError unless the credentialPluginPolicy in the user's kuberc lets `command` run. kubectl enforces the
// policy only for itself, so a plugin that ignored it would be a way around it.
void require_allowed_plugin(const std::string& command, const std::string& kuberc_flag);

}  // namespace why
