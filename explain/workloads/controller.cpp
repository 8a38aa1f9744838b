#include "explain/workloads/controller.h"

#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

class ReplicaController final : public Controller {
 public:
  ReplicaController(SimulatedCluster& stage, const ObjectRef& ref, const Update& update)
      : Controller(stage, ref, update), factory_(world(), stage.behaviours(), ref, ref, workload().spec.pod_template) {}

  bool act() override { return keep_replicas(ref(), factory_, desired()); }
  bool is_updated(const Pod&) const override { return true; }

  int desired() const override {
    const WorkloadSpec& spec = workload().spec;
    if (ref().kind != Kind::job) return workload().replicas();
    const bool is_over = std::ranges::any_of(workload().status.conditions, [](const Condition& condition) {
      return condition.status == "True" && (condition.type == "Complete" || condition.type == "Failed");
    });
    if (is_over || spec.suspend) return 0;
    const int succeeded = workload().status.succeeded;
    if (spec.completions)
      return std::clamp(*spec.completions - succeeded, 0, std::max(spec.parallelism.value_or(1), 0));
    return succeeded > 0 ? static_cast<int>(active_pods(ref()).size()) : spec.parallelism.value_or(1);
  }

 private:
  PodFactory factory_;
};

}  // namespace

std::unique_ptr<Controller> make_replica_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                    const Update& update) {
  return std::make_unique<ReplicaController>(stage, ref, update);
}

Controller::Controller(SimulatedCluster& stage, const ObjectRef& ref, const Update& update)
    : stage_(stage), ref_(ref), workload_(stage.world().workload(ref)), update_(update) {}

void Controller::begin() {
  const std::vector<const Pod*> pods = pods_of(world(), ref_);
  const auto images = [](const PodSpec& spec) {
    std::set<Symbol> all;
    for (const Container* container : all_containers(spec)) all.insert(container->image);
    return all;
  };
  const std::set<Symbol> wanted = images(workload().spec.pod_template.spec);
  for (const Pod* pod : pods) {
    // An edit of placement alone leaves a broken release broken; a rollback or another image may mend it.
    if (!update_.rollback_to.empty() || broken_release_ || pod->is_ready() || !pod->is_active()) continue;
    const std::optional<StartupFault> fault = startup_fault(world(), *pod);
    const std::set<Symbol> own = images(pod->spec);
    if (!fault || !fault->follows_the_release() || !std::includes(own.begin(), own.end(), wanted.begin(), wanted.end()))
      continue;
    if (!(update_.new_template && !update_.may_mend_release) && !is_updated(*pod)) continue;
    const bool has_ready_twin = std::ranges::any_of(pods, [&](const Pod* other) {
      return other->is_ready() && other->meta.owners == pod->meta.owners &&
             other->meta.labels->get("controller-revision-hash") == pod->meta.labels->get("controller-revision-hash");
    });
    if (!has_ready_twin) broken_release_ = fault;
  }
  for (const Pod* pod : pods) stage_.adopt(*pod, broken_release_ && is_updated(*pod));
}

Progress Controller::progress() const {
  Progress progress{desired()};
  for (const Pod* pod : pods_of(world(), ref_)) {
    if (!pod->is_active()) continue;
    const bool is_current = is_updated(*pod) || is_exempt(*pod);
    progress.bound += pod->is_bound() ? 1 : 0;
    progress.ready += pod->is_ready() ? 1 : 0;
    progress.updated += is_current && pod->is_ready() ? 1 : 0;
    progress.outdated += is_current ? 0 : 1;
  }
  return progress;
}

std::vector<const Pod*> Controller::active_pods(const ObjectRef& owner) const {
  std::vector<const Pod*> pods = world().pods_controlled_by(owner);
  stage_.result().evaluations += static_cast<std::int64_t>(pods.size() / 4);
  std::erase_if(pods, [](const Pod* pod) { return pod->meta.terminating(); });
  return pods;
}

bool Controller::create(Admitted pod, const std::vector<VolumeClaim>& claims) {
  return stage_.create(std::move(pod), claims, broken_release_.has_value());
}

void Controller::retire(const Pod& pod) {
  stage_.result().restarted += pod.is_bound() && !is_simulated(pod) ? 1 : 0;
  stage_.terminate(pod);
}

// The ReplicaSet controller's order of deletion. Beyond these tests it goes by ages in coarse buckets and then by
// uid, which we take as a tie.
const Pod& Controller::least_valuable(const std::vector<const Pod*>& pods,
                                      const std::unordered_map<Symbol, int>& crowding) const {
  static const Symbol cost_annotation = "controller.kubernetes.io/pod-deletion-cost";
  const auto value = [&](const Pod& pod) {
    const int cost = IntOrString{0, pod.meta.annotations->get(cost_annotation)}.of(0, false);
    return std::tuple(pod.is_bound(), !pod.is_pending(), pod.is_ready(), cost, -crowding.at(pod.spec.node_name));
  };
  std::vector<const Pod*> least;
  auto lowest = value(*pods[0]);
  for (const Pod* pod : pods) {
    const auto own = value(*pod);
    if (own < lowest) least.clear();
    lowest = std::min(lowest, own);
    if (own == lowest) least.push_back(pod);
  }
  if (least.size() > 1 && least[0]->is_bound()) stage_.note_choice();
  // Across the seeds, each of the first few equals goes first once.
  const std::size_t seed = stage_.order().tie_seed;
  return *least[seed == 1 ? least.size() - 1 : (seed + 1) / 2 * (seed % 2 == 0 ? 1 : pods.size()) % least.size()];
}

bool Controller::keep_replicas(const ObjectRef& owner, PodFactory& factory, int replicas, bool is_newest) {
  std::vector<const Pod*> pods = active_pods(owner);
  bool changed = false;
  for (auto count = static_cast<int>(pods.size()); count < replicas; ++count) {
    Admitted pod = factory.make(world(), stage_.fresh_name(ref_.name));
    if (stage_.is_swamped() || !(is_newest ? create(std::move(pod)) : stage_.create(std::move(pod)))) break;
    changed = true;
  }
  if (std::cmp_less_equal(pods.size(), std::max(replicas, 0))) return changed;

  std::unordered_map<Symbol, int> crowding;
  for (const Pod* pod : pods_of(world(), ref_)) crowding[pod->spec.node_name] += pod->is_active() ? 1 : 0;
  while (std::cmp_greater(pods.size(), std::max(replicas, 0))) {
    const Pod& victim = least_valuable(pods, crowding);
    std::erase(pods, &victim);
    retire(victim);
  }
  return true;
}

}  // namespace why
