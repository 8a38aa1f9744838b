#include "plugin/cli/label_selector.h"
#include "plugin/os/user_error.h"
#include "tests/fuzz/fuzzer.h"

void why::fuzz(std::string_view input) {
  LabelSelector selector;
  try {
    selector = parse_label_selector(input);
  } catch (const UsageError&) {
    return;
  }
  for (const Requirement& requirement : selector.match_expressions) {
    require(parse_label_selector(requirement.str()).match_expressions.at(0) == requirement);
  }
}
