#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/triage/question.h"
#include "plugin/kube/flags.h"

namespace why {

enum class Output { text, wide, json, yaml };

struct Options {
  Output output = Output::text;
  bool no_color = false;  // By the flag or by NO_COLOR.

  std::vector<Target> targets;
  bool all_namespaces = false;
  std::optional<LabelSelector> selector;
  std::vector<std::string> manifests;
  std::string on_node;
  std::optional<int> replicas;

  std::vector<std::string> snapshots;
  std::string save_snapshot;
  std::string kubernetes_version;
  std::string scheduler_config;
  KubeFlags kube;

  // Set instead of a question: what to print.
  enum class Errand { none, help, version, shim };
  Errand errand = Errand::none;
};

// Nothing if there is no question to answer, because help, the version or completions have been printed.
// Throws UsageError.
std::optional<Options> parse_options(int argc, char** argv);

// Reads and checks the words after the program's name. Throws UsageError.
Options options_from_words(const std::vector<std::string>& words);

}  // namespace why
