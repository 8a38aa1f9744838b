#include "explain/autoscalers/new_nodes.h"
#include "explain/fixes/proposal.h"
#include "explain/model/display.h"
#include "explain/model/taints.h"
#include "explain/model/text.h"
#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

constexpr std::size_t most_shapes = 12;
constexpr int most_new_nodes = 500;

bool is_place_label(Symbol key) { return key.view().ends_with("zone") || key.view().ends_with("region"); }

// The labels that would put a node where the pod's volumes are, if that is a zone.
StringMap labels_near_volumes(const NodeVerdict& verdict) {
  StringMap labels;
  const auto meet = [&](Symbol key, Symbol value) {
    if (is_place_label(key)) labels[key] = value;
  };
  for (const Blocker& blocker : verdict.blockers) {
    if (const auto* e = blocker.as<VolumeElsewhere>()) {
      const std::optional<NodeSelector>& required = e->volume->spec.node_affinity->required;
      if (!required || required->terms.empty()) continue;
      for (const Requirement& test : required->terms[0].match_expressions) {
        if (test.op == names::in && !test.values.empty()) meet(test.key, test.values[0]);
      }
    } else if (const auto* zone = blocker.as<VolumeZoneMismatch>()) {
      meet(zone->key, split(zone->volume->meta.labels->get(zone->key), "__")[0]);
    } else if (const auto* unbound = blocker.as<NoVolumeToBind>();
               unbound != nullptr && !unbound->storage_class->allowed_topologies.empty()) {
      for (const TopologyValues& test : unbound->storage_class->allowed_topologies[0].expressions) {
        if (!test.values.empty()) meet(test.key, test.values[0]);
      }
    }
  }
  // A node's other names for its zone follow.
  for (const auto& [key, value] : StringMap(labels)) {
    const Symbol* old = verdict.node->label(key);
    for (const auto& [other_key, other_value] : verdict.node->meta.labels) {
      if (old != nullptr && other_value == *old && is_place_label(other_key)) labels[other_key] = value;
    }
  }
  return labels;
}

// One node of each size and zone that the pod could use when empty. Those that need no other zone come first.
std::vector<NodeShape> candidate_shapes(const StuckPod& stuck) {
  const Amounts request = Amounts::of(total_request(stuck.pod, stuck.world.rules()));
  std::vector<NodeShape> shapes;
  std::set<std::tuple<Symbol, std::int64_t, std::int64_t, std::size_t, bool>> seen;
  for (const NodeVerdict& verdict : stuck.nodes) {
    const NodeState& state = *stuck.world.node(verdict.node->meta.name);
    const auto is_lasting = [](const Blocker& blocker) {
      const auto* taint = blocker.as<UntoleratedTaint>();
      const auto* shortage = blocker.as<Shortage>();
      return blocker.plugin == Plugin::node_affinity ||
             (shortage != nullptr && shortage->wanted > shortage->allocatable) ||
             (taint != nullptr && (marks_start_up(*taint->taint) ||
                                   (ailment_of(*taint->taint).empty() && !marks_departure(*taint->taint))));
    };
    if (request.cpu > state.allocatable.cpu || std::ranges::any_of(verdict.blockers, is_lasting)) continue;
    if (stuck.world.cluster().find<Node>({}, state.name()) == nullptr) continue;
    StringMap labels = labels_near_volumes(verdict);
    const Symbol zone =
        labels.contains(names::zone) ? labels.get(names::zone) : state.node->meta.labels->get(names::zone);
    if (seen.emplace(zone, state.allocatable.cpu, state.allocatable.memory >> 30, state.node->meta.labels.size(),
                     labels.empty())
            .second) {
      shapes.push_back({state.name(), std::move(labels)});
    }
  }
  std::stable_partition(shapes.begin(), shapes.end(), [](const NodeShape& shape) { return shape.labels.empty(); });
  shapes.resize(std::min(shapes.size(), most_shapes));
  return shapes;
}

Symbol zone_of(const WhatIf& world, const NodeShape& shape) {
  for (const auto& [key, value] : shape.labels) {
    if (key.view().ends_with("zone")) return value;
  }
  return world.node(shape.like)->node->meta.labels->get(names::zone);
}

bool takes_pod(const StuckPod& stuck, const NodeShape& shape) {
  WhatIf world = stuck.world;
  const Symbol name =
      add_node(world, stuck.scheduler.behaviours(), template_like(*world.node(shape.like)->node, shape.labels))
          .meta.name;
  return Attempt(stuck.scheduler.cycle_for(world, stuck.pod)).passes(*world.node(name));
}

Proposal adding_nodes(const StuckPod& stuck, const std::vector<NodeShape>& shapes) {
  std::vector<std::string> descriptions;
  for (const NodeShape& shape : shapes) {
    const Amounts& size = stuck.world.node(shape.like)->allocatable;
    const Symbol zone = zone_of(stuck.world, shape);
    descriptions.push_back(fmt::format("{} ({} cpu, {}){}{}", shape.like, show_amount(names::cpu, size.cpu),
                                       show_amount(names::memory, size.memory), zone.empty() ? "" : " in zone ", zone));
  }
  const int others = static_cast<int>(stuck.world.unbound_pods().size());
  // A whole node is a high price for one port.
  const auto lacks_only_a_port = [](const NodeVerdict& node) {
    return node.blockers.size() == 1 && node.blockers[0].as<PortTaken>() != nullptr;
  };
  const Harm harm = std::ranges::any_of(stuck.nodes, lacks_only_a_port) ? Harm::gives_up : Harm::keeps_intent;
  const int fewest = shapes.size() > 1 ? 2 : 1;
  const int most = std::min(stuck.waiting + others, most_new_nodes);
  return with_dial(most - fewest + 1, [shapes, descriptions, harm, fewest](int degree) {
    const int count = fewest + degree;
    const auto used = static_cast<std::ptrdiff_t>(std::min(descriptions.size(), static_cast<std::size_t>(count)));
    const std::string like = listed({descriptions.begin(), descriptions.begin() + used});
    return Proposal{"add-nodes",
                    harm,
                    Risk::low,
                    fmt::format("add {} like {}{}", counted(count, "node"), like, used > 1 ? ", in turn" : ""),
                    "It costs money, and takes as long as a node takes to start.",
                    {AddNodes{shapes, count}}};
  });
}

}  // namespace

bool propose_new_nodes(const StuckPod& stuck, Proposals& out) {
  const std::vector<NodeShape> shapes = candidate_shapes(stuck);
  const auto first = std::ranges::find_if(shapes, [&](const NodeShape& shape) { return takes_pod(stuck, shape); });
  if (first == shapes.end()) return false;
  out.push_back(adding_nodes(stuck, {*first}));

  // Replicas that spread may need a node in each zone.
  std::vector<NodeShape> one_a_zone{*first};
  for (const NodeShape& shape : shapes) {
    const auto has_same_zone = [&](const NodeShape& other) {
      return zone_of(stuck.world, other) == zone_of(stuck.world, shape);
    };
    if (shape.labels.empty() && std::ranges::none_of(one_a_zone, has_same_zone)) one_a_zone.push_back(shape);
  }
  if (one_a_zone.size() > 1 && stuck.waiting > 1) {
    out.push_back(adding_nodes(stuck, one_a_zone));
  }
  return true;
}

}  // namespace why
