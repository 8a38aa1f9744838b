#include "explain/fixes/proposals/capacity.h"

#include <unordered_set>
#include <utility>
#include "explain/autoscalers/node_source.h"
#include "explain/autoscalers/pool_templates.h"
#include "explain/fixes/proposals/control_plane.h"
#include "explain/model/api/taints.h"
#include "explain/model/names.h"
#include "explain/model/values/text.h"
#include "explain/scheduler/attempt.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/simulation/pod_classes.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

constexpr std::size_t most_shapes = 24;
constexpr std::int64_t most_new_nodes = 10'000;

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

// What the pool of `model` would launch, whatever has been done to that node by hand or by this fix. In a cluster that
// has only control-plane nodes, it is a worker of the same size.
NodeTemplate new_node_like(const WhatIf& world, const Node& model, const StringMap& labels) {
  const Node* as_read = world.cluster().find<Node>({}, model.meta.name);
  NodeTemplate shape = world.derived<PoolTemplates>().like(as_read != nullptr ? *as_read : model);
  StringMap& own = shape.node.meta.labels.edit();
  for (const auto& [key, value] : labels) own[key] = value;
  if (!is_control_plane(model)) return shape;

  for (const auto& label : model.meta.labels) {
    if (label.first.view().starts_with("node-role.kubernetes.io/")) own.erase(label.first);
  }
  std::erase_if(shape.node.spec.taints, is_control_plane_taint);
  shape.like = {};
  return shape;
}

// One node of each size, pool and zone: first those that the pod could use when empty, and of them first those that
// need no other zone. None is in a dead zone, nor of a pool that only an autoscaler grows.
std::vector<NodeTemplate> candidate_shapes(const ProposalInput& stuck) {
  const std::set<Symbol> dead = dead_zones(stuck.world);
  const NodeSource autoscalers(stuck.world);
  std::array<std::vector<NodeTemplate>, 3> tiers;
  std::set<std::tuple<Symbol, Symbol, std::int64_t, std::int64_t, std::size_t, std::size_t>> seen;
  const auto is_lasting = [](const Blocker& blocker) {
    const auto* taint = blocker.as<UntoleratedTaint>();
    const auto* shortage = blocker.as<Shortage>();
    return blocker.plugin == Plugin::node_affinity ||
           (shortage != nullptr && shortage->wanted > shortage->allocatable) ||
           (taint != nullptr && !is_symptom_taint(*taint->taint) && !is_removal_taint(*taint->taint));
  };
  const bool has_workers =
      std::ranges::any_of(stuck.nodes, [](const NodeVerdict& each) { return !is_control_plane(*each.node); });
  std::vector<const NodeVerdict*> models;
  for (const NodeVerdict& verdict : stuck.nodes) {
    if (!has_workers || !is_control_plane(*verdict.node)) models.push_back(&verdict);
  }
  std::stable_partition(models.begin(), models.end(), [](const NodeVerdict* each) { return !each->node->is_down(); });
  for (const NodeVerdict* model : models) {
    const NodeVerdict& verdict = *model;
    const Node& node = *verdict.node;
    const NodeState& state = *stuck.world.node(node.meta.name);
    const auto rules_it_out = [](const Taint& taint) { return is_startup_taint(taint) || is_fargate_taint(taint); };
    const bool is_live = stuck.world.cluster().find<Node>({}, node.meta.name) != nullptr;
    if ((!is_live && !stuck.scenario.surge) || std::ranges::any_of(node.spec.taints, rules_it_out) ||
        autoscalers.manages(pool_of(node)))
      continue;
    const bool suits = std::ranges::none_of(verdict.blockers, is_lasting);
    for (const StringMap& labels : {suits ? labels_near_volumes(verdict) : StringMap(), StringMap()}) {
      const std::size_t tier = !suits || labels != labels_near_volumes(verdict) ? 2 : (labels.empty() ? 0 : 1);
      const Symbol zone = labels.contains(names::zone) ? labels.get(names::zone) : zone_of(node);
      if (dead.contains(zone) || tiers.at(tier).size() >= most_shapes / 2) continue;
      if (!seen.emplace(zone, pool_of(node), state.allocatable.cpu, state.allocatable.memory >> 30,
                        node.meta.labels.size(), tier)
               .second)
        continue;
      tiers.at(tier).push_back(new_node_like(stuck.world, node, labels));
    }
  }
  std::vector<NodeTemplate> shapes;
  for (const auto& tier : tiers) shapes.insert(shapes.end(), tier.begin(), tier.end());
  return shapes;
}

