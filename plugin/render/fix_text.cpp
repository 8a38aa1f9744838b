#include "plugin/render/commands.h"
#include "plugin/render/summaries.h"
#include "plugin/render/text_parts.h"

namespace why {

void write_fix(Page& page, const Origin& origin, const Fix& fix, std::string_view lead) {
  const bool has_caveat = !fix.caveats.empty() && !describe(*fix.caveats.begin()).empty();
  const std::string caveat =
      has_caveat ? fmt::format(" Not proven: it assumes that {}.", describe(*fix.caveats.begin())) : "";
  page.write((fix.risk == Risk::high ? "RISKY: " : "") + summary_of(fix), Page::Style::bold, lead);
  page.write(fix.tradeoff + caveat, Page::Style::plain, std::string(lead.size(), ' '));
  for (const std::string& step : manual_steps_of(fix, origin.context, ""))
    page.write(step, Page::Style::command, std::string(lead.size() + 2, ' '));
  for (const std::string& command : commands_of(fix, origin.kubectl_flags)) page.command(command, lead.size() + 2);
}

void write_remedies(Page& page, const Origin& origin, Time now, const Remedies& remedies,
                    std::optional<std::size_t> last_line) {
  std::span<const Fix> fixes = remedies.fixes;
  std::string_view title = std::ranges::any_of(fixes, &Fix::proven) ? "Fixes" : "What may help";
  if (!fixes.empty() && fixes.back().is_advice()) {
    page.write(fmt::format("Advice, not simulated: {}.", fixes.back().summary), Page::Style::bold);
    fixes = fixes.first(fixes.size() - 1);
    title = "Last resorts";
  }
  if (!fixes.empty()) {
    page.write(fmt::format("{}, simulated{}{}:", title, now.is_set() ? " on the cluster as of " + now.str() : "",
                           origin.context.empty() ? "" : fmt::format(" (context {})", origin.context)));
  }
  constexpr std::size_t lines_of_a_fix = 4;
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    if (i >= 2 && last_line && page.lines() + lines_of_a_fix > *last_line) {
      page.write(fmt::format("{} more with -o wide.", fixes.size() - i), Page::Style::faint);
      break;
    }
    write_fix(page, origin, fixes[i], fmt::format("{}. ", i + 1));
  }
  if (!remedies.wont_help.empty()) page.write(fmt::format("Will not help: {}.", fmt::join(remedies.wont_help, "; ")));
  if (remedies.truncated)
    page.write("The search stopped at its limit of work, so other fixes may exist.", Page::Style::faint);
}

}  // namespace why
