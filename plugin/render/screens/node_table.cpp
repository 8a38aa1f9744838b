#include "plugin/render/screens/node_table.h"

#include "explain/autoscalers/pools.h"
#include "explain/diagnosis/node_ranking.h"
#include "explain/diagnosis/states/node_usage.h"
#include "plugin/render/wording/blocker_phrases.h"
#include "plugin/render/wording/node_cells.h"
#include "plugin/render/wording/notes.h"
#include "plugin/render/wording/object_names.h"
#include "plugin/render/wording/prose.h"
#include "plugin/render/wording/unschedulable.h"

namespace why {
namespace {

struct TableSize {
  std::size_t nodes;  // With a row of their own.
  std::size_t groups;
};

// One node, or several that are counted together.
struct NodeRow {
  std::string title;
  NodeGroup nodes;  // The closest first.
};

// Whether these nodes differ in anything that a row of their own would show.
bool are_worth_naming(const NodeGroup& group) {
  const auto has_a_figure = [](const Blocker& blocker) {
    return check_of(blocker).family != Check::Family::labels && check_of(blocker).family != Check::Family::taints;
  };
  return group.size() <= 3 || group[0]->blockers.empty() || std::ranges::any_of(group[0]->blockers, has_a_figure);
}

// A row for each of the closest nodes and the others of their pools. The rest go by pool, or else by how they fail.
std::vector<NodeRow> node_rows(const WhatIf& world, const std::vector<NodeGroup>& groups, TableSize size) {
  std::size_t total = 0;
  for (const NodeGroup& group : groups) total += group.size();
  std::set<Symbol> closest_pools;
  for (const NodeVerdict* each : groups[0]) closest_pools.insert(pool_of(*each->node));
  const std::size_t most_named = total <= size.nodes || are_worth_naming(groups[0]) ? size.nodes : 0;

  std::vector<NodeRow> rows;
  std::set<Symbol> named_pools;
  std::vector<NodeGroup> rest;
  std::map<std::pair<Symbol, std::size_t>, std::size_t> positions;
  for (std::size_t rank = 0; rank < groups.size(); ++rank) {
    for (const NodeVerdict* each : groups[rank]) {
      const Symbol pool = pool_of(*each->node);
      const bool is_close = total <= size.nodes || rank == 0 || (!pool.empty() && closest_pools.contains(pool));
      if (is_close && rows.size() < most_named) {
        rows.push_back({show_node(world, *each->node), {each}});
        named_pools.insert(pool);
        continue;
      }
      const auto [position, is_new] = positions.try_emplace({pool, pool.empty() ? rank : 0}, rest.size());
      if (is_new) rest.emplace_back();
      rest[position->second].push_back(each);
    }
  }

  const std::size_t shown = rest.size() <= size.groups ? rest.size() : size.groups - 1;
  for (const NodeGroup& nodes : first_of(rest, shown)) {
    const Symbol pool = pool_of(*nodes[0]->node);
    std::string title = show_node(world, *nodes[0]->node);
    if (nodes.size() > 1 && pool.empty()) title += fmt::format(" and {} more", nodes.size() - 1);
    if (nodes.size() > 1 && !pool.empty())
      title =
          fmt::format("{} ({})", pool, counted(std::ssize(nodes), named_pools.contains(pool) ? "more node" : "node"));
    rows.push_back({std::move(title), nodes});
  }
  NodeGroup others;
  for (const NodeGroup& nodes : std::span(rest).subspan(shown)) others.insert(others.end(), nodes.begin(), nodes.end());
  if (!others.empty()) rows.push_back({counted(std::ssize(others), "other node"), std::move(others)});
  return rows;
}

class NodeRows {
 public:
  NodeRows(const Page& page, const PodDiagnosis& pod, const std::vector<NodeGroup>& groups, TableSize size)
      : page_(page), pod_(pod), rows_(node_rows(pod.world, groups, size)) {
    grid_.rows.resize(rows_.size());
    add_column(page.column("NODE", Column::Squeeze::clip), [](const NodeRow& row) { return Cell{row.title}; });
    add_place_column("POOL", pool_of, "pool");
    add_place_column("ZONE", zone_of, "zone");
    std::set<Check> checks = page.is_wide ? usual_checks() : std::set<Check>();
    for (const NodeGroup& group : groups) {
      for (const Blocker& blocker : group[0]->blockers) {
        if (!is_redundant_blocker(blocker, group[0]->blockers)) checks.insert(check_of(blocker));
      }
    }
    if (checks.empty()) {
      checks = {{Check::Family::resource, names::cpu}, {Check::Family::resource, names::memory}};
      for (const auto& request : pod.world.resident(*pod.judged).load->request.scalars) {
        if (pod.is_judged_by_filters_alone) checks.insert({Check::Family::resource, request.first});
      }
    }
    for (const Check& check : checks) {
      if (check.resource.empty()) {
        add_column(page.column(title_of(check), Column::Squeeze::marks_only),
                   [&](const NodeRow& row) { return check_cell(row, check); });
      } else {
        add_resource_column(check);
      }
    }
  }