// Packs the Pending pods into fresh nodes, first fit and largest first.
class Packer {
 public:
  Packer(const ProposalInput& stuck, const std::vector<NodeTemplate>& shapes) : stuck_(stuck), world_(stuck.world) {
    for (const NodeTemplate& shape : shapes)
      fresh_.push_back(add_node(world_, stuck.scheduler.behaviours(), shape).meta.name);
  }

  // The first shape that takes the pod, if any does.
  std::optional<std::size_t> shape_for(const Pod& pod) const {
    Attempt attempt(stuck_.scheduler.cycle_for(world_, pod));
    const auto found = std::ranges::find_if(fresh_, [&](Symbol name) { return attempt.passes(*world_.node(name)); });
    return found != fresh_.end() ? std::optional(static_cast<std::size_t>(found - fresh_.begin())) : std::nullopt;
  }

  // The shape of each node that is needed. Other Pending pods count if they could take that room first.
  std::vector<std::size_t> pack() const {
    std::vector<Demand> demands;
    const std::unordered_set<const Pod*> own(stuck_.forecast.unschedulable_pods.begin(),
                                             stuck_.forecast.unschedulable_pods.end());
    const Pod* last = nullptr;
    for (const Pod* pod : world_.unbound_pods()) {
      if (!own.contains(pod) &&
          (pod->priority() < stuck_.pod.priority() || controller_traits_of(*pod).one_pod_per_node))
        continue;
      if (last == nullptr || !have_same_needs(world_, *pod, *last)) demands.push_back({pod, shape_for(*pod)});
      demands.back().count += pod == &stuck_.pod ? 1 + stuck_.forecast.unmade : 1;
      demands.back().is_own = demands.back().is_own || own.contains(pod);
      last = pod;
    }
    std::set<std::optional<std::size_t>> wanted;
    for (const Demand& demand : demands) wanted.insert(demand.is_own ? demand.shape : std::nullopt);
    std::erase_if(demands, [&](const Demand& demand) { return !demand.shape || !wanted.contains(demand.shape); });
    std::ranges::stable_sort(demands, std::greater<>{}, [&](const Demand& demand) { return request_of(demand).cpu; });

    std::vector<Bin> bins;
    std::size_t first_open = 0;
    for (const Demand& demand : demands) {
      const NodeState& empty = *world_.node(fresh_[*demand.shape]);
      std::int64_t left = demand.count;
      if (demands.size() > 64 && bins.size() > 64) first_open = bins.size() - 64;  // Older ones are as good as full.
      for (std::size_t i = first_open; left > 0 && std::cmp_less(i, most_new_nodes); ++i) {
        if (i == bins.size()) bins.push_back({*demand.shape, empty.requested, std::ssize(empty.residents)});
        if (bins[i].shape != *demand.shape) continue;
        const std::int64_t taken = std::min(left, room_in(bins[i], empty, demand));
        for (std::int64_t n = 0; n < taken; ++n) bins[i].used.add(request_of(demand), 1);
        bins[i].pods += taken;
        left -= taken;
      }
    }
    std::vector<std::size_t> shapes;
    for (const Bin& bin : bins) shapes.push_back(bin.shape);
    return shapes;
  }

 private:
  struct Demand {
    const Pod* pod;
    std::optional<std::size_t> shape;
    std::int64_t count = 0;
    bool is_own = false;
  };
  struct Bin {
    std::size_t shape;
    Amounts used;
    std::int64_t pods;
  };

  const Amounts& request_of(const Demand& demand) const { return world_.resident(*demand.pod).load->request; }

