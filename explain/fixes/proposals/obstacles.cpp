#include "explain/fixes/proposal.h"
#include "explain/model/text.h"
#include "explain/workloads/owners/ownership.h"

// For quotas, missing classes, budgets and pods that hold up a drain.
namespace why {
namespace {

void propose_for_quota(const Deadlock& deadlock, const Refusal& refusal, Proposals& out) {
  const ResourceList hard = deadlock.world.find<Quota>(refusal.by.ns, refusal.by.name)->spec.hard;
  out.push_back(with_dial(deadlock.forecast.finish.desired + 1, [refusal, hard](int degree) {
    ResourceList by = refusal.lacking;
    std::vector<std::string> limits;
    for (const auto& entry : refusal.lacking) {
      for (int i = 0; i < degree; ++i) by[entry.first] += refusal.wanted.get(entry.first);
      limits.push_back(fmt::format("{}={}", entry.first, (hard.get(entry.first) + by.get(entry.first)).str()));
    }
    return Proposal{"raise-quota",
                    Harm::keeps_intent,
                    Risk::low,
                    fmt::format("raise {} to {}", refusal.by.str(), listed(limits)),
                    "The namespace may then use that much for good.",
                    {RaiseQuota{refusal.by, by}}};
  }));
}

template <class Class>
void propose_other_class(const Deadlock& deadlock, const Refusal& refusal, Symbol PodSpec::*field, Proposals& out) {
  if (deadlock.world.find<Class>({}, refusal.by.name) != nullptr) return;
  const ObjectRef target = workload_of(deadlock.world, *refusal.pod).value_or(ref_to(*refusal.pod));
  const std::string_view kind = info(Class::kind).name;
  const auto set_to = [field](Symbol name) { return [field, name](PodSpec& spec) { spec.*field = name; }; };
  std::vector<Symbol> known;
  for (const Class* each : deadlock.world.list<Class>()) known.push_back(each->meta.name);
  for (const Symbol meant : near_misses(refusal.by.name, known)) {
    out.push_back({"correct-class",
                   Harm::slip,
                   Risk::low,
                   fmt::format("use the {} {} instead of {}", kind, meant, refusal.by.name),
                   "Right only if the name was a slip.",
                   {EditPods{target, set_to(meant)}}});
  }
  out.push_back({"drop-class",
                 Harm::gives_up,
                 Class::kind == Kind::runtime_class ? Risk::high : Risk::medium,
                 fmt::format("do without the {} {}", kind, refusal.by.name),
                 "Its pods get the default instead; creating the class would keep the intent.",
                 {EditPods{target, set_to({})}}});
}

void propose_for_budget(const Deadlock& deadlock, const BudgetExhausted& e, Proposals& out) {
  const ObjectRef ref = ref_to(*e.budget);
  const BudgetSpec& spec = e.budget->spec;
  const std::optional<ObjectRef> owner = workload_of(deadlock.world, *e.pods[0]);
  if (spec.min_available && owner && owner->kind != Kind::job && owner->kind != Kind::daemon_set) {
    const int replicas = deadlock.world.workload(*owner)->replicas();
    out.push_back(with_dial(std::max(e.count.desired - e.count.healthy, 0) + 2, [owner = *owner, replicas](int degree) {
      const int count = replicas + 1 + degree;
      return Proposal{"add-replicas",
                      Harm::keeps_intent,
                      Risk::low,
                      fmt::format("scale {} from {} to {} replicas", owner.str(), replicas, count),
                      "It uses more room until you scale it back; an autoscaler, if it has one, will undo it.",
                      {EditWorkload{owner, [count](WorkloadSpec& edited) { edited.replicas = count; }}},
                      "more replicas alone"};
    }));
  }
  if (!e.pods[0]->is_ready()) {
    BudgetSpec lenient = spec;
    lenient.unhealthy_policy = "AlwaysAllow";
    out.push_back({"evict-unready",
                   Harm::keeps_intent,
                   Risk::low,
                   fmt::format("let {} release pods that are not ready (AlwaysAllow)", ref.str()),
                   "A pod that is still starting may be evicted too.",
                   {EditBudget{ref, lenient}}});
  }
  const bool is_degraded = e.count.healthy < e.count.expected;
  const std::string undo = spec.max_unavailable
                               ? fmt::format("maxUnavailable: {}", spec.max_unavailable->str())
                               : fmt::format("minAvailable: {}", spec.min_available.value_or(IntOrString{}).str());
  out.push_back(with_dial(e.count.healthy, [ref, spec, count = e.count, is_degraded, undo](int degree) {
    BudgetSpec looser = spec;
    const int stay = std::max(count.healthy - 1 - degree, 0);
    // The field that is in use keeps its meaning, unless it cannot be counted at all.
    const bool by_maximum = spec.max_unavailable && count.countable;
    looser.min_available = by_maximum ? std::nullopt : std::optional(IntOrString{stay});
    looser.max_unavailable = by_maximum ? std::optional(IntOrString{count.expected - stay}) : std::nullopt;
    return Proposal{"loosen-budget",
                    Harm::gives_up,
                    is_degraded || stay == 0 ? Risk::high : Risk::medium,
                    fmt::format("loosen {} to {}: {}", ref.str(), by_maximum ? "maxUnavailable" : "minAvailable",
                                by_maximum ? count.expected - stay : stay),
                    fmt::format("It protects less from now on; to undo, set it back to {}.", undo),
                    {EditBudget{ref, looser}}};
  }));
}

void propose_deleting_a_budget(const OverlappingBudgets& e, Proposals& out) {
  std::vector<ObjectRef> all;
  for (const Budget* budget : e.budgets) all.push_back(ref_to(*budget));
  for (const ObjectRef& budget : all) {
    out.push_back({"delete-budget",
                   Harm::gives_up,
                   Risk::high,
                   fmt::format("delete {}, which overlaps another", budget.str()),
                   "Pods that only it selects lose their protection.",
                   {DeleteBudget{budget, all}}});
  }
}

void propose_deleting_unmanaged(const Deadlock& deadlock, Proposals& out) {
  std::vector<const Pod*> pods;
  std::vector<std::string> shown;
  for (const Obstacle& obstacle : deadlock.forecast.obstacles) {
    if (const auto* unmanaged = std::get_if<UnmanagedPod>(&obstacle)) {
      pods.push_back(unmanaged->pod);
      shown.push_back(full_name(unmanaged->pod->meta));
    }
  }
  out.push_back({"delete-pod",
                 Harm::gives_up,
                 Risk::high,
                 fmt::format("delete {}, as drain --force would", some_of(shown)),
                 "Only if that work can be thrown away.",
                 {DeletePods{pods}}});
}

void propose_dropping_node_name(const Deadlock& deadlock, const StartupFault& e, Proposals& out) {
  const bool is_about_its_node = e.what == StartupFault::What::node_absent || e.what == StartupFault::What::refused;
  const std::optional<ObjectRef> owner = workload_of(deadlock.world, *e.pod);
  if (!is_about_its_node || !owner || deadlock.world.workload(*owner)->spec.pod_template.spec.node_name.empty()) return;
  out.push_back({"drop-node-name",
                 Harm::gives_up,
                 Risk::medium,
                 "drop nodeName, and let the scheduler choose",
                 "It no longer runs on that one node.",
                 {EditPods{*owner, [](PodSpec& spec) { spec.node_name = {}; }}}});
}

}  // namespace

void propose_for_obstacle(const Deadlock& deadlock, const Obstacle& obstacle, Proposals& out) {
  std::visit(Overloaded{
                 [&](const Refusal& e) {
                   if (!e.lacking.empty()) propose_for_quota(deadlock, e, out);
                   propose_larger_memory_unit(deadlock, *e.pod, out);
                   if (e.by.kind == Kind::priority_class)
                     propose_other_class<PriorityClass>(deadlock, e, &PodSpec::priority_class, out);
                   if (e.by.kind == Kind::runtime_class)
                     propose_other_class<RuntimeClass>(deadlock, e, &PodSpec::runtime_class, out);
                 },
                 [&](const BudgetExhausted& e) { propose_for_budget(deadlock, e, out); },
                 [&](const OverlappingBudgets& e) { propose_deleting_a_budget(e, out); },
                 [&](const UnmanagedPod&) { propose_deleting_unmanaged(deadlock, out); },
                 [&](const StuckTerminating&) {
                   std::vector<const Pod*> pods;
                   for (const Obstacle& each : deadlock.forecast.obstacles) {
                     if (const auto* stuck = std::get_if<StuckTerminating>(&each)) pods.push_back(stuck->pod);
                   }
                   out.push_back(forced_deletion(deadlock.world, pods, {}));
                 },
                 [&](const StartupFault& e) {
                   if (e.what != StartupFault::What::image) propose_larger_memory_unit(deadlock, *e.pod, out);
                   propose_dropping_node_name(deadlock, e, out);
                 },
                 [](const ControllerFailure&) {},
             },
             obstacle);
}

}  // namespace why
