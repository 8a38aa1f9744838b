#pragma once

#include "plugin/cli/answer.h"

namespace why {

// Answers again and again as the cluster changes, until all is complete or the time is up. Throws UserError.
ExitStatus answer_until_complete(Inputs& inputs, const Options& options);

}  // namespace why
