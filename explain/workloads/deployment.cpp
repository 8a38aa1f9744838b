#include "explain/model/names.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

class DeploymentController final : public Controller {
 public:
  DeploymentController(SimulatedCluster& stage, const ObjectRef& ref, const Update& update)
      : Controller(stage, ref, update) {
    if (!world().knows(Kind::replica_set, ref.ns)) stage.result().doubts.insert({Kind::replica_set, {}});
    const ReplicaSet* newest = update.new_template ? nullptr : current_replica_set(world(), ref);
    if (!update.rollback_to.empty()) newest = world().find<ReplicaSet>(ref.ns, update.rollback_to);
    for (const ReplicaSet* set : replica_sets_of(world(), ref)) {
      if (set != newest && (set->replicas() > 0 || !active_pods(ref_to(*set)).empty())) add_set(*set);
    }
    add_set(newest != nullptr ? *newest : make_set());
    if (update.rescaled) share_out();
  }

  int desired() const override { return workload().replicas(); }
  bool is_updated(const Pod& pod) const override { return pod.meta.controller()->name == sets_.back().ref.name; }

  bool act() override {
    bool changed = false;
    for (Set& set : sets_)
      changed = keep_replicas(set.ref, set.factory, set.replicas, &set == &sets_.back()) || changed;
    if (changed || workload().spec.paused) return changed;
    return workload().spec.strategy.type == "Recreate" ? recreate() : roll();
  }

 private:
  struct Set {
    ObjectRef ref;
    int replicas;
    PodFactory factory;
  };

  void add_set(const ReplicaSet& set) {
    sets_.push_back({ref_to(set), set.replicas(),
                     PodFactory(world(), stage().behaviours(), ref(), ref_to(set), set.spec.pod_template)});
  }

  const ReplicaSet& make_set() const {
    const Symbol hash = "new";
    ReplicaSet set;
    set.meta = {.name = stage().fresh_name(ref().name), .ns = ref().ns, .created = world().now()};
    set.meta.owners = std::vector<OwnerReference>{{"Deployment", ref().name, workload().meta.uid, "apps/v1", true}};
    set.spec = {.replicas = 0,
                .selector = workload().spec.selector.value_or(LabelSelector{}),
                .pod_template = workload().spec.pod_template};
    set.spec.pod_template.meta.labels.edit()[names::template_hash] = hash;
    if (set.spec.selector) set.spec.selector->match_labels[names::template_hash] = hash;
    return world().put(std::move(set));
  }

  int total() const {
    int sum = 0;
    for (const Set& set : sets_) sum += set.replicas;
    return sum;
  }

  int available(const Set& set) const {
    return static_cast<int>(
        std::ranges::count_if(active_pods(set.ref), [](const Pod* pod) { return pod->is_ready(); }));
  }

  // A change of size is shared among the sets that have pods, by their size.
  void share_out() {
    const std::int64_t before = total();
    if (before == 0) return;
    const bool is_rolling = std::ranges::count_if(sets_, [](const Set& set) { return set.replicas > 0; }) > 1;
    const int after = desired() + (is_rolling && desired() > 0 ? deployment_limits(workload()).surge : 0);
    Set& largest = *std::ranges::max_element(sets_, {}, &Set::replicas);
    for (Set& set : sets_)
      set.replicas = static_cast<int>((std::int64_t{2} * set.replicas * after + before) / (2 * before));
    largest.replicas = std::max(0, largest.replicas + after - total());
  }

  bool recreate() {
    bool changed = false;
    bool old_pods_remain = false;
    for (Set& set : std::span(sets_).first(sets_.size() - 1)) {
      changed = std::exchange(set.replicas, 0) > 0 || changed;
    }
    for (const Pod* pod : pods_of(world(), ref())) old_pods_remain = old_pods_remain || !is_updated(*pod);
    if (changed || old_pods_remain) return changed;
    return std::exchange(sets_.back().replicas, desired()) != desired();
  }

  bool roll() {
    const RollingLimits limits = deployment_limits(workload());
    Set& newest = sets_.back();
    const int growth = std::min(desired() + limits.surge - total(), desired() - newest.replicas);
    if (growth > 0 || newest.replicas > desired()) {
      newest.replicas = std::min(desired(), newest.replicas + std::max(growth, 0));
      return true;
    }
    const int before = total();
    const int must_stay = desired() - limits.unavailable;
    int all_available = available(newest);
    int budget = before - must_stay - (newest.replicas - all_available);
    if (budget <= 0) return false;
    const std::span<Set> old = std::span(sets_).first(sets_.size() - 1);
    for (Set& set : old) {
      const int ready = available(set);
      const int unhealthy = std::clamp(set.replicas - ready, 0, budget);
      set.replicas -= unhealthy;
      budget -= unhealthy;
      all_available += ready;
    }
    int spare = all_available - must_stay;
    for (Set& set : old) {
      const int removed = std::clamp(spare, 0, std::max(set.replicas, 0));
      set.replicas -= removed;
      spare -= removed;
    }
    return total() != before;
  }

  std::vector<Set> sets_;  // Oldest first, and the one with the wanted template last.
};

}  // namespace

RollingLimits deployment_limits(const Workload& deployment) {
  const RollingUpdate& rolling = deployment.spec.strategy.rolling;
  const IntOrString quarter{0, "25%"};
  const int replicas = deployment.replicas();
  if (deployment.spec.strategy.type == "Recreate") return {0, replicas};
  RollingLimits limits{rolling.max_surge.value_or(quarter).of(replicas, true),
                       rolling.max_unavailable.value_or(quarter).of(replicas, false)};
  if (limits.surge == 0 && limits.unavailable == 0) limits.unavailable = 1;
  return {std::min(limits.surge, replicas), std::min(limits.unavailable, replicas)};
}

std::unique_ptr<Controller> make_deployment_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                       const Update& update) {
  return std::make_unique<DeploymentController>(stage, ref, update);
}

}  // namespace why
