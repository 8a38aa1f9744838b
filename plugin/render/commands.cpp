#include "plugin/render/commands.h"

#include <cctype>

#include "explain/model/text.h"

namespace why {
namespace {

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return fmt::to_string(fmt::join(split(text, from), to));
}

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

std::string pointer_to(const std::vector<std::string>& path) {
  std::string pointer;
  for (const std::string& segment : path) pointer += "/" + replaced(replaced(segment, "~", "~0"), "/", "~1");
  return pointer;
}

// The operations below `depth`, which all have the same path up to there, as one object of RFC 7386.
std::string merge_patch(std::span<const PatchOperation> operations, std::size_t depth) {
  if (operations[0].path.size() == depth) return operations[0].op == "remove" ? "null" : operations[0].value;
  std::vector<std::string> members;
  while (!operations.empty()) {
    const std::string& key = operations[0].path[depth];
    const auto count = static_cast<std::size_t>(
        std::ranges::find_if(operations, [&](const PatchOperation& each) { return each.path[depth] != key; }) -
        operations.begin());
    members.push_back(json_string(key) + ":" + merge_patch(operations.first(count), depth + 1));
    operations = operations.subspan(count);
  }
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

std::string quoted_json(std::string_view json) { return fmt::format("'{}'", replaced(json, "'", "\\u0027")); }

// A merge patch reads better, and is as safe where no list is involved.
std::string patch_arguments(const Patch& patch) {
  const bool by_merge = !patch.empty() && std::ranges::none_of(patch, &PatchOperation::touches_list);
  const std::string json = by_merge ? merge_patch(patch, 0) : json_patch(patch);
  return fmt::format("--type={} -p {}", by_merge ? "merge" : "json", quoted_json(json));
}

std::string file_edit(const ObjectRef& object, const PatchOperation& operation) {
  std::string field;
  for (const std::string& segment : operation.path) {
    const bool is_position = segment.find_first_not_of("0123456789") == std::string::npos;
    if (segment != "-") field += is_position ? "[" + segment + "]" : (field.empty() ? "" : ".") + segment;
  }
  std::string edit = fmt::format("set {} to {}", field, operation.value);
  if (operation.op == "remove") edit = "remove " + field;
  if (operation.path.back() == "-") edit = fmt::format("add {} to {}", operation.value, field);
  return replaced(replaced(fmt::format("# in {} of the file: {}", object.str(), edit), "\n", "\\n"), "\r", "\\r");
}

class Speller {
 public:
  explicit Speller(const std::vector<std::string>& flags) {
    for (const std::string& flag : flags) kubectl_ += " " + shell_word(flag);
  }
  using Commands = std::vector<std::string>;

  Commands operator()(const PatchStep& step) const {
    const std::string object = shell_word(step.object.str());
    if (step.how == PatchStep::How::in_file) {
      Commands edits;
      for (const PatchOperation& operation : step.patch) {
        if (operation.op != "test") edits.push_back(file_edit(step.object, operation));
      }
      return edits;
    }
    if (step.how != PatchStep::How::recreate) {
      const std::string_view subresource = step.how == PatchStep::How::resize ? " --subresource=resize" : "";
      return {fmt::format("{} patch {}{} {}", in(step.object), object, subresource, patch_arguments(step.patch))};
    }
    // `replace --force` deletes before it validates, hence the copy.
    std::string copy = fmt::format("{}-{}.backup.json", info(step.object.kind).short_name, step.object.name);
    std::ranges::replace_if(
        copy, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.'; }, '-');
    const std::string save = fmt::format("{} get {} -o json > {}", in(step.object), object, copy);
    if (step.patch.empty()) return {save, fmt::format("{} replace --force -f {}", in(step.object), copy)};
    return {save, fmt::format("{0} patch --local -f {1} {2} -o json | {0} replace --force -f -", in(step.object), copy,
                              patch_arguments(step.patch))};
  }
  Commands operator()(const CordonStep& step) const {
    return {fmt::format("{} {} {}", kubectl_, step.cordoned ? "cordon" : "uncordon", node(step.node))};
  }
  Commands operator()(const LabelStep& step) const {
    const std::string label = fmt::format("{}={}", step.key, step.value);
    return {fmt::format("{} label {} {}{}", kubectl_, shell_word(fmt::format("node/{}", step.node)),
                        label.starts_with('-') ? "-- " : "", shell_word(label))};
  }
  Commands operator()(const CreateClaimStep& step) const {
    const std::string claim = fmt::format(
        R"({{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{{"name":{}}},"spec":{{"accessModes":[{}],)"
        R"("storageClassName":{},"resources":{{"requests":{{"storage":{}}}}}}}}})",
        json_string(step.claim.name), json_string(step.access_mode), json_string(step.storage_class),
        json_string(step.size));
    return {fmt::format("printf %s {} | {} create -f -", quoted_json(claim), in(step.claim))};
  }
  Commands operator()(const DeleteStep& step) const {
    std::string command = in(step.objects[0]) + " delete";
    if (!step.pending_of.empty()) {
      return {fmt::format("{} pod -l {} --field-selector status.phase=Pending --wait=false", command,
                          shell_word(step.pending_of))};
    }
    for (const ObjectRef& object : step.objects) command += " " + shell_word(object.str());
    if (step.force) command += " --force --grace-period=0";
    if (!step.waits) command += " --wait=false";
    return {command + " --ignore-not-found"};
  }
  Commands operator()(const RollbackStep& step) const {
    return {fmt::format("{} rollout undo {} --to-revision={}", in(step.deployment), shell_word(step.deployment.str()),
                        step.revision)};
  }
  Commands operator()(const AwaitStep& step) const { return {status(step.workload, "5m")}; }
  Commands operator()(const AwaitMoveStep& step) const {
    return {
        fmt::format("for i in $(seq 600); do {} get {} --ignore-not-found -o jsonpath='{{.spec.nodeName}}' | "
                    "grep -qvFx -e {} && break; sleep 1; done",
                    in(step.pod), shell_word(step.pod.str()), shell_word(step.left))};
  }

  Commands operator()(const WakeControllerStep& step) const {
    return {fmt::format("{} annotate {} --overwrite why-pending/retry={}", in(step.object),
                        shell_word(step.object.str()), step.stamp)};
  }
  // The pause is separate because `rollout status` fails at once when the progress deadline has passed.
  Commands operator()(const NudgeLoopStep& step) const {
    std::string nudges = step.controller ? (*this)(*step.controller)[0] + "-$i; " : "";
    if (!step.unscheduled.empty()) {
      nudges += fmt::format("{} delete pod -l {} --field-selector spec.nodeName=; ", in(step.workload),
                            shell_word(step.unscheduled));
    }
    return {fmt::format("for i in $(seq 200); do {} && break; {}sleep 1; done", status(step.workload, "2s"), nudges)};
  }

 private:
  std::string in(const ObjectRef& object) const {
    return object.ns.empty() ? kubectl_ : fmt::format("{} -n {}", kubectl_, shell_word(object.ns));
  }
  static std::string node(Symbol name) {
    return shell_word(name.view().starts_with('-') ? fmt::format("node/{}", name) : name.str());
  }
  std::string status(const ObjectRef& workload, std::string_view timeout) const {
    return fmt::format("{} rollout status {} --timeout={}", in(workload), shell_word(workload.str()), timeout);
  }

  std::string kubectl_ = "kubectl";
};

}  // namespace

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("-_./:=,@%+").find(c) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? std::string(text)
                                                              : fmt::format("'{}'", replaced(text, "'", R"('\'')"));
}

std::string json_patch(const Patch& patch) {
  std::vector<std::string> operations;
  for (const PatchOperation& each : patch) {
    operations.push_back(fmt::format(R"({{"op":"{}","path":{}{}{}}})", each.op, json_string(pointer_to(each.path)),
                                     each.value.empty() ? "" : ",\"value\":", each.value));
  }
  return fmt::format("[{}]", fmt::join(operations, ","));
}

std::vector<std::string> commands_of(const Fix& fix, const std::vector<std::string>& flags) {
  const Speller speller(flags);
  std::vector<std::string> commands;
  for (const Step& step : fix.steps) {
    for (std::string& command : std::visit(speller, step)) commands.push_back(std::move(command));
  }
  return commands;
}

std::vector<std::string> folded_command(std::string_view command, std::size_t width) {
  if (width == 0 || command.size() <= width || command.starts_with('#')) return {std::string(command)};
  std::vector<std::string> lines{""};
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i] == '\\' && !quoted) {
      ++i;
    } else if (command[i] == '\'') {
      quoted = !quoted;
    }
    if (i + 1 < command.size() && (quoted || command[i] != ' ')) continue;
    const std::string_view word = command.substr(start, i + 1 - start);
    if (lines.back().size() + word.size() + 1 > width && lines.back().size() > 2) {
      lines.back() += '\\';
      lines.emplace_back("  ");
    }
    lines.back() += word;
    start = i + 1;
  }
  return lines;
}

}  // namespace why