  Grid take() { return std::move(grid_); }

 private:
  template <class CellFor>
  void add_column(Column column, const CellFor& cell_for) {
    grid_.columns.push_back(std::move(column));
    for (std::size_t i = 0; i < rows_.size(); ++i) grid_.rows[i].push_back(cell_for(rows_[i]));
  }

  // Only if the nodes that have a row of their own differ in it.
  void add_place_column(std::string title, Symbol (*place_of)(const Node&), std::string_view noun) {
    std::set<Symbol> named;
    for (const NodeRow& row : rows_) {
      if (row.nodes.size() == 1) named.insert(place_of(*row.nodes[0]->node));
    }
    if (page_.is_wide) named.emplace();
    if (named.size() < 2) return;
    add_column(page_.column(std::move(title), Column::Squeeze::drop), [&](const NodeRow& row) {
      std::set<Symbol> places;
      for (const NodeVerdict* each : row.nodes) places.insert(place_of(*each->node));
      return Cell{places.size() == 1 ? places.begin()->str() : counted(std::ssize(places), noun)};
    });
  }

  static const Blocker* blocker_of(const NodeVerdict& node, const Check& check) {
    const auto found = std::ranges::find_if(node.blockers, [&](const Blocker& each) {
      return check_of(each) == check && !is_redundant_blocker(each, node.blockers);
    });
    return found == node.blockers.end() ? nullptr : &*found;
  }

  Cell check_cell(const NodeRow& row, const Check& check) const {
    NodeGroup failing = row.nodes;
    std::erase_if(failing, [&](const NodeVerdict* node) { return blocker_of(*node, check) == nullptr; });
    if (failing.empty()) {
      const NodeVerdict& node = *row.nodes[0];
      const bool is_unknown =
          pod_.decision.outcome == Decision::Outcome::unknown && !node.fits && node.blockers.empty();
      return is_unknown ? Cell{.text = "?", .tone = Tone::warning} : Cell{.mark = Cell::Mark::pass};
    }
    const auto text_for = [&](const NodeVerdict* node) {
      return cell_text(*blocker_of(*node, check), pod_, *node->node);
    };
    Cell cell{.text = text_for(failing[0]), .mark = Cell::Mark::fail};
    if (cell.text != text_for(failing.back())) cell.text += " etc.";
    if (failing.size() < row.nodes.size()) {
      cell.mark = Cell::Mark::mixed;
      cell.text += fmt::format(" ({} of {})", failing.size(), row.nodes.size());
    }
    return cell;
  }

