#include <cmath>
#include <utility>

#include "explain/model/names.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// Also plays an Argo Rollout, as if each of its pauses were ended and each analysis passed.
class DeploymentController final : public Controller {
 public:
  DeploymentController(ControlPlane& plane, const ObjectRef& ref) : Controller(plane, ref) {
    if (!world().knows(Kind::replica_set, ref.ns)) plane.note_unknown({Kind::replica_set, {}});
    const ReplicaSet* current = current_replica_set(world(), ref);
    for (const ReplicaSet* set : replica_sets_of(world(), ref)) {
      if (set == current || set->replicas() > 0 || headcount(ref_to(*set)).active > 0) add_set(*set);
    }
    if (current != nullptr) aim_at(current->meta.name);
    if (const auto* rollout = ref.kind == Kind::rollout ? world().find<Rollout>(ref.ns, ref.name) : nullptr)
      step_ = rollout->progress.abort ? no_steps : rollout->progress.step.value_or(0);
  }

  int desired() const override { return workload().replicas(); }
  bool is_updated(const Pod& pod) const override {
    return has_newest_ && pod.meta.controller()->name == sets_.back().ref.name;
  }

  bool act() override {
    bool changed = false;
    for (Set& set : sets_) {
      if (std::exchange(set.last_seen, set.replicas) != set.replicas) plane().touch(set.ref);
      changed = keep_replicas(set.ref, set.factory, set.replicas, has_newest_ && &set == &sets_.back()) || changed;
    }
    if (changed || workload().spec.paused || is_rollout_held()) return changed;
    if (!has_newest_) return make_set();
    return workload().spec.strategy.type == "Recreate" ? recreate() : roll();
  }

 private:
  static constexpr int no_steps = 1'000'000;

  struct Set {
    ObjectRef ref;
    std::int64_t replicas;
    std::int64_t last_seen;
    PodFactory factory;
  };

  void on_update(const Update& update) override {
    if (update.rescaled) share_out();
    if (update.new_template) has_newest_ = false;
    if (update.new_template) step_ = 0;
    if (update.rollback_to.empty()) return;
    if (std::ranges::none_of(sets_, [&](const Set& set) { return set.ref.name == update.rollback_to; }))
      add_set(*world().find<ReplicaSet>(ref().ns, update.rollback_to));
    aim_at(update.rollback_to);
    step_ = no_steps;
  }

  void add_set(const ReplicaSet& set) {
    sets_.push_back({ref_to(set), set.replicas(), set.replicas(),
                     PodFactory(world(), plane().behaviours(), ref(), ref_to(set), set.spec.pod_template)});
  }

  void aim_at(Symbol name) {
    std::stable_partition(sets_.begin(), sets_.end(), [&](const Set& set) { return set.ref.name != name; });
    has_newest_ = true;
  }

  bool make_set() {
    const PodTemplate& wanted = world().workload(template_holder(world(), ref()))->spec.pod_template;
    if (!plane().may_create(Kind::replica_set, ref(), Pod{wanted.meta, wanted.spec})) return false;
    ReplicaSet set;
    set.meta = {.name = plane().fresh_name(ref().name), .ns = ref().ns, .created = world().now()};
    const KindInfo& own = info(ref().kind);
    set.meta.owners = std::vector<OwnerReference>{{own.name, ref().name, workload().meta.uid, own.api_version, true}};
    set.spec = {.replicas = 0, .selector = workload().spec.selector.value_or(LabelSelector{}), .pod_template = wanted};
    const Symbol hash = fmt::format("new{}", template_edits());
    set.spec.pod_template.meta.labels.edit()[names::template_hash] = hash;
    if (set.spec.selector) set.spec.selector->match_labels[names::template_hash] = hash;
    add_set(world().put(std::move(set)));
    return has_newest_ = true;
  }

  std::int64_t total() const {
    std::int64_t sum = 0;
    for (const Set& set : sets_) sum += set.replicas;
    return sum;
  }

  std::int64_t available(const Set& set) const { return headcount(set.ref).serving; }

  // A change of size is shared among the sets that have pods, by their size.
  void share_out() {
    const std::int64_t before = total();
    if (before == 0) return;
    const bool is_rolling = std::ranges::count_if(sets_, [](const Set& set) { return set.replicas > 0; }) > 1;
    const std::int64_t after =
        std::int64_t{desired()} + (is_rolling && desired() > 0 ? deployment_limits(workload()).surge : 0);
    Set& largest = *std::ranges::max_element(sets_, {}, &Set::replicas);
    for (Set& set : sets_)
      set.replicas =
          std::llround(static_cast<double>(set.replicas) * static_cast<double>(after) / static_cast<double>(before));
    largest.replicas = std::max<std::int64_t>(0, largest.replicas + after - total());
  }

