#include "explain/autoscalers/new_nodes.h"
#include "explain/fixes/change.h"
#include "explain/fixes/edits.h"
#include "explain/model/names.h"
#include "explain/model/taints.h"
#include "explain/workloads/budgets.h"
#include "explain/workloads/claims.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

bool may_limit_claims(const WhatIf& world, Symbol ns) {
  if (!world.knows(Kind::quota, ns) || !world.knows(Kind::limit_range, ns)) return true;
  const auto counts_claims = [](const auto& limit) {
    return limit.first == "requests.storage" || limit.first.view().ends_with("/requests.storage") ||
           limit.first.view().ends_with("persistentvolumeclaims");
  };
  return std::ranges::any_of(
             world.list<Quota>(ns),
             [&](const Quota* quota) { return std::ranges::any_of(quota->spec.hard, counts_claims); }) ||
         std::ranges::any_of(world.list<LimitRange>(ns), [](const LimitRange* range) {
           return std::ranges::count(range->spec.limits, Symbol("PersistentVolumeClaim"), &LimitRangeItem::type) > 0;
         });
}

// Applies one change to a plan. Edits of pods and workloads are gathered, so that each object is patched once.
class Planner {
 public:
  Planner(const Scheduler& scheduler, const Scenario& base, const std::set<ObjectRef>& in_file)
      : scheduler_(scheduler), in_file_(in_file), plan_{base} {}

  bool operator()(const EditPods& change) {
    if (change.target.kind == Kind::pod) {
      pod_edits_[change.target].push_back(change.edit);
      return true;
    }
    Workload* workload = draft(change.target);
    if (workload == nullptr) return false;
    const PodSpec before = workload->spec.pod_template.spec;
    change.edit(workload->spec.pod_template.spec);
    if (change.mends_release) plan_.scenario.played[change.target].may_mend_release = true;
    return before != workload->spec.pod_template.spec;
  }

  bool operator()(const EditWorkload& change) {
    Workload* workload = draft(change.target);
    if (workload != nullptr) change.edit(workload->spec);
    return workload != nullptr;
  }

  bool operator()(const Rollback& change) {
    const auto* set = world().find<ReplicaSet>(change.deployment.ns, change.replica_set);
    plan_.scenario.played[change.deployment].rollback_to = change.replica_set;
    plan_.steps.emplace_back(RollbackStep{change.deployment, revision_of(*set)});
    warn_if_managed(plan_, change.deployment, world().workload(change.deployment)->meta);
    return true;
  }

  bool operator()(const EditBudget& change) {
    Budget budget = *world().find<Budget>(change.target.ns, change.target.name);
    patch(change.target, budget.meta, PatchMaker::between(budget.spec, change.spec, {"spec"}));
    budget.spec = change.spec;
    world().put(std::move(budget));
    return true;
  }

  bool operator()(const DeleteBudget& change) {
    Budget budget = *world().find<Budget>(change.target.ns, change.target.name);
    warn_if_managed(plan_, change.target, budget.meta);
    budget.spec.selector.reset();
    world().put(std::move(budget));
    plan_.steps.emplace_back(DeleteStep{{change.target}});
    // The controller tells only one of a pod's budgets about it, so the status of the others may be out of date.
    for (const ObjectRef& other : change.overlapping) {
      if (other != change.target && world().find<Budget>(other.ns, other.name)->spec.selector) wake(other);
    }
    return true;
  }

  bool operator()(const RaiseQuota& change) {
    const Quota& before = *world().find<Quota>(change.target.ns, change.target.name);
    Quota quota = before;
    for (const auto& [name, amount] : change.by) quota.spec.hard[name] += amount;
    patch(change.target, quota.meta, PatchMaker::between(before.spec, quota.spec, {"spec"}));
    world().put(std::move(quota));
    return true;
  }

