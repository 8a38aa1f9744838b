#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "plugin/kube/settings.h"

namespace why {

// One named cluster, user or context. It is checked only when it is used.
struct KubeconfigEntry {
  Settings settings;
  std::filesystem::path folder;  // Of the file that defines it.

  // The file that `key` names, which is relative to `folder`; empty if there is none.
  std::string path(const std::string& key) const;
};

using KubeconfigEntries = std::map<std::string, KubeconfigEntry>;

// Kubeconfig files merged as kubectl merges them: for each name, the first file wins whole.
struct Kubeconfig {
  std::vector<std::string> paths;  // Where we looked, whether or not there was a file.
  std::string current_context;
  KubeconfigEntries clusters;
  KubeconfigEntries users;
  KubeconfigEntries contexts;
};

// Reads the file that --kubeconfig names, else those in KUBECONFIG, else ~/.kube/config. Throws UserError.
Kubeconfig load_kubeconfig(const std::string& flag);

}  // namespace why