  void add_resource_column(const Check& check) {
    const Unit unit = unit_for(pod_, check.resource);
    const auto supply = [&](const NodeVerdict* node) {
      return supply_on(pod_.world, *pod_.judged, *node, check.resource);
    };
    const auto free_amounts = [&](const NodeRow& row) {
      std::set<std::int64_t> amounts;
      for (const NodeVerdict* node : row.nodes) amounts.insert(supply(node).free);
      return amounts;
    };
    std::size_t widest = 0;
    for (const NodeRow& row : rows_) widest = std::max(widest, unit(*free_amounts(row).rbegin()).size());
    const std::string title = fmt::format("{} (needs {})", title_of(check), unit(supply(rows_[0].nodes[0]).wanted));
    add_column({.title = title}, [&](const NodeRow& row) {
      const std::set<std::int64_t> amounts = free_amounts(row);
      const Cell::Mark mark = check_cell(row, check).mark;
      if (row.nodes.size() == 1 && supply(row.nodes[0]).allocatable == 0) return Cell{.text = "none", .mark = mark};
      return Cell{
          .text = fmt::format("{:>{}} free{}", unit(*amounts.rbegin()), widest, amounts.size() > 1 ? " at most" : ""),
          .mark = mark};
    });
  }

  const Page& page_;
  const PodDiagnosis& pod_;
  std::vector<NodeRow> rows_;
  Grid grid_;
};

}  // namespace

void add_node_table(Page& page, const PodDiagnosis& pod, const std::string& title, const std::vector<Symbol>& gone) {
  std::vector<NodeGroup> groups = group_nodes(pod.judged_nodes());
  std::erase_if(groups, [](const NodeGroup& group) { return is_ruled_out_by_name(*group[0]); });
  const auto tells_something = [](const NodeGroup& group) { return group[0]->fits || !group[0]->blockers.empty(); };
  if (std::ranges::none_of(groups, tells_something)) return;
  std::stable_partition(groups.begin(), groups.end(), [&](const NodeGroup& group) {
    return std::ranges::count(gone, group[0]->node->meta.name) == 0;
  });

  const auto table = [&](TableSize size) -> Blocks {
    return {BlankLine{}, faint(title), NodeRows(page, pod, groups, size).take()};
  };
  if (page.is_wide) {
    page.add({.blocks = table({.nodes = pod.judged_nodes().size(), .groups = 1})});
  } else {
    page.add({.priority = Priority::evidence,
              .blocks = table({.nodes = 10, .groups = 6}),
              .shorter = table({.nodes = 3, .groups = 3})});
  }
  if (const Statements holders = holders_of(pod); !holders.empty())
    page.add({.priority = Priority::evidence, .blocks = {Paragraph{.lines = page.text_of(holders, 2)}}});
}

void add_one_node(Page& page, const PodDiagnosis& pod, Symbol name) {
  const auto node =
      std::ranges::find_if(pod.decision.nodes, [&](const NodeVerdict& each) { return each.node->meta.name == name; });
  if (node == pod.decision.nodes.end()) return;
  const NodeState& state = *pod.world.node(name);
  const auto usage = [&](Symbol resource) {
    const Unit unit(resource, state.allocatable.get(resource));
    return fmt::format("{} of {} {}", unit(state.requested.get(resource)), unit(state.allocatable.get(resource)),
                       resource);
  };
  Statements verdict = statements_on(*node, pod);
  if (node->fits) verdict.emplace_back(fmt::format("The pod fits on {}, with a score of {}.", name, node->score));
  if (verdict.empty()) verdict.emplace_back(fmt::format("No known check of {} itself rules it out.", name));
  page.add({.blocks = {BlankLine{}}});
  page.add_line({"Node", verdict});
  Statements use{fmt::format("Requested on {}: {}, {}, {} of {} pods.", name, usage(names::cpu), usage(names::memory),
                             state.residents.size(), state.allowed_pods)};
  append(use, holders_of(pod));
  page.add_line({"In use", use, Weight::evidence});
}

}  // namespace why
