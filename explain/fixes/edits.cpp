#include "explain/fixes/edits.h"

#include "explain/admission/limit_ranges.h"
#include "explain/admission/quota.h"
#include "explain/model/names.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

using How = PatchStep::How;

// A Job's template cannot change, so the Job is made anew, without what the server generated for the old one.
void forget_job_identity(Workload& job) {
  const std::array<Symbol, 2> generated{"controller-uid", "batch.kubernetes.io/controller-uid"};
  StringMap& labels = job.spec.pod_template.meta.labels.edit();
  if (std::ranges::any_of(generated, [&](Symbol key) { return labels.contains(key); })) job.spec.selector.reset();
  for (const Symbol key : generated) labels.erase(key);
}

// Some controllers never hand a corrected template to a pod that is stuck with the old one.
void replace_stuck_pods(Plan& plan, const ObjectRef& ref, const Workload& workload) {
  const WhatIf& world = plan.scenario.world;
  const bool replaces_them = ref.kind == Kind::deployment ||
                             (ref.kind == Kind::daemon_set && workload.spec.update_strategy.type != "OnDelete");
  if (replaces_them) return;
  DeleteStep step{.waits = ref.kind != Kind::stateful_set};
  bool all_are_pending = true;
  for (const Pod* pod : pods_of(world, ref)) {
    if (!pod->is_active() || (pod->is_bound() && !startup_fault(world, *pod))) continue;
    plan.scenario.deleted.push_back(pod);
    step.objects.push_back(ref_to(*pod));
    all_are_pending = all_are_pending && pod->is_pending();
  }
  // By the time of this step a StatefulSet may have moved on: by itself, or through an earlier part of the fix.
  const bool may_move_on =
      workload.spec.pod_management_policy == "Parallel" || plan.steps.size() > 1 || !plan.new_nodes.empty();
  if (ref.kind == Kind::stateful_set && may_move_on && all_are_pending && workload.spec.selector) {
    step.pending_of = workload.spec.selector->str();
  }
  if (!step.objects.empty()) plan.steps.emplace_back(std::move(step));
}

// A stored pod takes only added tolerations, removed gates and new images.
bool is_allowed_in_place(const PodSpec& before, PodSpec after) {
  const bool only_adds = after.tolerations.size() >= before.tolerations.size() &&
                         std::equal(before.tolerations.begin(), before.tolerations.end(), after.tolerations.begin());
  after.tolerations = before.tolerations;
  after.gates = before.gates;
  return only_adds && after == before;
}

// A resize may change the cpu and memory requests of ordinary containers, within the pod's class of service.
bool is_resize(const PodSpec& before, PodSpec after) {
  if (!before.resources->requests.empty() || quality_of_service(before) != quality_of_service(after)) return false;
  std::vector<Container>& containers = after.containers.edit();
  for (std::size_t i = 0; i < containers.size(); ++i) {
    for (const Symbol name : {names::cpu, names::memory}) {
      if (const Quantity* old = (*before.containers)[i].resources.requests.find(name))
        containers[i].resources.requests[name] = *old;
    }
  }
  return after == before;
}

void plan_recreation(Plan& plan, const Behaviours& behaviours, const Pod& pod, PodSpec spec) {
  WhatIf& world = plan.scenario.world;
  if (spec.priority_class != pod.spec.priority_class) {
    spec.priority.reset();
    spec.preemption_policy = {};
  }
  plan.steps.emplace_back(PatchStep{ref_to(pod), PatchMaker::between(pod.spec, spec, {"spec"}), How::recreate});
  plan.warnings.emplace_back("The pod is deleted and created again, from a copy that stays in this directory.");
  const bool owns_claims =
      std::ranges::any_of(spec.volumes, [](const Volume& volume) { return volume.source->ephemeral.has_value(); }) ||
      !pod.status.resource_claims.empty();
  if (owns_claims) plan.unproven_because.emplace_back("its own claims are made again");
  if (!pod.meta.finalizers.empty()) plan.unproven_because.emplace_back("its finalizers let it go");

  Pod fresh{pod.meta, std::move(spec), {.phase = "Pending"}};
  Admitted admitted = admit(world, behaviours, std::move(fresh), &pod);
  if (!world.knows(Kind::limit_range, pod.meta.ns) && admitted.pod.spec.containers != pod.spec.containers) {
    admitted.doubts.insert({Kind::limit_range, {}});
  }
  admitted.is_replacement = true;
  world.remove_pod(pod);
  plan.scenario.submitted.push_back(std::move(admitted));
}

const Pod* submitted_pod(const Scenario& scenario, const ObjectRef& ref) {
  for (const Pod& pod : scenario.written_pods) {
    if (ref_to(pod) == ref) return &pod;
  }
  return nullptr;
}

}  // namespace

void warn_if_managed(Plan& plan, const ObjectRef& ref, const Metadata& meta) {
  const std::string manager = manager_of(meta);
  if (manager.empty()) return;
  const bool is_cron = meta.controller() != nullptr && meta.controller()->kind == "CronJob";
  plan.warnings.push_back(
      is_cron ? fmt::format("Edit {} too, or its next Job sticks in the same way.", manager)
              : fmt::format("{} owns {} and will revert this edit: make it there too.", manager, ref.str()));
}

