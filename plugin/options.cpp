#include "plugin/options.h"

#include <algorithm>
#include <filesystem>

#include "plugin/cli/completion.h"
#include "plugin/cli/flag_table.h"
#include "plugin/cli/help.h"
#include "plugin/cli/targets.h"
#include "plugin/system.h"
#include "plugin/user_error.h"

namespace why {
namespace {

void check_combinations(const Options& options) {
  const bool named = !options.targets.empty();
  const bool from_file = !options.manifests.empty();
  if (named && (options.all_namespaces || options.selector || from_file)) {
    throw UsageError(fmt::format("a name cannot be combined with {}", from_file          ? "-f"
                                                                      : options.selector ? "-l"
                                                                                         : "-A"),
                     from_file || options.selector ? "give one or the other" : "name its namespace with -n instead");
  }
  if (from_file && (options.all_namespaces || options.selector)) {
    throw UsageError("-f cannot be combined with -A or -l", "give one or the other");
  }
  if (options.replicas && !from_file) {
    const Kind kind = options.targets.size() == 1 ? options.targets.front().kind : Kind::pod;
    if (kind == Kind::pod || kind == Kind::node || kind == Kind::daemon_set) {
      throw UsageError("--replicas needs one Deployment, StatefulSet, ReplicaSet or Job",
                       "for example: kubectl why-pending deploy/api --replicas 10");
    }
  }
  const auto stdin_readers = std::ranges::count(options.snapshots, "-") + std::ranges::count(options.manifests, "-") +
                             (options.scheduler_config == "-" ? 1 : 0);
  if (stdin_readers > 1) throw UsageError("standard input (-) is named more than once", "put all but one into files");
  if (options.save_snapshot == "-") {
    throw UsageError("--save-snapshot needs a file, since the report goes to standard output", "name a file");
  }
}

}  // namespace

Options options_from_words(const std::vector<std::string>& words) {
  Options options;
  const std::vector<std::string> positional = apply_flags(words, options);
  if (options.errand != Options::Errand::none) return options;
  options.targets = parse_targets(positional);
  check_combinations(options);
  return options;
}

std::optional<Options> parse_options(int argc, char** argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  const bool run_as_completer =
      argc > 0 && std::filesystem::path(argv[0]).filename().string().starts_with("kubectl_complete-");
  if (run_as_completer || (!words.empty() && words.front() == "__complete")) {
    if (!run_as_completer) words.erase(words.begin());
    write_stdout(completions(words));
    return std::nullopt;
  }
  Options options = options_from_words(words);
  options.no_color = options.no_color || !environment("NO_COLOR").empty();
  switch (options.errand) {
    case Options::Errand::none: return options;
    case Options::Errand::help: write_stdout(help_text()); break;
    case Options::Errand::version: write_stdout("kubectl why-pending v" WHY_PENDING_VERSION "\n"); break;
    case Options::Errand::shim: write_stdout(completion_shim); break;
  }
  return std::nullopt;
}

}  // namespace why
