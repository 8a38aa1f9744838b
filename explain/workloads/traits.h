#pragma once

#include <array>
#include <string_view>

#include "explain/model/what_if.h"

// What sets the kinds of workload apart. Code outside the controllers asks these traits, not the kind.
namespace why {

// What an edit of a workload's pod template does to the pods that exist.
enum class TemplateEdit {
  rolls_out,      // The controller replaces them, as its strategy allows.
  new_pods_only,  // They stay as they are until someone deletes them.
  refused,        // The template is immutable, so the workload must be created again.
};

struct WorkloadTraits {
  Kind kind = Kind::pod;
  std::string_view spec_path = "spec";  // Dotted. The object that holds `template` and `size_field`.
  std::string_view size_field;          // How many pods run at once; empty if the nodes decide that.
  std::optional<Kind> child;            // The kind through which it makes its pods, if it does not own them itself.
  TemplateEdit template_edit = TemplateEdit::new_pods_only;
  bool can_be_scaled = false;     // It has the scale subresource, which `kubectl scale`, an HPA and a PDB use.
  bool can_be_restarted = false;  // `kubectl rollout restart` takes it.
  bool runs_to_completion = false;
  bool keeps_pod_names = false;    // A replacement has the name of the pod that it replaces.
  bool replaces_in_place = false;  // A replacement is created only once the old pod has gone.
  bool one_pod_per_node = false;
};

inline constexpr std::array workload_traits{
    WorkloadTraits{.kind = Kind::deployment,
                   .size_field = "replicas",
                   .child = Kind::replica_set,
                   .template_edit = TemplateEdit::rolls_out,
                   .can_be_scaled = true,
                   .can_be_restarted = true},
    WorkloadTraits{.kind = Kind::rollout,
                   .size_field = "replicas",
                   .child = Kind::replica_set,
                   .template_edit = TemplateEdit::rolls_out,
                   .can_be_scaled = true},
    WorkloadTraits{.kind = Kind::replica_set, .size_field = "replicas", .can_be_scaled = true},
    WorkloadTraits{.kind = Kind::stateful_set,
                   .size_field = "replicas",
                   .template_edit = TemplateEdit::rolls_out,
                   .can_be_scaled = true,
                   .can_be_restarted = true,
                   .keeps_pod_names = true,
                   .replaces_in_place = true},
    WorkloadTraits{.kind = Kind::daemon_set,
                   .template_edit = TemplateEdit::rolls_out,
                   .can_be_restarted = true,
                   .replaces_in_place = true,
                   .one_pod_per_node = true},
    WorkloadTraits{.kind = Kind::job,
                   .size_field = "parallelism",
                   .template_edit = TemplateEdit::refused,
                   .runs_to_completion = true},
    WorkloadTraits{.kind = Kind::cron_job,
                   .spec_path = "spec.jobTemplate.spec",
                   .size_field = "parallelism",
                   .child = Kind::job,
                   .runs_to_completion = true},
};

// The traits of anything that is not a workload which we model: every flag is false.
inline constexpr WorkloadTraits no_workload_traits{};

constexpr const WorkloadTraits& traits_of(Kind kind) {
  for (const WorkloadTraits& row : workload_traits) {
    if (row.kind == kind) return row;
  }
  return no_workload_traits;
}

constexpr bool is_workload(Kind kind) { return traits_of(kind).kind != no_workload_traits.kind; }

inline const WorkloadTraits& traits_of(const ObjectRef& ref) {
  return ref.custom.empty() ? traits_of(ref.kind) : no_workload_traits;
}

// The traits of the pod's direct controller, by the name of its kind. An operator's own StatefulSet or DaemonSet, such
// as OpenKruise's, thus counts as the built-in one that it imitates.
inline const WorkloadTraits& controller_traits_of(const Pod& pod) {
  const OwnerReference* owner = pod.meta.controller();
  if (owner == nullptr) return no_workload_traits;
  for (const WorkloadTraits& row : workload_traits) {
    if (owner->kind == info(row.kind).name) return row;
  }
  return no_workload_traits;
}

// The conditions of a workload, wherever its status keeps them. None if `world` lacks it.
inline const std::vector<Condition>& conditions_of(const WhatIf& world, const ObjectRef& workload) {
  static const std::vector<Condition> none;
  if (world.workload(workload) == nullptr) return none;
  if (workload.kind == Kind::rollout) return world.find<Rollout>(workload.ns, workload.name)->progress.conditions;
  return world.workload(workload)->status.conditions;
}

}  // namespace why
