#include "explain/autoscalers/new_nodes.h"

#include "explain/model/taints.h"
#include "explain/workloads/controller.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// Stands in a template's labels for the name that the node will get.
const Symbol own_name = "<name>";

}  // namespace

NodeTemplate template_like(const Node& model, const StringMap& labels) {
  Node node{{}, {}, {.capacity = model.status.capacity, .allocatable = model.status.allocatable}};
  node.status.conditions = {{"Ready", "True"}};
  node.status.declared_features = model.status.declared_features;
  for (const Taint& taint : model.spec.taints) {
    if (ailment_of(taint).empty() && !marks_departure(taint))
      node.spec.taints.push_back({taint.key, taint.value, taint.effect});
  }
  StringMap own = *model.meta.labels;
  for (const auto& [key, value] : model.meta.labels) {
    if (key == names::hostname || value == model.meta.name) own[key] = own_name;
  }
  for (const auto& [key, value] : labels) own[key] = value;
  node.meta.labels = std::move(own);
  return {std::move(node), model.meta.name};
}

const Node& add_node(WhatIf& world, const Behaviours& behaviours, const NodeTemplate& shape) {
  std::size_t number = 1 + world.node_count() - world.cluster().all<Node>().size();
  while (world.node(fmt::format("new-node-{}", number)) != nullptr) ++number;
  const Symbol name = fmt::format("new-node-{}", number);
  const NodeState model = world.node(shape.like) != nullptr ? *world.node(shape.like) : NodeState{};
  Node node = shape.node;
  node.meta.name = name;
  StringMap& labels = node.meta.labels.edit();
  labels[names::hostname] = name;
  for (const auto& [key, value] : shape.node.meta.labels) {
    if (value == own_name) labels[key] = name;
  }
  world.put_node(node);
  if (const auto* csi_node = world.find<CsiNode>({}, shape.like)) {
    CsiNode copy = *csi_node;
    copy.meta.name = name;
    world.put(std::move(copy));
  }

  const auto settle = [&](Pod pod, Symbol prefix) {
    pod.meta.name = fmt::format("{}-{}", prefix, name);
    pod.meta.uid = fmt::format("{}{}", simulated_uid_prefix, pod.meta.name);
    pod.spec.node_name = name;
    pod.status = {.phase = "Running"};
    world.add_pod(std::move(pod));
  };
  std::set<std::pair<Symbol, Symbol>> copied;
  for (const Resident& resident : model.residents) {
    const Pod& pod = *resident.pod;
    if (!(pod.is_controlled_by(Kind::daemon_set) || pod.is_mirror()) || !pod.is_active()) continue;
    const Symbol owner = pod.is_mirror() ? pod.meta.name : pod.meta.controller()->name;
    if (copied.emplace(pod.meta.ns, owner).second) settle(pod, owner);
  }
  for (const DaemonSet* set : world.list<DaemonSet>()) {
    if (copied.contains({set->meta.ns, set->meta.name})) continue;
    PodSpec spec = set->spec.pod_template.spec;
    add_daemon_tolerations(spec);
    if (!daemon_belongs_on(spec, node)) continue;
    settle(PodFactory(world, behaviours, ref_to(*set), ref_to(*set), set->spec.pod_template).make(world, {}).pod,
           set->meta.name);
  }
  return *world.node(name)->node;
}

}  // namespace why
