#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/model/scheduler_configuration.h"
#include "explain/triage/question.h"
#include "plugin/options.h"

namespace why {

struct Inputs {
  Cluster cluster;  // Finished.
  Question question;
  std::optional<SchedulerConfiguration> scheduler_configuration;
  std::string context;  // The context that was read; empty for files.

  // The words that aim a printed command at the same cluster, as the same user. Never a credential; not shell-quoted.
  std::vector<std::string> kubectl_flags;

  bool fail_on_warnings = false;  // --warnings-as-errors was given, and the server sent one.
};

// Reads all that the options name, from files or from a cluster, and saves the snapshot if asked. Throws UserError.
Inputs load_inputs(const Options& options);

}  // namespace why
