#include "plugin/render/wording/device_notes.h"

#include "explain/workloads/owners/ownership.h"
#include "plugin/render/wording/object_names.h"
#include "plugin/render/wording/prose.h"

namespace why {
namespace {

std::string other_device_names(const std::vector<OtherDeviceName>& others) {
  std::vector<std::string> words;
  for (const OtherDeviceName& other : others) {
    const std::string where = other.nodes.size() == 1 ? other.nodes[0].str() : counted(other.nodes.size(), "node");
    words.push_back(fmt::format("{} ({} free on {})", other.resource, other.free, where));
  }
  return some_of(words);
}

std::string device_supply(const DeviceUse& use) {
  if (use.free >= use.wanted) {
    return fmt::format("{} {} are free{}, but spread over {}, and a pod needs its {} on one.", use.free, use.resource,
                       use.foreseen > 0 ? " once the other pods are placed" : "", counted(use.nodes_with_free, "node"),
                       use.wanted);
  }
  const std::int64_t used = use.total - use.free - use.foreseen;
  if (use.foreseen > 0 && used == 0) {
    return fmt::format("The pods placed before it take {} of the {} {} that it could use.", use.foreseen, use.total,
                       use.resource);
  }
  if (use.foreseen > 0) {
    return fmt::format("Of the {} {} that the pod could use, {} {} in use, and pods placed before it take {}.",
                       use.total, use.resource, used, agreeing(used, "is", "are"), use.foreseen);
  }
  if (use.total == 1) return fmt::format("The only {} that the pod could use is in use.", use.resource);
  return fmt::format("{} {} {} that the pod could use {} in use.",
                     use.free == 0 ? "All" : fmt::format("{} of the", used), use.total, use.resource,
                     agreeing(used, "is", "are"));
}

}  // namespace

Statements device_statements(const NotAdvertised& note) {
  Statements statements;
  if (!note.others.empty())
    statements.emplace_back(fmt::format("The nodes advertise {} instead.", other_device_names(note.others)));
  if (!note.claim_driver.empty()) {
    statements.emplace_back(fmt::format("The driver {} offers the devices to ResourceClaims, not as {}.",
                                        note.claim_driver, note.resource));
  }
  if (statements.empty()) {
    statements.emplace_back(
        fmt::format("A node advertises {} only while it has the hardware and a running device plugin.", note.resource));
  }
  return statements;
}

Statements device_statements(const DeviceUse& use, const PodDiagnosis& pod) {
  const WhatIf& world = pod.world;
  const Symbol home = pod.judged->meta.ns;
  Statements statements{device_supply(use)};
  std::vector<std::string> users;
  for (const DeviceUse::User& user : use.users)
    users.push_back(
        fmt::format("{} ({}{})", show_object(user.owner, home), user.devices, for_how_long(world.now(), user.since)));
  if (!users.empty()) statements.emplace_back(fmt::format("Held by {}.", some_of(users, 5)));
  std::vector<std::string> moves;
  for (const DeviceUse::Move& move : use.moves) {
    const ObjectRef owner = owner_or_self(world, *move.pod);
    moves.push_back(fmt::format("{}{} to {}", owner.kind == Kind::pod ? "" : "a pod of ", show_object(owner, home),
                                show_node(world, move.to)));
  }
  if (!moves.empty()) {
    statements.emplace_back(fmt::format("Moving {} would gather {} on {}.", listed(moves), use.wanted,
                                        show_node(world, use.moves[0].pod->spec.node_name)));
  }
  if (!use.others.empty())
    statements.emplace_back(fmt::format("Under another name: {}.", other_device_names(use.others)));
  return statements;
}

}  // namespace why
