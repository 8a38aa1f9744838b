#include "explain/model/names.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

class StatefulSetController final : public Controller {
 public:
  StatefulSetController(SimulatedCluster& stage, const ObjectRef& ref, const Update& update)
      : Controller(stage, ref, update), factory_(world(), stage.behaviours(), ref, ref, workload().spec.pod_template) {
    const Symbol stored = workload().status.update_revision;
    revision_ = update.new_template || stored.empty() ? Symbol(fmt::format("{}-new", ref.name)) : stored;
    if (workload().spec.update_strategy.rolling.max_unavailable) {
      stage.result().assumptions.insert("pods are replaced one at a time");
    }
  }

  int desired() const override { return workload().replicas(); }

  bool is_updated(const Pod& pod) const override {
    if (is_simulated(pod)) return pod.meta.labels->get(names::revision_hash) == revision_;
    return !update().new_template && is_current_revision(world(), ref(), pod);
  }

  bool act() override {
    std::map<int, const Pod*> pods;
    for (const Pod* pod : world().pods_controlled_by(ref())) pods[position_of(*pod)] = pod;
    stage().result().evaluations += static_cast<std::int64_t>(pods.size());
    const auto is_settled = [](const Pod* pod) { return pod->is_active() && pod->is_ready(); };
    const bool in_order = workload().spec.pod_management_policy != "Parallel";

    bool changed = false;
    for (int position = 0; position < desired() && !stage().is_swamped(); ++position) {
      const auto pod = pods.find(position);
      if (pod == pods.end()) {
        if (!create_at(position)) return changed;
        changed = true;
      }
      if (in_order && (pod == pods.end() || !is_settled(pod->second))) return changed;
    }
    for (auto entry = pods.rbegin(); entry != pods.rend() && !changed; ++entry) {
      const auto [position, pod] = *entry;
      const bool is_surplus = position < 0 || position >= desired();
      if (pod->is_active() && (is_surplus || (!is_updated(*pod) && !is_exempt(*pod)))) {
        retire(*pod);
        return true;
      }
      if (!is_settled(pod) && (in_order || !is_surplus)) break;
    }
    return changed;
  }

 private:
  int position_of(const Pod& pod) const {
    const std::string_view name = pod.meta.name;
    return IntOrString{0, name.substr(name.rfind('-') + 1)}.of(0, false) - workload().spec.ordinals.start;
  }

  bool is_below_partition(int position) const {
    return position < workload().spec.update_strategy.rolling.partition.value_or(0);
  }

  bool is_exempt(const Pod& pod) const override {
    return workload().spec.update_strategy.type == "OnDelete" || is_below_partition(position_of(pod));
  }

  // Below the partition a pod comes back at the old revision, whose template we have only if no update was under way.
  Admitted make_at(int position, Symbol name, const StringMap& labels) {
    const WorkloadStatus& status = workload().status;
    const auto* stored = world().cluster().find<StatefulSet>(ref().ns, ref().name);
    if (!is_below_partition(position) || stored == nullptr) return factory_.make(world(), name, labels);
    Admitted pod =
        PodFactory(world(), stage().behaviours(), ref(), ref(), stored->spec.pod_template).make(world(), name, labels);
    if (status.current_revision != status.update_revision)
      pod.doubts.insert({{}, "the old revision below a partition"});
    return pod;
  }

  bool create_at(int position) {
    const int ordinal = position + workload().spec.ordinals.start;
    const Symbol name = fmt::format("{}-{}", ref().name, ordinal);
    Admitted admitted = make_at(position, name,
                                {{names::revision_hash, revision_},
                                 {"statefulset.kubernetes.io/pod-name", name},
                                 {"apps.kubernetes.io/pod-index", std::to_string(ordinal)}});
    std::vector<VolumeClaim> claims;
    std::vector<Volume>& volumes = admitted.pod.spec.volumes;
    for (const VolumeClaimTemplate& written : workload().spec.claim_templates) {
      VolumeClaim claim{written.meta, written.spec};
      claim.meta.ns = ref().ns;
      claim.meta.name = fmt::format("{}-{}", written.meta.name, name);
      std::erase_if(volumes, [&](const Volume& volume) { return volume.name == written.meta.name; });
      volumes.push_back({written.meta.name, VolumeSource{.claim = ClaimSource{claim.meta.name}}});
      if (world().find<VolumeClaim>(ref().ns, claim.meta.name) != nullptr ||
          !world().knows(Kind::volume_claim, ref().ns))
        continue;
      if (!world().knows(Kind::storage_class)) {
        admitted.doubts.insert({Kind::storage_class, {}});
        volumes.pop_back();
        continue;
      }
      admit_claim(world(), claim);
      claims.push_back(std::move(claim));
    }
    return create(std::move(admitted), claims);
  }

  PodFactory factory_;
  Symbol revision_;
};

}  // namespace

std::unique_ptr<Controller> make_stateful_set_controller(SimulatedCluster& stage, const ObjectRef& ref,
                                                         const Update& update) {
  return std::make_unique<StatefulSetController>(stage, ref, update);
}

}  // namespace why
