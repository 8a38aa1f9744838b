#pragma once

#include "plugin/render/document.h"
#include "plugin/render/page.h"

namespace why {

// The report for people. `wide` lists every node and every fix.
std::string render_text(const Report& report, const Origin& origin, const Terminal& terminal, bool wide);

}  // namespace why
