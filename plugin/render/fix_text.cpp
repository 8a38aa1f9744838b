#include "plugin/render/commands.h"
#include "plugin/render/summaries.h"
#include "plugin/render/text_parts.h"

namespace why {

void write_fix(Page& page, const Origin& origin, const Fix& fix, std::string_view lead) {
  const bool has_caveat = !fix.proven && !fix.assumptions.empty();
  const std::string caveat = has_caveat ? fmt::format(" Not proven: it assumes that {}.", fix.assumptions[0]) : "";
  page.write((fix.risk == Risk::high ? "RISKY: " : "") + summary_of(fix), Page::Style::bold, lead);
  page.write(fix.tradeoff + caveat, Page::Style::plain, std::string(lead.size(), ' '));
  for (const std::string& command : commands_of(fix, origin.kubectl_flags)) page.command(command, lead.size() + 2);
}

}  // namespace why
