#pragma once

#include "plugin/render/document.h"
#include "plugin/render/page.h"

// Parts of the text report that have files of their own.
namespace why {

inline Page::Style style_of(const Stuck& stuck) {
  if (!stuck) return Page::Style::warning;
  return *stuck ? Page::Style::bad : Page::Style::good;
}

// What to do, what it costs, and the commands. `lead` starts the first line.
void write_fix(Page& page, const Origin& origin, const Fix& fix, std::string_view lead);

// The advice, the fixes and what will not help. Past `last_line` of the page, only the first two fixes are spelled out.
void write_remedies(Page& page, const Origin& origin, Time now, const Remedies& remedies,
                    std::optional<std::size_t> last_line);

// What else stops a drain, and what becomes of each pod on its nodes.
void write_drained_pods(Page& page, const DrainReport& entry, bool wide);

// Everything that is stuck, grouped by root cause, the largest first.
void write_survey(Page& page, const Report& report, const Origin& origin);

}  // namespace why