  bool operator()(const EditClaim& change) {
    const auto* before = world().find<VolumeClaim>(change.target.ns, change.target.name);
    if (before == nullptr) return false;
    VolumeClaim claim = *before;
    change.edit(claim.spec);
    plan_.scenario.edited_claims.insert(change.target);
    // All that a stored claim lets one change is a class that it lacks.
    const bool only_gains_class = !before->spec.storage_class && claim.spec.resources == before->spec.resources;
    patch(change.target, claim.meta, PatchMaker::between(before->spec, claim.spec, {"spec"}),
          only_gains_class ? PatchStep::How::in_place : PatchStep::How::recreate);
    // The patch can wake the scheduler before its cache of claims has it. The pod would then wait five minutes.
    if (only_gains_class && !in_file_.contains(change.target)) wake(change.target);
    submit(claim);
    return true;
  }

  bool operator()(const CreateClaim& change) {
    const ObjectRef& ref = change.target;
    if (!in_file_.empty() || world().find<VolumeClaim>(ref.ns, ref.name) != nullptr) return false;
    const Symbol access_mode = "ReadWriteOnce";
    VolumeClaim claim{{.name = ref.name, .ns = ref.ns}};
    claim.spec.access_modes = {access_mode};
    claim.spec.storage_class = change.storage_class;
    claim.spec.resources.requests[names::storage] = change.size;
    plan_.scenario.edited_claims.insert(ref);
    plan_.steps.emplace_back(CreateClaimStep{ref, access_mode, change.storage_class, change.size.str()});
    if (may_limit_claims(world(), ref.ns))
      plan_.unproven_because.emplace_back("no quota or LimitRange refuses the claim");
    submit(claim);
    return true;
  }

  bool operator()(const Uncordon& change) {
    plan_.steps.emplace_back(CordonStep{change.node, false});
    return edit_node(change.node, [](Node& node) { node = with_cordon(node, false); });
  }

  bool operator()(const LabelNode& change) {
    plan_.steps.emplace_back(LabelStep{change.node, change.key, change.value});
    return edit_node(change.node, [&](Node& node) { node.meta.labels.edit()[change.key] = change.value; });
  }

  bool operator()(const RepairNode& change) {
    plan_.unproven_because.push_back(fmt::format("{} recovers", change.node));
    return edit_node(change.node, [](Node& node) {
      std::erase_if(node.spec.taints, [](const Taint& taint) { return !ailment_of(taint).empty(); });
      node.status.conditions.clear();
    });
  }

  bool operator()(const AddNodes& change) {
    for (int i = 0; i < change.count; ++i) {
      const NodeShape& shape = change.shapes[static_cast<std::size_t>(i) % change.shapes.size()];
      if (world().node(shape.like) == nullptr) return false;
      plan_.new_nodes.push_back(
          add_node(world(), scheduler_.behaviours(), template_like(*world().node(shape.like)->node, shape.labels)));
      plan_.scenario.opened.insert(plan_.new_nodes.back().meta.name);
    }
    return true;
  }

  bool operator()(const MovePods& change) {
    if (world().node(change.node) == nullptr) return false;
    WhatIf meanwhile = world();
    Doubts doubts;
    std::map<Symbol, DeleteStep> by_namespace;
    std::vector<ObjectRef> returning_by_name;
    for (const Pod* pod : change.pods) {
      if (is_simulated(*pod) || !meanwhile.contains(*pod) || eviction_obstacle(meanwhile, *pod, doubts)) return false;
      meanwhile.remove_pod(*pod);
      DeleteStep& step = by_namespace[pod->meta.ns];
      step.objects.push_back(ref_to(*pod));
      if (!pod->is_controlled_by(Kind::stateful_set)) continue;
      step.waits = false;
      returning_by_name.push_back(ref_to(*pod));
    }
    if (!doubts.empty()) plan_.unproven_because.emplace_back("no disruption budget forbids the move");
    const bool is_cordoned = world().node(change.node)->node->spec.unschedulable;
    if (!is_cordoned) plan_.steps.emplace_back(CordonStep{change.node, true});
    for (const auto& entry : by_namespace) plan_.steps.emplace_back(entry.second);
    for (const ObjectRef& pod : returning_by_name) plan_.steps.emplace_back(AwaitMoveStep{pod, change.node});
    if (!is_cordoned) plan_.steps.emplace_back(CordonStep{change.node, false});
    plan_.scenario.relocations.push_back({change.node, change.pods});
    return true;
  }

