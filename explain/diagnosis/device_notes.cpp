#include "explain/diagnosis/device_notes.h"

#include "explain/diagnosis/states/node_usage.h"
#include "explain/scheduler/devices/resource_names.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/workloads/owners/batch_owners.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

using NodeStates = std::vector<const NodeState*>;

std::int64_t free_on(const NodeState& node, Symbol resource) {
  return std::max<std::int64_t>(0, wrapping_subtract(node.allocatable.get(resource), node.requested.get(resource)));
}

NodeStates nodes_where(const PodDiagnosis& entry, const std::function<bool(const NodeVerdict&)>& test) {
  NodeStates nodes;
  for (const NodeVerdict& verdict : entry.decision.nodes) {
    const NodeState* node = entry.world.node(verdict.node->meta.name);
    if (node != nullptr && test(verdict)) nodes.push_back(node);
  }
  return nodes;
}

std::vector<OtherDeviceName> other_names_on(const NodeStates& nodes, Symbol resource) {
  std::map<Symbol, OtherDeviceName> found;
  for (const NodeState* node : nodes) {
    for (const auto& [name, amount] : node->allocatable.scalars) {
      if (amount <= 0 || (!found.contains(name) && !is_related_device(resource, name))) continue;
      OtherDeviceName& other = found.try_emplace(name, OtherDeviceName{name}).first->second;
      other.free = wrapping_add(other.free, free_on(*node, name));
      other.nodes.push_back(node->name());
    }
  }
  std::set<Symbol> advertised;
  for (const auto& each : found) advertised.insert(each.first);
  const std::vector<Symbol> substitutes = substitutes_for(resource, advertised);
  std::vector<OtherDeviceName> others;
  for (auto& each : found) others.push_back(std::move(each.second));
  std::stable_partition(others.begin(), others.end(), [&](const OtherDeviceName& each) {
    return std::ranges::count(substitutes, each.resource) > 0;
  });
  return others;
}

void count_users(const WhatIf& world, const NodeStates& nodes, DeviceUse& use) {
  std::map<ObjectRef, DeviceUse::User> users;
  for (const NodeState* node : nodes) {
    for (const Resident& resident : node->residents) {
      const std::int64_t devices = resident.load->request.get(use.resource);
      if (devices <= 0) continue;
      const Pod* as_read = world.cluster().find<Pod>(resident.pod->meta.ns, resident.pod->meta.name);
      if (as_read == nullptr || !as_read->is_bound()) {
        use.foreseen = wrapping_add(use.foreseen, devices);
        continue;
      }
      const ObjectRef controller = owner_or_self(world, *as_read);
      const ObjectRef owner = batch_owner_of(world, controller).value_or(controller);
      const Time since = as_read->status.start_time.is_set() ? as_read->status.start_time : as_read->meta.created;
      DeviceUse::User& user = users.try_emplace(owner, DeviceUse::User{owner, 0, since}).first->second;
      user.devices = wrapping_add(user.devices, devices);
      user.since = std::min(user.since, since);
    }
  }
  for (const auto& each : users) use.users.push_back(each.second);
  std::stable_sort(use.users.begin(), use.users.end(),
                   [](const auto& a, const auto& b) { return a.devices > b.devices; });
}

bool has_room_for(const NodeState& node, const Resident& mover, Symbol resource) {
  const auto is_enough = [&](Symbol each) { return mover.load->request.get(each) <= free_on(node, each); };
  return is_enough(resource) && is_enough(names::cpu) && is_enough(names::memory) &&
         selects_node(mover.pod->spec, *node.node) && tolerates_node(mover.pod->spec, *node.node);
}