  std::int64_t room_in(const Bin& bin, const NodeState& empty, const Demand& demand) const {
    const Amounts& request = request_of(demand);
    const auto is_by_node = [&](const PodAffinityTerm& term) {
      return term.topology_key == names::hostname && selects(term.selector, *demand.pod->meta.labels);
    };
    const bool keeps_apart = world_.resident(*demand.pod).holds_ports ||
                             std::ranges::any_of(demand.pod->spec.affinity->anti.required, is_by_node);
    std::int64_t room = std::min(empty.allowed_pods - bin.pods, keeps_apart ? 1 : empty.allowed_pods);
    const auto limit_by = [&](Symbol resource) {
      if (request.get(resource) > 0)
        room = std::min(
            room, wrapping_subtract(empty.allocatable.get(resource), bin.used.get(resource)) / request.get(resource));
    };
    for (const Symbol resource : {names::cpu, names::memory, names::ephemeral_storage}) limit_by(resource);
    for (const auto& scalar : request.scalars) limit_by(scalar.first);
    return std::clamp<std::int64_t>(room, 0, 10'000);
  }

  const ProposalInput& stuck_;
  WhatIf world_;
  std::vector<Symbol> fresh_;
};

bool is_same_type(const Node& one, const Node& other) {
  return pool_of(one) == pool_of(other) && one.status.allocatable == other.status.allocatable &&
         one.spec.taints == other.spec.taints;
}

// The `count` nodes that AddNodes takes from `shapes` in turn, by type.
std::vector<NodeBatch> batches_of(const Cluster& cluster, const std::vector<NodeTemplate>& shapes, int count) {
  std::vector<const Node*> types;
  std::vector<NodeBatch> batches;
  for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
    const NodeTemplate& shape = shapes[i % shapes.size()];
    const auto type = std::ranges::find_if(types, [&](const Node* each) { return is_same_type(*each, shape.node); });
    const auto position = static_cast<std::size_t>(type - types.begin());
    if (position == batches.size()) {
      const Amounts size = Amounts::of(*shape.node.status.allocatable);
      types.push_back(&shape.node);
      batches.push_back({.pool = pool_of(shape.node),
                         .instance_type = instance_type_of(shape.node),
                         .model = cluster.find<Node>({}, shape.like) != nullptr ? shape.like : Symbol(),
                         .cpu = size.cpu,
                         .memory = size.memory,
                         .is_first_worker = shape.like.empty()});
    }
    NodeBatch& batch = batches[position];
    ++batch.count;
    const Symbol zone = zone_of(shape.node);
    if (!zone.empty() && std::ranges::count(batch.zones, zone) == 0) batch.zones.push_back(zone);
  }
  return batches;
}

// The model and a node of the same type in each other zone, unless some pod is tied to one zone.
std::vector<NodeTemplate> across_zones(const ProposalInput& stuck, const NodeTemplate& model,
                                       const std::vector<NodeTemplate>& shapes) {
  const auto is_tied = [&](const Pod* pod) {
    return stuck.world.resident(*pod).holds_volumes || !is_self_contained(stuck.world, *pod) ||
           pod->spec.node_selector != stuck.pod.spec.node_selector ||
           pod->spec.affinity->node != stuck.pod.spec.affinity->node;
  };
  std::vector<NodeTemplate> spread{model};
  if (std::ranges::any_of(stuck.forecast.unschedulable_pods, is_tied)) return spread;
  std::set<Symbol> zones{zone_of(model.node)};
  for (const NodeTemplate& shape : shapes) {
    if (is_same_type(shape.node, model.node) && selects_node(stuck.pod.spec, shape.node) &&
        zones.insert(zone_of(shape.node)).second)
      spread.push_back(shape);
  }
  return spread;
}

// GKE's size is per zone, so its command may add more nodes than are needed. The proposal then says what it does add.
void note_what_the_command_does(const Cluster& cluster, const CloudCommand& command, Proposal& proposal) {
  if (command.cloud == Cloud::eks)
    proposal.impacts.push_back({.kind = Impact::Kind::maximum_unseen, .subject = command.pool});
  if (command.cloud != Cloud::gke) return;
  std::set<Symbol> zones;
  std::int64_t members = 0;
  for (const Node* node : cluster.all<Node>()) {
    if (pool_of(*node) != command.pool) continue;
    zones.insert(zone_of(*node));
    ++members;
  }
  NodeBatch& batch = proposal.parts[0].nodes[0];
  const std::int64_t added = command.count * std::ssize(zones) - members;
  if (added <= batch.count) return;
  proposal.impacts.push_back({.kind = Impact::Kind::command_adds_more, .count = batch.count, .total = added});
  batch.count = added;
  batch.zones = {zones.begin(), zones.end()};
}

// A node of the pool that all the shapes are of; null if there is none.
const Node* member_of_their_pool(const Cluster& cluster, const std::vector<NodeTemplate>& shapes) {
  const bool is_one_pool = std::ranges::all_of(
      shapes, [&](const NodeTemplate& each) { return pool_of(each.node) == pool_of(shapes[0].node); });
  return is_one_pool ? cluster.find<Node>({}, shapes[0].like) : nullptr;
}

