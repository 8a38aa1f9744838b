#include "explain/workloads/controller.h"

#include <utility>

#include "explain/model/names.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// A ReplicaSet on its own.
class ReplicaSetController final : public Controller {
 public:
  using Controller::Controller;
  bool act() override { return keep_replicas(ref(), factory(), desired()); }
  int desired() const override { return workload().replicas(); }
};

std::set<Symbol> images_of(const PodSpec& spec) {
  std::set<Symbol> images;
  for (const Container* container : all_containers(spec)) images.insert(container->image);
  return images;
}

}  // namespace

Progress& Progress::operator+=(const Progress& other) {
  for (int Progress::*count : {&Progress::desired, &Progress::bound, &Progress::ready, &Progress::updated,
                               &Progress::outdated, &Progress::waiting})
    this->*count = static_cast<int>(
        std::min<std::int64_t>(std::int64_t{this->*count} + other.*count, std::numeric_limits<int>::max()));
  return *this;
}

std::unique_ptr<Controller> make_controller(ControlPlane& plane, const ObjectRef& ref) {
  switch (ref.kind) {
    case Kind::deployment:
    case Kind::rollout: return make_deployment_controller(plane, ref);
    case Kind::stateful_set: return make_stateful_set_controller(plane, ref);
    case Kind::daemon_set: return make_daemon_set_controller(plane, ref);
    case Kind::job:
    case Kind::cron_job: return make_job_controller(plane, ref);
    case Kind::replica_set: return std::make_unique<ReplicaSetController>(plane, ref);
    default: return make_foreign_controller(plane, ref);
  }
}

void Controller::begin() {
  const std::vector<const Pod*> pods = pods_of(world(), ref_);
  const auto works = [&](const Pod* pod) { return pod->is_ready() && !crash_loop(world(), *pod); };
  for (const Pod* pod : pods) {
    if (broken_release_ || works(pod) || !pod->is_active() || !pod->is_bound() || !ref_.custom.empty()) continue;
    const std::optional<StartupFault> fault = startup_fault(world(), *pod);
    if (!fault || !fault->follows_the_release() || !is_updated(*pod)) continue;
    const std::set<Symbol> wanted = images_of(world().workload(template_holder(world(), ref_))->spec.pod_template.spec);
    const bool has_ready_twin = std::ranges::any_of(pods, [&](const Pod* other) {
      return works(other) && other->meta.owners == pod->meta.owners &&
             other->meta.labels->get(names::revision_hash) == pod->meta.labels->get(names::revision_hash);
    });
    if (!has_ready_twin && std::ranges::includes(images_of(pod->spec), wanted)) broken_release_ = fault;
  }
  for (const Pod* pod : pods) {
    if (!pod->is_ready()) plane_.adopt(*pod, broken_release_ && is_updated(*pod));
  }
}

void Controller::notice(const Update& update) {
  // An edit of placement alone leaves a broken release broken; a rollback or another image may mend it.
  if (update.may_fix_release || !update.rollback_to.empty()) broken_release_.reset();
  if (update.new_template) {
    ++template_edits_;
    factory_.reset();
  }
  is_rollout_held_ = false;
  on_update(update);
}

PodFactory& Controller::factory() {
  if (!factory_) factory_.emplace(world(), plane_.behaviours(), ref_, ref_, workload().spec.pod_template);
  return *factory_;
}

Progress Controller::progress() const {
  Progress progress{desired()};
  for (const Pod* pod : pods_of(world(), ref_)) {
    if (!pod->is_active()) continue;
    const bool is_current = is_updated(*pod) || is_exempt(*pod);
    const bool is_placed = pod->is_bound() && !is_on_dead_node(world(), *pod);
    const bool is_ready = is_placed && pod->is_ready();
    progress.waiting += pod->is_bound() ? 0 : 1;
    progress.bound += is_placed ? 1 : 0;
    progress.ready += is_ready ? 1 : 0;
    progress.updated += is_ready && is_current ? 1 : 0;
    progress.outdated += is_current ? 0 : 1;
  }
  return progress;
}

std::vector<const Pod*> Controller::active_pods(const ObjectRef& owner) const {
  std::vector<const Pod*> pods = world().pods_controlled_by(owner);
  plane_.spend(1 + std::ssize(pods) / 4);
  std::erase_if(pods, [](const Pod* pod) { return pod->meta.terminating(); });
  return pods;
}

Controller::Headcount Controller::headcount(const ObjectRef& owner) const {
  const WhatIf& now = world();
  Headcount count;
  now.for_each_entry(owner, [&](const PodEntry& pod) {
    if (pod.is_terminating) return;
    const NodeDigest* node = now.node_of(pod);
    ++count.active;
    count.waiting += pod.is_bound() ? 0 : 1;
    count.serving += pod.is_ready && (node == nullptr || !node->is_down) ? 1 : 0;
  });
  plane_.spend(1 + count.active / 16);
  return count;
}

bool Controller::create(Admitted pod, const std::vector<Pvc>& pvcs) {
  return plane_.create(std::move(pod), pvcs, broken_release_.has_value());
}

bool Controller::keep_replicas(const ObjectRef& owner, PodFactory& factory, std::int64_t replicas, bool is_newest) {
  const Headcount count = headcount(owner);
  const std::int64_t to_create =
      std::min(replicas - count.active,
               std::max<std::int64_t>(most_waiting, (count.active - count.waiting) / 2) - count.waiting);
  for (std::int64_t made = 0; made < to_create; ++made) {
    if (!plane_.create(factory.make(world(), plane_.fresh_name(ref_.name)), {}, is_newest && broken_release_))
      return made > 0;
  }
  std::int64_t surplus = count.active - std::max<std::int64_t>(replicas, 0);
  if (surplus <= 0) return to_create > 0;

  // The ReplicaSet controller's order of deletion. Beyond these tests it goes by ages in coarse buckets and then by
  // uid, which we take as a tie.
  static const Symbol cost_annotation = "controller.kubernetes.io/pod-deletion-cost";
  std::unordered_map<Symbol, int> crowding;
  for (const Pod* pod : pods_of(world(), ref_)) crowding[pod->spec.node_name] += pod->is_active() ? 1 : 0;
  std::map<std::tuple<bool, bool, bool, int, int>, std::vector<const Pod*>> by_value;
  for (const Pod* pod : active_pods(owner)) {
    const int cost = IntOrString{0, pod->meta.annotations->get(cost_annotation)}.of(0, false);
    by_value[{pod->is_bound(), !pod->is_pending(), is_serving(world(), *pod), cost, -crowding[pod->spec.node_name]}]
        .push_back(pod);
  }
  for (auto& [value, equals] : by_value) {
    const bool is_a_choice = std::get<0>(value) && surplus < std::ssize(equals);
    for (; surplus > 0 && !equals.empty(); --surplus) {
      std::swap(equals[is_a_choice ? plane_.choose(equals.size()) : 0], equals.back());
      plane_.retire(*equals.back());
      equals.pop_back();
    }
  }
  return true;
}

}  // namespace why