  bool operator()(const DeletePods& change) {
    std::map<std::pair<Symbol, bool>, DeleteStep> steps;
    for (const Pod* seen : change.pods) {
      // A pod may have been seen stuck terminating only after a simulated eviction.
      const Pod* pod = world().pod(seen->meta.ns, seen->meta.name);
      if (pod == nullptr || is_simulated(*seen)) return false;
      const bool by_force = seen->meta.terminating();
      if (!pod->spec.resource_claims.empty()) {
        plan_.unproven_because.push_back(
            fmt::format("the devices of {} are released when it has gone", pod->meta.name));
      }
      DeleteStep& step = steps[{pod->meta.ns, by_force}];
      step.objects.push_back(ref_to(*pod));
      step.force = by_force;
      if (!by_force) {
        plan_.scenario.deleted.push_back(pod);
        continue;
      }
      if (!pod->meta.finalizers.empty())
        plan_.steps.emplace_back(PatchStep{ref_to(*pod), {{"remove", {"metadata", "finalizers"}, ""}}});
      plan_.scenario.forced.push_back(pod);
    }
    for (const auto& entry : steps) plan_.steps.emplace_back(entry.second);
    return true;
  }

  std::optional<Plan> finish() {
    for (const auto& entry : drafts_) {
      const std::ptrdiff_t earlier = std::ssize(plan_.steps);
      if (!plan_workload_edit(plan_, entry.first, entry.second, in_file_.contains(entry.first))) return std::nullopt;
      // A stuck pod of the old revision must be gone before room opens, or it would run, and keep its old rules.
      // Moved pods still come first, as they do in the simulation.
      if (std::holds_alternative<DeleteStep>(plan_.steps.back()) && plan_.scenario.relocations.empty())
        std::rotate(plan_.steps.begin(), plan_.steps.begin() + earlier, plan_.steps.end());
    }
    for (const auto& entry : pod_edits_) {
      const bool in_file = in_file_.contains(entry.first);
      if (!plan_pod_edit(plan_, scheduler_.behaviours(), entry.first, entry.second, in_file)) return std::nullopt;
    }
    return std::move(plan_);
  }

 private:
  WhatIf& world() { return plan_.scenario.world; }

  void wake(const ObjectRef& ref) {
    plan_.steps.emplace_back(WakeControllerStep{ref, std::to_string(world().now().seconds)});
  }

  void submit(const VolumeClaim& claim) {
    const bool needs_provisioner = submit_claim(world(), scheduler_.behaviours(), claim);
    if (needs_provisioner && !world().find<StorageClass>({}, claim.class_name())->waits_for_consumer()) {
      plan_.unproven_because.emplace_back("the provisioner makes the volume where the pod can reach it");
    }
  }

  Workload* draft(const ObjectRef& ref) {
    const Workload* stored = world().workload(ref);
    return stored != nullptr ? &drafts_.try_emplace(ref, *stored).first->second : nullptr;
  }

  void patch(const ObjectRef& ref, const Metadata& meta, Patch operations,
             PatchStep::How how = PatchStep::How::in_place) {
    if (!in_file_.contains(ref)) warn_if_managed(plan_, ref, meta);
    plan_.steps.emplace_back(
        PatchStep{ref, std::move(operations), in_file_.contains(ref) ? PatchStep::How::in_file : how});
  }

  template <class Edit>
  bool edit_node(Symbol name, const Edit& edit) {
    const NodeState* state = world().node(name);
    if (state == nullptr || world().cluster().find<Node>({}, name) == nullptr) return false;
    Node node = *state->node;
    edit(node);
    world().put_node(std::move(node));
    plan_.scenario.opened.insert(name);
    return true;
  }

  const Scheduler& scheduler_;
  const std::set<ObjectRef>& in_file_;
  Plan plan_;
  std::map<ObjectRef, Workload> drafts_;
  std::map<ObjectRef, std::vector<std::function<void(PodSpec&)>>> pod_edits_;
};

}  // namespace

std::optional<Plan> make_plan(const Scheduler& scheduler, const Scenario& base, std::span<const Change> changes,
                              const std::set<ObjectRef>& in_file) {
  Planner planner(scheduler, base, in_file);
  for (const Change& change : changes) {
    if (!std::visit(planner, change)) return std::nullopt;
  }
  return planner.finish();
}

}  // namespace why