std::optional<PodSpec> written_spec(const Scenario& scenario, const ObjectRef& target) {
  if (const Workload* workload = scenario.world.workload(target)) return workload->spec.pod_template.spec;
  if (const Pod* written = submitted_pod(scenario, target)) return written->spec;
  const Pod* pod = target.kind == Kind::pod ? scenario.world.cluster().find<Pod>(target.ns, target.name) : nullptr;
  if (pod == nullptr) return std::nullopt;
  PodSpec spec = pod->spec;
  unmerge_label_keys(spec, *pod->meta.labels);
  return spec;
}

bool plan_workload_edit(Plan& plan, const ObjectRef& ref, Workload edited, bool in_file) {
  WhatIf& world = plan.scenario.world;
  const Workload& stored = *world.workload(ref);
  if (edited.spec == stored.spec) return false;
  const bool new_template = edited.spec.pod_template != stored.spec.pod_template;
  const bool remakes_job = new_template && ref.kind == Kind::job && !in_file;
  if (remakes_job) forget_job_identity(edited);
  // Without an explicit partition, a StatefulSet may bring a deleted pod back at the old revision.
  Strategy& strategy = edited.spec.update_strategy;
  if (new_template && !in_file && ref.kind == Kind::stateful_set && strategy.type == "RollingUpdate" &&
      !strategy.rolling.partition) {
    strategy.rolling.partition = 0;
  }

  const How how = remakes_job ? How::recreate : How::in_place;
  plan.steps.emplace_back(
      PatchStep{ref, PatchMaker::between(stored.spec, edited.spec, {"spec"}), in_file ? How::in_file : how});
  if (!in_file) warn_if_managed(plan, ref, stored.meta);
  Update& update = plan.scenario.played[ref];
  update.new_template = update.new_template || new_template;
  update.rescaled = update.rescaled || edited.replicas() != stored.replicas();
  if (remakes_job) {
    for (const Pod* pod : pods_of(world, ref)) plan.scenario.deleted.push_back(pod);
    edited.status = {};
    plan.warnings.emplace_back("The Job is deleted and starts afresh, from a copy that stays in this directory.");
  } else if (new_template && !in_file) {
    replace_stuck_pods(plan, ref, edited);
  }
  world.put_workload(ref.kind, edited);
  return true;
}

bool plan_pod_edit(Plan& plan, const Behaviours& behaviours, const ObjectRef& ref,
                   const std::vector<std::function<void(PodSpec&)>>& edits, bool in_file) {
  Scenario& scenario = plan.scenario;
  const std::optional<PodSpec> written = written_spec(scenario, ref);
  if (!written) return false;
  PodSpec spec = *written;
  for (const auto& edit : edits) edit(spec);
  if (spec == *written) return false;

  if (in_file) {
    plan.steps.emplace_back(PatchStep{ref, PatchMaker::between(*written, spec, {"spec"}), How::in_file});
    const auto position = static_cast<std::size_t>(submitted_pod(scenario, ref) - scenario.written_pods.data());
    scenario.written_pods[position].spec = std::move(spec);
    scenario.submitted[position] = admit(scenario.world, behaviours, scenario.written_pods[position]);
    return true;
  }
  const Pod* pod = scenario.world.pod(ref.ns, ref.name);
  if (pod == nullptr || pod->is_bound() || is_simulated(*pod)) return false;
  const bool resizes = behaviours.pending_pods_resize && is_resize(*written, spec);
  if (resizes || is_allowed_in_place(*written, spec)) {
    Pod edited = *pod;
    edited.spec.tolerations = spec.tolerations;
    edited.spec.gates = spec.gates;
    edited.spec.containers = spec.containers;
    if (limit_range_refusal(scenario.world, edited) && resizes) return false;
    plan.steps.emplace_back(
        PatchStep{ref, PatchMaker::between(pod->spec, edited.spec, {"spec"}), resizes ? How::resize : How::in_place});
    if (!is_bare(scenario.world, *pod) && pod->spec.gates == spec.gates) {
      plan.warnings.push_back(
          fmt::format("Pods that {} makes later will lack this edit: make it there too.", manager_of(pod->meta)));
    }
    scenario.world.replace_pod(*pod, std::move(edited));
  } else if (is_bare(scenario.world, *pod)) {
    plan_recreation(plan, behaviours, *pod, std::move(spec));
  } else {
    // Its controller would undo a re-creation, and we cannot edit that controller.
    Pod edited{pod->meta, std::move(spec), {.phase = "Pending", .resource_claims = pod->status.resource_claims}};
    if (edited.spec.priority_class != pod->spec.priority_class) edited.spec.priority.reset();
    edited.spec.preemption_policy = {};
    const OwnerReference& owner = *top_owner(scenario.world, *pod);
    plan.unproven_because.push_back(
        fmt::format("you make this edit in {} {}, which we cannot patch", owner.kind, owner.name));
    scenario.world.replace_pod(*pod, admit(scenario.world, behaviours, std::move(edited), pod).pod);
  }
  return true;
}

}  // namespace why
