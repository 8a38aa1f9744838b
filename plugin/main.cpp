#include <cstdlib>

#include "explain/triage/triage.h"
#include "plugin/render/text.h"
#include "plugin/source/inputs.h"
#include "plugin/system.h"
#include "plugin/targets.h"
#include "plugin/user_error.h"

namespace why {
namespace {

enum ExitStatus { nothing_stuck = 0, something_stuck = 1, wrong_usage = 2, unknown_or_failed = 3 };

constexpr int widest_prose = 120;

std::string rendered(const Report& report, const Inputs& inputs, const Options& options) {
  const Origin origin{inputs.context, inputs.kubectl_flags};
  if (options.output == Output::json) return render_json(report, origin);
  if (options.output == Output::yaml) return render_yaml(report, origin);
  const Terminal terminal{static_cast<std::size_t>(std::clamp(terminal_width(), 0, widest_prose)),
                          stdout_is_terminal() && !options.no_color && environment("TERM") != "dumb"};
  return render_text(report, origin, terminal, options.output == Output::wide);
}

Report report_on(Inputs& inputs) {
  while (true) {
    Report report = triage(inputs.cluster, inputs.question, inputs.scheduler_configuration);
    if (!inputs.read_more(report.missed)) return report;
  }
}

ExitStatus answer(const Options& options) {
  // Never freed: taking a large cluster apart would cost more than the diagnosis.
  static Inputs* const inputs = new Inputs(load_inputs(options));
  require_targets(inputs->cluster, inputs->question);
  const Report report = report_on(*inputs);
  const std::string output = rendered(report, *inputs, options);
  for (const Warning& warning : report.warnings) write_stderr(fmt::format("warning: {}\n", visible(warning.message)));
  write_stdout(output);
  const Stuck stuck = report.stuck();
  if (stuck == true) return something_stuck;
  const bool fails_on_warnings = options.kube.warnings_as_errors && inputs->server_warned();
  return !stuck || fails_on_warnings ? unknown_or_failed : nothing_stuck;
}

ExitStatus complain(std::string_view cause, std::string_view remedy, ExitStatus status) {
  write_stderr(fmt::format("error: {}\nhelp: {}\n", visible(cause), visible(remedy)));
  return status;
}

}  // namespace
}  // namespace why

int main(int argc, char** argv) {
  using namespace why;
  try {
    install_signal_handlers();
    const std::optional<Options> options = parse_options(argc, argv);
    return options ? answer(*options) : nothing_stuck;
  } catch (const UsageError& error) {
    return complain(error.what(), error.remedy, wrong_usage);
  } catch (const UserError& error) {
    return complain(error.what(), error.remedy, unknown_or_failed);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", "free some memory, or ask about fewer objects", unknown_or_failed);
  } catch (const std::exception& error) {
    return complain(fmt::format("internal error: {}", error.what()),
                    "please report it, with a file from --save-snapshot", unknown_or_failed);
  }
}