Proposal adding(FixKind kind, const WhatIf& world, const std::vector<NodeTemplate>& shapes, int count) {
  const Node* member = member_of_their_pool(world.cluster(), shapes);
  const AddNodes action{shapes, count, member != nullptr ? command_to_grow(world, *member, count) : std::nullopt};
  Proposal proposal =
      proposal_of({.kind = kind, .nodes = batches_of(world.cluster(), shapes, count)}, Step{Phase::capacity, action});
  if (action.command) note_what_the_command_does(world.cluster(), *action.command, proposal);
  // Healthy nodes are copied first, so no node of this type works, and a new one may fail in the same way.
  if (member != nullptr && member->is_down() && pool_of(*member).empty())
    proposal.caveats.insert({Caveat::Kind::node_starts});
  return proposal;
}

const AddNodes& nodes_added_by(const Proposal& proposal) {
  return std::get<AddNodes>(std::get<Step>(proposal.changes.at(0)).action);
}

Proposal adding_nodes(const ProposalInput& stuck, std::vector<NodeTemplate> shapes, std::int64_t guess) {
  // A whole node is a high price for one port.
  const auto lacks_only_a_port = [](const NodeVerdict& node) {
    return node.blockers.size() == 1 && node.blockers[0].as<PortTaken>() != nullptr;
  };
  const bool is_for_a_port = std::ranges::any_of(stuck.nodes, lacks_only_a_port);
  std::int64_t most = stuck.waiting;
  for (const Pod* rival : stuck.world.unbound_pods()) {
    // A StatefulSet makes its next pod only once this one runs.
    const std::optional<ObjectRef> set =
        rival->is_controlled_by(Kind::stateful_set) ? workload_of(stuck.world, *rival) : std::nullopt;
    most = std::min(most + (set ? stuck.world.workload(*set)->replicas() : 1), most_new_nodes);
  }
  most = std::clamp<std::int64_t>(most, 1, most_new_nodes);
  const Node* member = member_of_their_pool(stuck.world.cluster(), shapes);
  const auto is_in_another_zone = [&](const NodeVerdict& each) {
    return pool_of(*each.node) == pool_of(*member) && zone_of(*each.node) != zone_of(shapes[0].node);
  };
  const bool zone_matters = !is_self_contained(stuck.world, stuck.pod) ||
                            stuck.world.resident(stuck.pod).holds_volumes ||
                            stuck.pod.spec.node_selector->contains(names::zone) ||
                            stuck.pod.spec.affinity->node.required || !dead_zones(stuck.world).empty();
  const bool cloud_picks_zones = zone_matters && member != nullptr &&
                                 command_to_grow(stuck.scenario.world, *member, 1) &&
                                 std::ranges::any_of(stuck.nodes, is_in_another_zone);
  const auto variant = [=, shapes = std::move(shapes), world = stuck.scenario.world](int degree) {
    Proposal proposal =
        adding(is_for_a_port ? FixKind::add_nodes_for_port : FixKind::add_nodes, world, shapes, 1 + degree);
    if (cloud_picks_zones && nodes_added_by(proposal).command->cloud != Cloud::gke)
      proposal.impacts.push_back({.kind = Impact::Kind::zone_not_chosen});
    return proposal;
  };
  return tunable(static_cast<int>(most), variant, static_cast<int>(guess - 1));
}

}  // namespace

Proposal with_more_nodes(const WhatIf& world, const Proposal& earlier, const Proposal& more) {
  std::vector<NodeTemplate> shapes;
  const auto take = [&](const AddNodes& action) {
    for (std::size_t i = 0; std::cmp_less(i, action.count); ++i)
      shapes.push_back(action.shapes[i % action.shapes.size()]);
  };
  take(nodes_added_by(earlier));
  take(nodes_added_by(more));
  Proposal both = adding(earlier.kind(), world, shapes, static_cast<int>(shapes.size()));
  const auto needs_its_zones = [](const Proposal& each) {
    return std::ranges::count(each.impacts, Impact::Kind::zone_not_chosen, &Impact::kind) > 0;
  };
  if (needs_its_zones(earlier) || needs_its_zones(more))
    both.impacts.push_back({.kind = Impact::Kind::zone_not_chosen});
  return both;
}

int count_of_nodes(const Proposal& nodes) { return nodes_added_by(nodes).count; }