// Moves the smallest users off `home`, each to the fullest node that has room. Empty if that is not enough.
std::vector<DeviceUse::Move> moves_off(const NodeState& home, const NodeStates& nodes, const DeviceUse& use) {
  constexpr std::size_t most_moves = 3;
  const auto devices_of = [&](const Resident& each) { return each.load->request.get(use.resource); };
  std::vector<Resident> movers = home.residents;
  std::erase_if(movers, [&](const Resident& each) {
    return devices_of(each) <= 0 || each.pod->meta.simulated || each.pod->is_controlled_by(Kind::daemon_set);
  });
  std::stable_sort(movers.begin(), movers.end(), [&](auto& a, auto& b) { return devices_of(a) < devices_of(b); });
  std::vector<NodeState> targets;
  for (const NodeState* node : nodes) {
    if (node != &home && free_on(*node, use.resource) > 0) targets.push_back(*node);
  }
  std::vector<DeviceUse::Move> moves;
  std::int64_t lacking = use.wanted - free_on(home, use.resource);
  for (const Resident& mover : movers) {
    const auto target =
        std::ranges::find_if(targets, [&](const NodeState& node) { return has_room_for(node, mover, use.resource); });
    if (target == targets.end()) continue;
    target->add(mover);
    moves.push_back({mover.pod, target->name()});
    lacking -= devices_of(mover);
    if (lacking <= 0) return moves;
    if (moves.size() == most_moves) break;
  }
  return {};
}

std::vector<DeviceUse::Move> moves_that_gather(NodeStates nodes, const DeviceUse& use) {
  constexpr std::size_t most_homes = 5;
  std::ranges::reverse(nodes);  // Of homes that are equally free, the first is tried first, as the fixes do.
  std::stable_sort(nodes.begin(), nodes.end(),
                   [&](auto* a, auto* b) { return free_on(*a, use.resource) < free_on(*b, use.resource); });
  std::size_t homes = 0;
  for (auto home = nodes.rbegin(); home != nodes.rend() && homes < most_homes; ++home) {
    if ((*home)->allocatable.get(use.resource) < use.wanted) continue;
    ++homes;
    if (std::vector<DeviceUse::Move> moves = moves_off(**home, nodes, use); !moves.empty()) return moves;
  }
  return {};
}

}  // namespace

std::optional<NotAdvertised> not_advertised(const PodDiagnosis& entry, Symbol resource) {
  const auto has_it = [&](const NodeState* node) { return node->allocatable.get(resource) != 0; };
  const NodeStates all = nodes_where(entry, [](const NodeVerdict& /*node*/) { return true; });
  NodeStates selected = nodes_where(entry, is_selected_by_labels);
  if (selected.empty()) selected = all;
  if (std::ranges::any_of(selected, has_it)) return std::nullopt;
  NotAdvertised note{resource, other_names_on(selected, resource)};
  for (const NodeState* node : selected) {
    if (note.claim_driver.empty()) note.claim_driver = claim_driver_for(entry.world, resource, node->name());
  }
  const bool has_news = !note.others.empty() || !note.claim_driver.empty() || std::ranges::none_of(all, has_it);
  return has_news ? std::optional(note) : std::nullopt;
}

std::optional<DeviceUse> device_use(const PodDiagnosis& entry, const Shortage& shortage) {
  const Symbol resource = shortage.resource;
  const NodeStates open = nodes_where(entry, [](const NodeVerdict& node) {
    return std::ranges::all_of(node.blockers, [](const Blocker& each) { return each.as<Shortage>() != nullptr; });
  });
  NodeStates nodes = open;
  std::erase_if(nodes, [&](const NodeState* node) { return node->allocatable.get(resource) <= 0; });
  DeviceUse use{.resource = resource, .wanted = shortage.wanted};
  bool has_large_node = false;
  for (const NodeState* node : nodes) {
    const std::int64_t free = free_on(*node, resource);
    if (free >= use.wanted) return std::nullopt;
    has_large_node = has_large_node || node->allocatable.get(resource) >= use.wanted;
    use.total = wrapping_add(use.total, node->allocatable.get(resource));
    use.free = wrapping_add(use.free, free);
    use.nodes_with_free += free > 0 ? 1 : 0;
  }
  if (!has_large_node) return std::nullopt;
  count_users(entry.world, nodes, use);
  if (use.free >= use.wanted) use.moves = moves_that_gather(nodes, use);
  use.others = other_names_on(open, resource);
  std::erase_if(use.others, [&](const OtherDeviceName& each) { return each.free < use.wanted; });
  return use;
}

}  // namespace why
