#include "explain/scheduler/faults.h"

#include <charconv>

namespace why {
namespace {

bool is_integer_bound(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

// The API server checks neither of these in a preferred term.
void note_bad_values(const Requirement& test, const std::string& path, std::vector<std::string>& errors) {
  for (std::size_t i = 0; i < test.values.size(); ++i) {
    const Symbol value = test.values[i];
    if ((test.op == "Gt" || test.op == "Lt") && !is_integer_bound(value)) {
      errors.push_back(
          fmt::format("{}.values[{}]: Invalid value: \"{}\": for 'Gt', 'Lt' operators, the value must be "
                      "an integer",
                      path, i, value));
    }
    if (is_label_value(value)) continue;
    errors.push_back(fmt::format(
        "{}.values[{}][{}]: Invalid value: \"{}\": {}", path, i, test.key, value,
        value.view().size() > longest_label_value
            ? "must be no more than 63 characters"
            : "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and must "
              "start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', regex used "
              "for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')"));
  }
}

}  // namespace

std::optional<Blocker> fault_in_narrowing(const Attempt& attempt) {
  const Cycle& cycle = attempt.cycle();
  if (!cycle.behaviours.unknown_node_name_is_an_error || !attempt.narrowed() || !attempt.rejections().empty() ||
      !cycle.world.knows(Kind::node)) {
    return std::nullopt;
  }
  for (const Symbol name : *attempt.narrowed()) {
    if (cycle.world.node(name) != nullptr) continue;
    return Blocker{attempt.narrowed_by().front(),
                   SchedulerFault{fmt::format("nodeinfo not found for node name \"{}\"", name)}};
  }
  return std::nullopt;
}

std::optional<Blocker> fault_in_scoring(const Cycle& cycle, std::size_t feasible_nodes) {
  if (feasible_nodes < 2 ||
      std::ranges::count(cycle.profile.scorers, Plugin::node_affinity, &WeightedPlugin::plugin) == 0) {
    return std::nullopt;
  }
  std::vector<std::string> errors;
  const std::vector<PreferredNodeTerm>& terms = cycle.pod.spec.affinity->node.preferred;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const std::vector<Requirement>& tests = terms[term].preference.match_expressions;
    for (std::size_t test = 0; test < tests.size(); ++test) {
      note_bad_values(tests[test], fmt::format("[{}].matchExpressions[{}]", term, test), errors);
    }
  }
  if (errors.empty()) return std::nullopt;
  const std::string text = errors.size() == 1 ? errors[0] : fmt::format("[{}]", fmt::join(errors, ", "));
  return Blocker{Plugin::node_affinity, SchedulerFault{"running PreScore plugin \"NodeAffinity\": " + text}};
}

}  // namespace why