Proposal with_spare_nodes(const WhatIf& world, const Proposal& nodes, int spare) {
  const AddNodes& added = nodes_added_by(nodes);
  spare = std::clamp<int>(spare, 2, most_new_nodes);
  std::vector<NodeTemplate> shapes;
  // Taken at even steps, they keep the mix of pools and zones.
  for (int i = 0; i < spare; ++i)
    shapes.push_back(added.shapes[static_cast<std::size_t>(i * added.count / spare) % added.shapes.size()]);
  return with_more_nodes(world, nodes, adding(nodes.kind(), world, shapes, spare));
}

void propose_huge_pages(const ProposalInput& stuck, const NodeVerdict& model, Proposals& out) {
  const bool exists = stuck.world.cluster().find<Node>({}, model.node->meta.name) != nullptr;
  if (!exists || is_control_plane(*model.node) || controller_traits_of(stuck.pod).one_pod_per_node) return;
  for (const auto& wanted : stuck.world.resident(stuck.pod).load->request.scalars) {
    const Symbol resource = wanted.first;
    const auto has_enough = [&](const NodeVerdict& each) {
      return each.node->status.allocatable->get(resource).units() >= wanted.second;
    };
    if (!resource.view().starts_with("hugepages-") || std::ranges::any_of(stuck.nodes, has_enough)) continue;
    NodeTemplate shape = new_node_like(stuck.world, *model.node, labels_near_volumes(model));
    ResourceList& allocatable = shape.node.status.allocatable.edit();
    const std::int64_t memory = allocatable.get(names::memory).units() + allocatable.get(resource).units();
    // Room for every replica, within half of the node's memory.
    const std::int64_t reserved = wanted.second * std::min<std::int64_t>(stuck.waiting, memory / 2 / wanted.second);
    if (reserved <= 0) continue;
    allocatable[names::memory] = quantity_of(names::memory, memory - reserved);
    allocatable[resource] = shape.node.status.capacity.edit()[resource] = quantity_of(resource, reserved);
    out.push_back(tunable(stuck.waiting, [=, &cluster = stuck.world.cluster()](int degree) {
      return proposal_of({.kind = FixKind::add_nodes_with_huge_pages,
                          .subject = resource,
                          .to = Amount{resource, reserved},
                          .nodes = batches_of(cluster, {shape}, 1 + degree)},
                         Step{Phase::capacity, AddNodes{.shapes = {shape}, .count = 1 + degree}});
    }));
  }
}

int nodes_needed(const ProposalInput& stuck, const NodeTemplate& shape) {
  return std::max(1, static_cast<int>(Packer(stuck, {shape}).pack().size()));
}

bool propose_new_nodes(const ProposalInput& stuck, Proposals& out) {
  const std::vector<NodeTemplate> shapes = candidate_shapes(stuck);
  const Packer packer(stuck, shapes);
  const std::optional<std::size_t> first = packer.shape_for(stuck.pod);
  if (!first) return false;
  std::vector<std::size_t> needed = packer.pack();
  if (needed.empty()) needed = {*first};
  if (std::ssize(needed) >= most_new_nodes) return true;
  std::vector<NodeTemplate> packed;
  const bool all_alike = std::ranges::count(needed, needed[0]) == std::ssize(needed);
  for (const std::size_t shape : std::span(needed).first(all_alike ? 1 : needed.size()))
    packed.push_back(shapes[shape]);
  if (all_alike && needed.size() >= 6) packed = across_zones(stuck, packed[0], shapes);

  // Replicas that spread may need a node in each zone.
  std::vector<NodeTemplate> one_a_zone{shapes[*first]};
  for (const NodeTemplate& shape : shapes) {
    const auto has_same_zone = [&](const NodeTemplate& other) { return zone_of(other.node) == zone_of(shape.node); };
    const bool suits = selects_node(stuck.pod.spec, shape.node) && tolerates_node(stuck.pod.spec, shape.node);
    if (suits && std::ranges::none_of(one_a_zone, has_same_zone)) one_a_zone.push_back(shape);
  }
  const bool may_spread = one_a_zone.size() > 1 && stuck.waiting > 1 && !is_self_contained(stuck.world, stuck.pod);
  if (!may_spread || needed.size() < 20) out.push_back(adding_nodes(stuck, std::move(packed), std::ssize(needed)));
  if (may_spread)
    out.push_back(adding_nodes(stuck, std::move(one_a_zone), std::max<std::int64_t>(std::ssize(needed), 2)));
  return true;
}

}  // namespace why