  bool recreate() {
    bool changed = false;
    for (Set& set : std::span(sets_).first(sets_.size() - 1)) changed = std::exchange(set.replicas, 0) > 0 || changed;
    if (changed || !std::ranges::all_of(pods_of(world(), ref()), [&](const Pod* pod) { return is_updated(*pod); }))
      return changed;
    return std::exchange(sets_.back().replicas, desired()) != desired();
  }

  // The size of the newest set at the first canary step that it has yet to meet.
  std::int64_t ceiling() {
    const std::optional<Canary>& canary = workload().spec.strategy.canary;
    for (; canary && sets_.size() > 1 && step_ >= 0 && step_ < std::ssize(canary->steps); ++step_) {
      const std::int64_t weight = canary->steps[static_cast<std::size_t>(step_)].weight.value_or(0);
      const std::int64_t size =
          weight <= 0 ? 0 : std::max<std::int64_t>(1, (weight * desired() + (canary->traffic_routing ? 99 : 50)) / 100);
      if (available(sets_.back()) < std::min<std::int64_t>(size, desired()))
        return std::min<std::int64_t>(size, desired());
    }
    return desired();
  }

  bool roll() {
    const RollingLimits limits = deployment_limits(workload());
    const std::int64_t wanted = desired();
    const std::int64_t most = ceiling();
    Set& newest = sets_.back();
    const std::int64_t growth = std::min(wanted + limits.surge - total(), most - newest.replicas);
    if (growth > 0 || newest.replicas > wanted) {
      newest.replicas = std::min(wanted, newest.replicas + std::max<std::int64_t>(growth, 0));
      return true;
    }
    if (sets_.size() == 1) return false;
    const std::int64_t before = total();
    const std::int64_t must_stay = wanted - limits.unavailable;
    std::int64_t all_available = available(newest);
    if (keeps_stable_whole() && all_available < wanted) return false;
    std::int64_t may_remove = before - must_stay - (newest.replicas - all_available);
    if (may_remove <= 0) return false;
    const std::span<Set> old = std::span(sets_).first(sets_.size() - 1);
    for (Set& set : old) {
      const std::int64_t ready = available(set);
      const std::int64_t unhealthy = std::clamp<std::int64_t>(set.replicas - ready, 0, may_remove);
      set.replicas -= unhealthy;
      may_remove -= unhealthy;
      all_available += ready;
    }
    std::int64_t spare = std::min(all_available - must_stay, total() - newest.replicas - (wanted - most));
    for (Set& set : old) {
      const std::int64_t removed = std::clamp<std::int64_t>(spare, 0, std::max<std::int64_t>(set.replicas, 0));
      set.replicas -= removed;
      spare -= removed;
    }
    return total() != before;
  }

  bool keeps_stable_whole() const {
    const Strategy& strategy = workload().spec.strategy;
    return step_ != no_steps && (strategy.blue_green || (strategy.canary && strategy.canary->traffic_routing &&
                                                         !strategy.canary->dynamic_stable_scale));
  }

  std::vector<Set> sets_;  // Oldest first, and the one with the wanted template, if it exists, last.
  bool has_newest_ = false;
  int step_ = 0;
};

}  // namespace

RollingLimits deployment_limits(const Workload& deployment) {
  const Strategy& strategy = deployment.spec.strategy;
  const RollingUpdate rolling =
      strategy.canary ? RollingUpdate{strategy.canary->max_surge, strategy.canary->max_unavailable} : strategy.rolling;
  const IntOrString quarter{0, "25%"};
  const int replicas = deployment.replicas();
  if (strategy.type == "Recreate") return {0, replicas};
  if (strategy.blue_green || (strategy.canary && strategy.canary->traffic_routing)) return {replicas, 0};
  RollingLimits limits{rolling.max_surge.value_or(quarter).of(replicas, true),
                       rolling.max_unavailable.value_or(quarter).of(replicas, false)};
  if (limits.surge == 0 && limits.unavailable == 0) limits.unavailable = 1;
  return {std::min(limits.surge, replicas), std::min(limits.unavailable, replicas)};
}

std::unique_ptr<Controller> make_deployment_controller(ControlPlane& plane, const ObjectRef& ref) {
  return std::make_unique<DeploymentController>(plane, ref);
}

}  // namespace why
