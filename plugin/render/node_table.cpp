#include "plugin/render/node_table.h"

#include "explain/fixes/nearness.h"
#include "explain/model/display.h"
#include "explain/model/text.h"
#include "plugin/render/phrases.h"

namespace why {
namespace {

constexpr std::size_t most_groups = 6;
constexpr std::size_t most_detail_lines = 8;

// The node's allocatable as ten cells: '#' is requested already, '.' is free.
std::string usage_bar(const Shortage& e) {
  if (e.allocatable <= 0 || e.wanted > e.allocatable) return "";
  const double share = 1 - static_cast<double>(e.free) / static_cast<double>(e.allocatable);
  const auto used = static_cast<std::size_t>(std::clamp(share * 10 + 0.5, 0.0, e.free > 0 ? 9.0 : 10.0));
  return fmt::format(" [{}{}]", std::string(used, '#'), std::string(10 - used, '.'));
}

std::vector<std::string> details_of(const NodeVerdict& node, const PodReport& entry, bool with_echoes) {
  std::vector<std::string> details;
  for (const Blocker& blocker : node.blockers) {
    if (!with_echoes && is_echo(blocker, node.blockers)) continue;
    const auto* shortage = blocker.as<Shortage>();
    details.push_back(phrase_of(blocker.evidence, entry, node.node).detail +
                      (shortage != nullptr ? usage_bar(*shortage) : ""));
  }
  return details;
}

// Whether the label of a blocker says all there is to say.
bool is_self_evident(const Blocker& blocker, const PodReport& entry, const Node* node) {
  if (blocker.as<UntoleratedTaint>() != nullptr)
    return phrase_of(blocker.evidence, entry, node).detail.ends_with("tolerated");
  return blocker.as<Cordoned>() != nullptr || blocker.as<NarrowedOut>() != nullptr;
}

std::string scores_text(const NodeVerdict& node) {
  std::vector<std::string> parts;
  for (const PluginScore& each : node.scores) {
    if (each.score != 0) parts.push_back(fmt::format("{} {}", name_of(each.plugin), each.score));
  }
  return fmt::format("fits, score {} ({})", node.score, fmt::join(parts, ", "));
}

std::string open_node_text(const NodeVerdict& node, const PodReport& entry) {
  if (node.fits) return "fits";
  return entry.decision.blockers.empty() ? "nothing known blocks it" : "would take it otherwise";
}

// Which scorer puts the best node ahead of the next.
std::string deciding_scorer(const NodeGroup& fitting) {
  const NodeVerdict& best = *fitting[0];
  const auto next = std::ranges::find_if(fitting, [&](const NodeVerdict* each) { return each->score < best.score; });
  if (next == fitting.end()) return fitting.size() > 1 ? "all tie, so the scheduler picks one at random" : "";
  std::pair<std::int64_t, Plugin> lead{0, Plugin::node_name};
  for (std::size_t i = 0; i < best.scores.size(); ++i)
    lead = std::max(lead, {best.scores[i].score - (*next)->scores[i].score, best.scores[i].plugin});
  return fmt::format("{} decides: it gives {} {} more than {}", name_of(lead.second), best.node->meta.name, lead.first,
                     (*next)->node->meta.name);
}

std::string members_of(const NodeGroup& group) {
  std::vector<std::string> members;
  for (const NodeVerdict* node : std::span(group).first(std::min<std::size_t>(group.size(), 3))) {
    members.push_back(node->fits && group.size() > 1 ? fmt::format("{} (score {})", node->node->meta.name, node->score)
                                                     : node->node->meta.name.str());
  }
  members.resize(group.size());
  return some_of(members, members[0].size() > 24 ? 1 : 3);
}

void write_remainder(Page& page, std::span<const NodeGroup> groups, const PodReport& entry) {
  std::map<std::string, std::size_t> counts;
  std::size_t total = 0;
  for (const NodeGroup& group : groups) {
    total += group.size();
    const std::string labels = labels_of(*group[0], entry);
    for (const std::string_view label : split(labels, " + ")) counts[std::string(label)] += group.size();
  }
  std::vector<std::pair<std::string, std::size_t>> ranked(counts.begin(), counts.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> shown;
  shown.reserve(ranked.size());
  for (const auto& [label, count] : ranked) shown.push_back(fmt::format("{} ({})", label, count));
  page.write(fmt::format("further off (see -o wide): {}", some_of(shown, 4)), Page::Style::plain,
             fmt::format("{:>5}  ", total));
}

std::string table_title(const PodReport& entry, std::string_view title) {
  return fmt::format("{}{}", counted(static_cast<std::int64_t>(entry.decision.nodes.size()), "node"), title);
}

}  // namespace

void write_node_groups(Page& page, const PodReport& entry, std::string_view title) {
  const std::vector<NodeGroup> groups = group_nodes(entry.decision.nodes);
  const bool says_nothing =
      groups.size() == 1 && !groups[0][0]->fits && groups[0][0]->blockers.empty() && !entry.decision.blockers.empty();
  if (groups.empty() || says_nothing) return;
  page.gap();
  page.write(table_title(entry, title) + (groups.size() > 1 ? ", nearest first:" : ":"));
  const std::size_t shown = groups.size() <= most_groups ? groups.size() : most_groups - 1;
  std::size_t detail_lines = 0;
  for (const NodeGroup& group : std::span(groups).first(shown)) {
    const NodeVerdict& first = *group[0];
    const std::string label = first.blockers.empty() ? open_node_text(first, entry) : labels_of(first, entry);
    page.write(fmt::format("{}: {}", label, members_of(group)), Page::Style::plain,
               fmt::format("{:>5}  ", group.size()));
    std::vector<std::string> details;
    if (first.fits) details = {deciding_scorer(group)};
    for (const Blocker& blocker : groups[0][0]->fits ? std::vector<Blocker>() : first.blockers) {
      if (is_echo(blocker, first.blockers) || is_self_evident(blocker, entry, first.node)) continue;
      details.push_back(
          fmt::format("{}: {}", first.node->meta.name, details_of({first.node, {blocker}}, entry, true)[0]));
    }
    if (detail_lines > 0 && detail_lines + details.size() > most_detail_lines) continue;
    for (const std::string& detail : details) page.write(detail, Page::Style::faint, "         ");
    detail_lines += details.size();
  }
  if (shown < groups.size()) write_remainder(page, std::span(groups).subspan(shown), entry);
}

void write_all_nodes(Page& page, const PodReport& entry, std::string_view title) {
  if (entry.decision.nodes.empty()) return;
  page.gap();
  page.write(table_title(entry, title) + ", nearest first:");
  std::size_t longest = 0;
  for (const NodeVerdict& node : entry.decision.nodes) longest = std::max(longest, node.node->meta.name.view().size());
  const bool has_column = page.width() == 0 || longest < page.width() / 3;
  for (const NodeGroup& group : group_nodes(entry.decision.nodes)) {
    for (const NodeVerdict* node : group) {
      std::vector<std::string> details = details_of(*node, entry, true);
      if (details.empty()) details = {node->fits ? scores_text(*node) : open_node_text(*node, entry)};
      if (!has_column) page.write(node->node->meta.name, Page::Style::plain, "  ");
      std::string lead = has_column ? fmt::format("  {:<{}}  ", node->node->meta.name, longest) : "      ";
      for (const std::string& detail : details) {
        page.write(detail, Page::Style::plain, lead);
        lead.assign(lead.size(), ' ');
      }
    }
  }
}

void write_one_node(Page& page, const PodReport& entry, Symbol name) {
  const auto node =
      std::ranges::find_if(entry.decision.nodes, [&](const NodeVerdict& each) { return each.node->meta.name == name; });
  if (node == entry.decision.nodes.end()) return;
  page.gap();
  const NodeState& state = *entry.world.node(name);
  const auto usage = [&](Symbol resource) {
    return fmt::format("{} of {} {}", show_amount(resource, state.requested.get(resource)),
                       show_amount(resource, state.allocatable.get(resource)), resource);
  };
  page.write(fmt::format("On {} ({} of {} pods; {} and {} requested):", name, state.residents.size(),
                         state.allowed_pods, usage(names::cpu), usage(names::memory)));
  for (const std::string& detail : details_of(*node, entry, false)) page.write(detail, Page::Style::plain, "  - ");
  if (node->blockers.empty())
    page.write(node->fits ? scores_text(*node) : open_node_text(*node, entry), Page::Style::plain, "  ");
}

}  // namespace why
