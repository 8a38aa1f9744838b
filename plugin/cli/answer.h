#pragma once

#include <string>

#include "explain/triage/report.h"
#include "plugin/cli/options.h"
#include "plugin/source/inputs.h"

// From what was read to what is printed.
namespace why {

enum ExitStatus { nothing_stuck = 0, something_stuck = 1, wrong_usage = 2, unknown_or_failed = 3 };

// Answers the question, reading more of the cluster for as long as an answer misses what was skipped.
Report report_on(Inputs& inputs);

std::string rendered(const Report& report, const Inputs& inputs, const Options& options);
std::string warning_line(const Warning& warning);
ExitStatus exit_status(const Report& report, const Inputs& inputs, const Options& options);

// Prints one answer. Throws UserError.
ExitStatus answer_once(Inputs& inputs, const Options& options);

}  // namespace why
