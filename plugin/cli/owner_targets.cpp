#include "plugin/cli/owner_targets.h"

#include "explain/workloads/owners/batch_owners.h"
#include "explain/workloads/owners/ownership.h"
#include "plugin/cli/targets.h"
#include "plugin/os/lists.h"
#include "plugin/os/strings.h"
#include "plugin/source/live/live_source.h"
#include "plugin/source/type_spelling.h"

namespace why {
namespace {

// An object that owns pods, however indirectly, and the workloads that those pods belong to.
using OwnedWorkloads = std::map<ObjectRef, std::set<ObjectRef>>;

const Metadata* metadata_of_owner(const WhatIf& world, const OwnerReference& owner, Symbol ns) {
  if (const CustomObject* custom = world.find_custom(ObjectRef::to_custom(owner, ns))) return &custom->meta;
  const std::optional<Kind> kind = modelled_kind({owner.api_version.str(), owner.kind.str()});
  const Workload* workload = kind ? world.workload({*kind, ns, owner.name}) : nullptr;
  return workload != nullptr ? &workload->meta : nullptr;
}

void note_owners(const WhatIf& world, const Metadata& meta, const ObjectRef& workload, OwnedWorkloads& owned) {
  for (const OwnerReference& owner : meta.owners) {
    if (!owned[ObjectRef::to_custom(owner, workload.ns)].insert(workload).second) continue;
    if (const Metadata* above = metadata_of_owner(world, owner, workload.ns))
      note_owners(world, *above, workload, owned);
  }
}

OwnedWorkloads owners_in_namespace(Inputs& inputs) {
  while (true) {
    const WhatIf world(inputs.cluster, {});
    OwnedWorkloads owned;
    for (const Pod* pod : inputs.cluster.in_namespace<Pod>(inputs.question.ns))
      note_owners(world, pod->meta, owner_or_self(world, *pod), owned);
    if (!inputs.read_more({}, world.missed_custom())) return owned;
  }
}

// Only a server knows short names, irregular plurals and the kinds that own nothing.
std::set<Symbol> types_spelled(Symbol spelling, const OwnedWorkloads& owned, Inputs& inputs) {
  std::set<Symbol> types;
  const auto note = [&](const auto& objects) {
    for (const auto& entry : objects) {
      if (spells_type(spelling, entry.first.custom)) types.insert(entry.first.custom);
    }
  };
  note(owned);
  note(inputs.cluster.custom_objects);
  if (inputs.live == nullptr) return types;
  for (const ApiResource& resource : inputs.live->discovery().resources) {
    const bool is_named = spelling == resource.plural || std::ranges::count(resource.short_names, spelling.str()) != 0;
    if (is_named || spells_type(spelling, resource.type())) types.insert(resource.type());
  }
  return types;
}

std::set<ObjectRef> workloads_of(const Target& target, const OwnedWorkloads& owned, Inputs& inputs) {
  const std::set<Symbol> types = types_spelled(target.custom, owned, inputs);
  if (types.empty()) throw unknown_target_kind(target.custom);
  for (const Symbol type : types) {
    const ObjectRef owner{Kind::other, inputs.question.ns, target.name, type};
    if (!is_batch_owner(owner)) continue;
    inputs.read_more({}, {{type, owner.ns}});
    if (owned.contains(owner) || inputs.cluster.find_custom(owner) != nullptr) return {owner};
  }
  std::set<ObjectRef> workloads;
  std::vector<std::string> others;
  for (const auto& [owner, its_workloads] : owned) {
    if (!types.contains(owner.custom)) continue;
    if (owner.name == target.name) workloads.insert(its_workloads.begin(), its_workloads.end());
    others.push_back(owner.str());
  }
  if (!workloads.empty()) return workloads;
  throw UserError(
      fmt::format("no pod in namespace \"{}\" is owned by {}/{}", inputs.question.ns, target.custom, target.name),
      others.empty() ? fmt::format("check its status: kubectl -n {} describe {}/{}", inputs.question.ns, target.custom,
                                   target.name)
                     : fmt::format("these own pods: {}", some_of(others)));
}

}  // namespace

void resolve_owners(Inputs& inputs) {
  std::vector<Target>& targets = inputs.question.targets;
  if (std::ranges::count(targets, Kind::other, &Target::kind) == 0) return;
  const OwnedWorkloads owned = owners_in_namespace(inputs);
  std::vector<Target> resolved;
  for (const Target& target : targets) {
    if (target.kind != Kind::other) {
      resolved.push_back(target);
      continue;
    }
    for (const ObjectRef& workload : workloads_of(target, owned, inputs))
      resolved.push_back({.kind = workload.kind, .name = workload.name, .custom = workload.custom});
  }
  targets = std::move(resolved);
}

}  // namespace why
