#include "explain/workloads/pod_factory.h"

#include "explain/admission/dry_runs.h"
#include "explain/model/api/defaults.h"
#include "explain/model/names.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

const Container* container_named(const PodSpec& spec, Symbol name) {
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    const auto found = std::ranges::find(**containers, name, &Container::name);
    if (found != containers->end()) return &*found;
  }
  return nullptr;
}

// The template that a stored pod was made from, where the cluster still shows it.
const PodSpec* origin_of(const WhatIf& world, const ObjectRef& workload, const Pod& pod) {
  const Cluster& cluster = world.cluster();
  const Symbol ns = pod.meta.ns;
  const Symbol name = pod.meta.controller()->name;
  const Workload* controller_ref = nullptr;
  if (pod.is_controlled_by(Kind::replica_set)) controller_ref = cluster.find<ReplicaSet>(ns, name);
  if (pod.is_controlled_by(Kind::job)) controller_ref = cluster.find<Job>(ns, name);
  if (controller_ref != nullptr) return &controller_ref->spec.pod_template.spec;
  if (pod.is_controlled_by(Kind::stateful_set)) controller_ref = cluster.find<StatefulSet>(ns, name);
  if (pod.is_controlled_by(Kind::daemon_set)) controller_ref = cluster.find<DaemonSet>(ns, name);
  return controller_ref != nullptr && is_current_revision(world, workload, pod)
             ? &controller_ref->spec.pod_template.spec
             : nullptr;
}

// Whether someone has resized the pod or added a toleration, or may have; from 1.33 its generation shows an edit.
// Its replacement would lack that, unless a VPA or Kueue did it.
bool was_edited(const Pod& pod) {
  return pod.meta.generation > 1 && !pod.meta.annotations->contains("vpaUpdates") &&
         !pod.meta.labels->contains("kueue.x-k8s.io/managed");
}

// Admission copies what it might change. Pods that hold the very same parts are told alike at a glance, and their
// requests are added up once for all simulations.
void share_equal_parts(Pod& pod, const Metadata& meta, const PodSpec& spec) {
  const auto share = [](auto& own, const auto& other) {
    if (own == other) own = other;
  };
  share(pod.meta.labels, meta.labels);
  share(pod.meta.owners, meta.owners);
  share(pod.spec.containers, spec.containers);
  share(pod.spec.init_containers, spec.init_containers);
  share(pod.spec.overhead, spec.overhead);
  share(pod.spec.resources, spec.resources);
  share(pod.spec.affinity, spec.affinity);
  share(pod.spec.spread, spec.spread);
}

}  // namespace

PodFactory::PodFactory(const WhatIf& world, const Behaviours& behaviours, const ObjectRef& workload,
                       const ObjectRef& owner, PodTemplate pod_template)
    : behaviours_(&behaviours), workload_(workload), owner_(owner), template_(std::move(pod_template)) {
  for (const Pod* pod : pods_of(world, workload)) {
    const auto freshness = [](const Pod& each) {
      return std::tuple(!was_edited(each), each.meta.created, !each.is_bound());
    };
    if (is_simulated(*pod) || (precedent_ != nullptr && freshness(*pod) <= freshness(*precedent_))) continue;
    if (const PodSpec* origin = origin_of(world, workload, *pod)) {
      precedent_ = pod;
      precedent_template_ = origin;
    }
  }
}

void PodFactory::carry_over_placement(PodSpec& spec) const {
  const PodSpec& origin = *precedent_template_;
  PodSpec seen = precedent_->spec;
  unmerge_label_keys(seen, *precedent_->meta.labels);
  for (const auto& [key, value] : seen.node_selector) {
    const Symbol* written = origin.node_selector->find(key);
    if (written == nullptr || *written != value) spec.node_selector.edit()[key] = value;
  }
  for (const Toleration& toleration : seen.tolerations) {
    const bool is_default = toleration.seconds == 300 && toleration.effect == names::no_execute;
    if (!is_default && !was_edited(*precedent_) &&
        std::ranges::count(*origin.tolerations, toleration) + std::ranges::count(*spec.tolerations, toleration) == 0) {
      spec.tolerations.edit().push_back(toleration);
    }
  }
  if (!traits_of(workload_).one_pod_per_node && seen.affinity->node != origin.affinity->node) {
    spec.affinity.edit().node = seen.affinity->node;
  }
  if (seen.affinity->pod != origin.affinity->pod) spec.affinity.edit().pod = seen.affinity->pod;
  if (seen.affinity->anti != origin.affinity->anti) spec.affinity.edit().anti = seen.affinity->anti;
  if (seen.spread != origin.spread) spec.spread = seen.spread;
  if (seen.gates != origin.gates && !seen.gates.empty()) spec.gates = seen.gates;
  if (seen.scheduler_name != (origin.scheduler_name.empty() ? names::default_scheduler : origin.scheduler_name)) {
    spec.scheduler_name = seen.scheduler_name;
  }
  if (spec.runtime_class.empty() && origin.runtime_class.empty()) spec.runtime_class = seen.runtime_class;
  if (spec.priority_class.empty() && origin.priority_class.empty()) spec.priority_class = seen.priority_class;
  if (traits_of(workload_).keeps_pod_names) return;  // Each such pod has volumes of its own.
  for (const Volume& volume : seen.volumes) {
    if (std::ranges::count(origin.volumes, volume.name, &Volume::name) == 0) spec.volumes.push_back(volume);
  }
}

