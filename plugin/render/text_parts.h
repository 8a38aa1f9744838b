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

// Everything that is stuck, grouped by root cause, the largest first.
void write_survey(Page& page, const Report& report, const Origin& origin);

}  // namespace why
