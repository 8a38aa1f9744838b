#include "explain/workloads/owners/ownership.h"

#include "explain/model/int_or_string.h"
#include "explain/model/names.h"

namespace why {
namespace {

// An operator's own kind may share a name with a built-in one.
std::optional<ObjectRef> controller_ref(const Metadata& meta) {
  const OwnerReference* owner = meta.controller();
  const std::optional<Kind> kind = owner != nullptr ? kind_named(owner->kind) : std::nullopt;
  if (!kind || (!owner->api_version.empty() && owner->api_version != info(*kind).api_version)) return std::nullopt;
  return ObjectRef{*kind, meta.ns, owner->name};
}

bool has_template_of(const Workload& set, const Workload& deployment) {
  const auto plain_labels = [](const Workload& workload) {
    StringMap labels = *workload.spec.pod_template.meta.labels;
    labels.erase(names::template_hash);
    return labels;
  };
  return set.spec.pod_template.spec == deployment.spec.pod_template.spec &&
         plain_labels(set) == plain_labels(deployment);
}

}  // namespace

std::optional<ObjectRef> workload_of(const WhatIf& world, const Pod& pod) {
  const std::optional<ObjectRef> direct = controller_ref(pod.meta);
  const Workload* controller = direct ? world.workload(*direct) : nullptr;
  if (controller == nullptr) return std::nullopt;
  const std::optional<ObjectRef> parent = controller_ref(controller->meta);
  if (!parent || parent->kind != Kind::deployment) return direct;
  if (world.workload(*parent) != nullptr) return parent;
  return world.knows(Kind::deployment, pod.meta.ns) ? direct : std::nullopt;
}

const OwnerReference* top_owner(const WhatIf& world, const Pod& pod) {
  const std::optional<ObjectRef> direct = controller_ref(pod.meta);
  const Workload* set = direct && direct->kind == Kind::replica_set ? world.workload(*direct) : nullptr;
  return set != nullptr && set->meta.controller() != nullptr ? set->meta.controller() : pod.meta.controller();
}

bool is_bare(const WhatIf& world, const Pod& pod) {
  if (pod.meta.controller() == nullptr) return true;
  const std::optional<ObjectRef> owner = controller_ref(pod.meta);
  const bool is_workload = owner && owner->kind >= Kind::deployment && owner->kind <= Kind::job;
  return is_workload && world.knows(owner->kind, owner->ns) && world.workload(*owner) == nullptr;
}

int revision_of(const Workload& replica_set) {
  return IntOrString{0, replica_set.meta.annotations->get("deployment.kubernetes.io/revision")}.of(0, false);
}

std::vector<const ReplicaSet*> replica_sets_of(const WhatIf& world, const ObjectRef& deployment) {
  std::vector<const ReplicaSet*> sets = world.list<ReplicaSet>(deployment.ns);
  std::erase_if(sets, [&](const ReplicaSet* set) {
    const OwnerReference* owner = set->meta.controller();
    return owner == nullptr || owner->name != deployment.name || controller_ref(set->meta) != deployment;
  });
  std::stable_sort(sets.begin(), sets.end(),
                   [](const auto* a, const auto* b) { return a->meta.created < b->meta.created; });
  return sets;
}

const ReplicaSet* current_replica_set(const WhatIf& world, const ObjectRef& deployment) {
  const Workload* owner = world.workload(deployment);
  // Templates that differ only where we do not read, as after a restart, are told apart by revision.
  const auto recency = [&](const ReplicaSet& set) {
    const std::vector<const Pod*> pods = world.pods_controlled_by(ref_to(set));
    const bool is_waiting = std::ranges::any_of(pods, [](const Pod* pod) { return pod->is_pending(); });
    return std::tuple(revision_of(set), is_waiting, set.meta.created, set.replicas());
  };
  const ReplicaSet* current = nullptr;
  for (const ReplicaSet* set : replica_sets_of(world, deployment)) {
    if (has_template_of(*set, *owner) && (current == nullptr || recency(*set) > recency(*current))) current = set;
  }
  return current;
}

std::vector<const Pod*> pods_of(const WhatIf& world, const ObjectRef& workload) {
  if (workload.kind != Kind::deployment) return world.pods_controlled_by(workload);
  std::vector<const Pod*> pods;
  for (const ReplicaSet* set : replica_sets_of(world, workload)) {
    const std::vector<const Pod*> own = world.pods_controlled_by(ref_to(*set));
    pods.insert(pods.end(), own.begin(), own.end());
  }
  return pods;
}

bool is_current_revision(const WhatIf& world, const ObjectRef& workload, const Pod& pod) {
  if (workload.kind == Kind::deployment) {
    const ReplicaSet* current = current_replica_set(world, workload);
    return current != nullptr && pod.meta.controller() != nullptr && pod.meta.controller()->name == current->meta.name;
  }
  if (const auto* set = workload.kind == Kind::stateful_set
                            ? world.cluster().find<StatefulSet>(workload.ns, workload.name)
                            : nullptr) {
    const Symbol revision = set->status.update_revision;
    const Symbol own = pod.meta.labels->get(names::revision_hash);
    return revision.empty() || own.empty() || own == revision;
  }
  if (const auto* set =
          workload.kind == Kind::daemon_set ? world.cluster().find<DaemonSet>(workload.ns, workload.name) : nullptr) {
    static const Symbol annotation = "deprecated.daemonset.template.generation";
    static const Symbol label = "pod-template-generation";
    const WorkloadStatus& status = set->status;
    // After a rollback pods match by hash, which we cannot compute, so the controller's own count comes first.
    const bool all_updated = status.observed_generation >= set->meta.generation && status.desired_scheduled > 0 &&
                             status.updated_scheduled == status.desired_scheduled;
    const Symbol generation = set->meta.annotations->get(annotation);
    const Symbol own = pod.meta.labels->get(label);
    return all_updated || generation.empty() || own.empty() || own == generation;
  }
  return true;
}

Symbol daemon_node(const Pod& pod) {
  const std::optional<NodeSelector>& required = pod.spec.affinity->node.required;
  if (pod.is_bound() || !required) return pod.spec.node_name;
  for (const NodeSelectorTerm& term : required->terms) {
    for (const Requirement& test : term.match_fields) {
      if (test.op == names::in && test.values.size() == 1) return test.values[0];
    }
  }
  return {};
}

std::string manager_of(const Metadata& meta) {
  const StringMap& labels = *meta.labels;
  if (const OwnerReference* owner = meta.controller()) return fmt::format("{} {}", owner->kind, owner->name);
  if (meta.annotations->contains("argocd.argoproj.io/tracking-id") || labels.contains("argocd.argoproj.io/instance")) {
    return "Argo CD";
  }
  if (labels.contains("kustomize.toolkit.fluxcd.io/name") || labels.contains("helm.toolkit.fluxcd.io/name"))
    return "Flux";
  const Symbol managed_by = labels.get("app.kubernetes.io/managed-by");
  if (meta.annotations->contains("meta.helm.sh/release-name") || managed_by == "Helm") return "Helm";
  return managed_by.view().find("operator") != std::string_view::npos ? managed_by.str() : "";
}

bool is_simulated(const Pod& pod) { return pod.meta.uid.view().starts_with(simulated_uid_prefix); }

}  // namespace why
