#include "plugin/cli/watch_goal.h"

#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// A question about a change that nobody has made has no end to wait for.
bool is_what_if(const Question& question) {
  return question.manifest || question.replicas || question.lose || question.surge;
}

// The pods that `kubectl drain` has yet to remove from the cordoned nodes in question.
std::vector<const Pod*> pods_to_evict(const Cluster& cluster, const Question& question) {
  std::set<Symbol> nodes;
  for (const Node* node : cluster.all<Node>()) {
    const bool is_named = std::ranges::count(question.targets, Target{Kind::node, node->meta.name}) != 0;
    if (node->spec.unschedulable && (is_named || selects(question.node_selector, *node->meta.labels)))
      nodes.insert(node->meta.name);
  }
  std::vector<const Pod*> pods;
  std::ranges::copy_if(cluster.all<Pod>(), std::back_inserter(pods), [&](const Pod* pod) {
    return nodes.contains(pod->spec.node_name) && (!pod->is_finished() || pod->meta.terminating()) &&
           !pod->is_mirror() && !pod->is_controlled_by(Kind::daemon_set);
  });
  return pods;
}

struct ReadyCount {
  int ready = 0;
  int wanted = 0;
};

ReadyCount count_ready(const WhatIf& world, const ObjectRef& owner) {
  ReadyCount count;
  for (const Pod* pod : owner.kind == Kind::other ? world.pods_controlled_by(owner) : pods_of(world, owner)) {
    if (!pod->is_active()) continue;
    ++count.wanted;
    if (pod->is_ready()) ++count.ready;
  }
  // A replacement may not have been created yet.
  if (const Workload* workload = world.workload(owner); workload != nullptr && workload->spec.replicas)
    count.wanted = workload->replicas();
  return count;
}

bool has_arrived(const WhatIf& world, const ObjectRef& target) {
  if (const Pod* pod = target.kind == Kind::pod ? world.cluster().find<Pod>(target.ns, target.name) : nullptr)
    return !pod->meta.terminating() && (pod->is_ready() || pod->status.phase == "Succeeded");
  if (const Pvc* pvc = target.kind == Kind::pvc ? world.find<Pvc>(target.ns, target.name) : nullptr)
    return pvc->is_bound();
  const Workload* workload = world.workload(target);
  if (workload == nullptr && target.kind != Kind::other) return true;
  // Jobs and CronJobs report no generation, and an Argo Rollout's status is not a Workload's.
  const bool reports_generation = info(target.kind).api_version == "apps/v1";
  if (reports_generation && workload->status.observed_generation < workload->meta.generation) return false;
  const ReadyCount count = count_ready(world, target);
  return count.ready >= count.wanted;
}

}  // namespace

void WatchGoal::observe(const Cluster& cluster, const Question& question, bool is_clear) {
  if (is_what_if(question)) return;
  const WhatIf world(cluster, {});
  for (const Pod* pod : pods_to_evict(cluster, question)) {
    const std::optional<ObjectRef> owner = top_controller_of(world, *pod);
    if (owner && !ready_before_drain_.contains(*owner)) ready_before_drain_[*owner] = count_ready(world, *owner).ready;
  }
  if (is_clear || !question.targets.empty() || question.node_selector || question.each_node) return;
  std::erase_if(troubled_, [&](const ObjectRef& owner) { return has_arrived(world, owner); });
  for (const Pod* pod : cluster.all<Pod>()) {
    const bool is_in_scope = (question.all_namespaces || pod->meta.ns == question.ns) &&
                             (!question.selector || question.selector->matches(*pod->meta.labels));
    if (is_in_scope && pod->is_active() && !pod->is_ready()) troubled_.insert(owner_or_self(world, *pod));
  }
}

std::optional<ObjectRef> WatchGoal::awaited(const Cluster& cluster, const Question& question) const {
  if (is_what_if(question)) return std::nullopt;
  if (const std::vector<const Pod*> pods = pods_to_evict(cluster, question); !pods.empty())
    return ref_to(*pods.front());
  const WhatIf world(cluster, {});
  for (const Target& target : question.targets) {
    if (!has_arrived(world, target.ref_in(question.ns))) return target.ref_in(question.ns);
  }
  for (const ObjectRef& owner : troubled_) {
    if (!has_arrived(world, owner)) return owner;
  }
  for (const auto& [owner, ready_before] : ready_before_drain_) {
    const ReadyCount count = count_ready(world, owner);
    // An operator's size is not known, so its pods must all come back.
    if (count.ready < (owner.kind == Kind::other ? ready_before : std::min(ready_before, count.wanted))) return owner;
  }
  return std::nullopt;
}

std::vector<Symbol> WatchGoal::symbols() const {
  std::vector<Symbol> all;
  const auto add = [&](const ObjectRef& ref) { all.insert(all.end(), {ref.ns, ref.name, ref.custom}); };
  for (const auto& [owner, ready] : ready_before_drain_) add(owner);
  for (const ObjectRef& owner : troubled_) add(owner);
  return all;
}

}  // namespace why