// A request that the pod has in place of the template's was forced on it, and would be again. One that the template
// does not state was a default.
void PodFactory::carry_over_resources(PodSpec& spec) const {
  Pod origin{{}, *precedent_template_};
  apply_defaults(origin);
  for (const auto list : {&PodSpec::containers, &PodSpec::init_containers}) {
    if ((precedent_->spec.*list).empty()) continue;
    std::vector<Container>& containers = (spec.*list).edit();
    std::size_t position = 0;
    for (const Container& seen : precedent_->spec.*list) {
      const Container* written = container_named(origin.spec, seen.name);
      const auto own = std::ranges::find(containers, seen.name, &Container::name);
      const auto at = static_cast<std::ptrdiff_t>(std::min(position++, containers.size()));
      if (own == containers.end() && written == nullptr) containers.insert(containers.begin() + at, seen);
      if (written == nullptr || container_named(spec, seen.name) == nullptr || own == containers.end()) continue;
      for (const auto side : {&Resources::requests, &Resources::limits}) {
        for (const auto& [name, amount] : seen.resources.*side) {
          const Quantity* stated = (written->resources.*side).find(name);
          const bool is_set_now = (own->resources.*side).contains(name) || own->resources.limits.contains(name);
          if (stated != nullptr ? stated->millis() != amount.millis() && !was_edited(*precedent_) : !is_set_now)
            (own->resources.*side)[name] = amount;
        }
      }
    }
  }
}

Admitted PodFactory::build(const WhatIf& world, const StringMap& labels) const {
  Pod pod{{.ns = owner_.ns,
           .created = world.now(),
           .labels = template_.meta.labels,
           .annotations = template_.meta.annotations},
          template_.spec,
          {.phase = "Pending"}};
  const Workload* controller = world.workload(owner_);
  pod.meta.owners = std::vector<OwnerReference>{{info(owner_.kind).name, owner_.name,
                                                 controller != nullptr ? controller->meta.uid : Symbol(),
                                                 info(owner_.kind).api_version, true}};
  for (const auto& [key, value] : labels) {
    if (!value.empty()) pod.meta.labels.edit()[key] = value;
  }
  if (precedent_ != nullptr) {
    for (const auto& [key, value] : precedent_->meta.labels) {
      if (!pod.meta.labels->contains(key) && key.view().find('/') != std::string_view::npos)
        pod.meta.labels.edit()[key] = value;
    }
  }
  const bool is_daemon = traits_of(workload_).one_pod_per_node;
  if (std::optional<Admitted> answered = admit_as_dry_run(world, *behaviours_, workload_, template_, pod)) {
    if (is_daemon) add_daemon_tolerations(answered->pod.spec);
    return std::move(*answered);
  }
  if (precedent_ != nullptr) {
    carry_over_placement(pod.spec);
    carry_over_resources(pod.spec);
  }
  if (is_daemon) add_daemon_tolerations(pod.spec);

  Admitted admitted = admit(world, *behaviours_, std::move(pod), precedent_);
  share_equal_parts(admitted.pod, template_.meta, template_.spec);
  if (precedent_ != nullptr) share_equal_parts(admitted.pod, precedent_->meta, precedent_->spec);
  const bool same_size =
      precedent_ != nullptr && total_request(admitted.pod, {}) == total_request(*precedent_, {.resize_status = false});
  if (!same_size && !world.knows(Kind::limit_range, owner_.ns)) admitted.unknowns.insert({Kind::limit_range, {}});
  return admitted;
}

Admitted PodFactory::make(const WhatIf& world, Symbol name, const StringMap& labels) {
  if (labels.empty() && !common_) common_ = build(world, {});
  Admitted admitted = labels.empty() && common_ ? *common_ : build(world, labels);
  admitted.pod.meta.name = name;
  return admitted;
}

void add_daemon_tolerations(PodSpec& spec) {
  const auto add = [&](std::string_view name, Symbol effect) {
    const Toleration toleration{fmt::format("node.kubernetes.io/{}", name), names::exists, {}, effect};
    if (std::ranges::count(*spec.tolerations, toleration) == 0) spec.tolerations.edit().push_back(toleration);
  };
  for (const char* name : {"not-ready", "unreachable"}) add(name, names::no_execute);
  for (const char* name : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"})
    add(name, names::no_schedule);
  if (spec.host_network) add("network-unavailable", names::no_schedule);
}

void pin_to_node(PodSpec& spec, Symbol node) {
  spec.affinity.edit().node.required = NodeSelector{{NodeSelectorTerm{{}, {{names::name_field, names::in, {node}}}}}};
}

Pod replacement_for(const WhatIf& world, const Pod& pod) {
  Pod copy{pod.meta, pod.spec, {.phase = "Pending"}};
  copy.meta.deleted = {};
  copy.meta.finalizers = {};
  copy.meta.created = world.now();
  const OwnerReference* owner = pod.meta.controller();
  const std::optional<Kind> kind = owner != nullptr ? kind_named(owner->kind) : std::nullopt;
  const Workload* controller = kind ? world.workload({*kind, pod.meta.ns, owner->name}) : nullptr;
  copy.spec.node_name = controller != nullptr ? controller->spec.pod_template.spec.node_name : Symbol();
  if (controller_traits_of(pod).one_pod_per_node) pin_to_node(copy.spec, daemon_node(pod));
  return copy;
}

}  // namespace why
