#pragma once

#include "explain/triage/report.h"
#include "plugin/render/page.h"

// The nodes of one pod's report, as text. `title` follows the count of nodes, as in "3 nodes, for api-x".
namespace why {

// Grouped by cause, nearest to fitting first.
void write_node_groups(Page& page, const PodReport& entry, std::string_view title);
// Every node, with all its blockers or its scores.
void write_all_nodes(Page& page, const PodReport& entry, std::string_view title);
void write_one_node(Page& page, const PodReport& entry, Symbol name);

}  // namespace why
