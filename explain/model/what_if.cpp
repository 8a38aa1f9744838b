#include "explain/model/what_if.h"

#include <limits>

#include "explain/model/names.h"

namespace why {
namespace {

template <class T>
T& unshared(std::shared_ptr<T>& pointer) {
  if (pointer.use_count() > 1) pointer = std::make_shared<T>(*pointer);
  return *pointer;
}

}  // namespace

WhatIf::WhatIf(const Cluster& cluster, const RequestRules& rules)
    : common_(std::make_shared<Common>(Common{&cluster, PodIndex(cluster, rules)})),
      positions_(std::make_shared<std::unordered_map<Symbol, std::size_t>>()),
      unbound_(std::make_shared<std::vector<const Pod*>>()),
      lowest_priority_(std::numeric_limits<std::int32_t>::max()) {
  for (const Node* each : cluster.all<Node>()) {
    positions_->emplace(each->meta.name, nodes_.size());
    nodes_.emplace_back(std::make_shared<NodeState>())->set_node(*each);
  }
  for (const Pod* each : cluster.all<Pod>()) {
    if (each->is_finished()) continue;
    common_->index.add(*each);
    if (each->meta.terminating()) common_->terminating.push_back(each);
    if (!each->is_bound()) {
      unbound_->push_back(each);
    } else if (NodeState* state = writable(each->spec.node_name)) {
      state->add(resident(*each));
      lowest_priority_ = std::min(lowest_priority_, each->priority());
    }
  }
}

WhatIf::WhatIf(const WhatIf& other) = default;
WhatIf::WhatIf(WhatIf&& other) noexcept = default;
WhatIf& WhatIf::operator=(const WhatIf& other) = default;
WhatIf& WhatIf::operator=(WhatIf&& other) noexcept = default;
WhatIf::~WhatIf() = default;

const void* WhatIf::find_edit(const ObjectRef& ref) const {
  const auto edit = edits_.find(ref);
  return edit != edits_.end() ? edit->second : nullptr;
}

std::vector<const void*> WhatIf::list_edits(Kind kind, Symbol ns) const {
  std::vector<const void*> objects;
  for (auto edit = edits_.lower_bound({kind, ns, {}}); edit != edits_.end() && edit->first.kind == kind; ++edit) {
    if (!ns.empty() && edit->first.ns != ns) break;
    objects.push_back(edit->second);
  }
  return objects;
}

const NodeState* WhatIf::node(Symbol name) const {
  const auto position = positions_->find(name);
  return position != positions_->end() ? nodes_[position->second].get() : nullptr;
}

NodeState* WhatIf::writable(Symbol name) {
  const auto position = positions_->find(name);
  return position != positions_->end() ? &unshared(nodes_[position->second]) : nullptr;
}

void WhatIf::put_node(Node node) {
  const Node& kept = keep(std::move(node));
  if (!positions_->contains(kept.meta.name)) {
    unshared(positions_).emplace(kept.meta.name, nodes_.size());
    nodes_.push_back(std::make_shared<NodeState>());
  }
  writable(kept.meta.name)->set_node(kept);
}

void WhatIf::remove_node(Symbol name) {
  const NodeState* state = node(name);
  if (state == nullptr) return;
  for (const Resident& each : std::vector(state->residents)) remove_pod(*each.pod);
  nodes_.erase(nodes_.begin() + static_cast<std::ptrdiff_t>(positions_->at(name)));
  unshared(positions_).erase(name);
  for (std::size_t i = 0; i < nodes_.size(); ++i) (*positions_)[nodes_[i]->name()] = i;
}

const ImageSpread& WhatIf::image_spread(Symbol image) const {
  const auto [entry, is_new] = common_->images.try_emplace(image);
  ImageSpread& spread = entry->second;
  if (!is_new) return spread;
  for (const Node* each : cluster().all<Node>()) {
    for (const Shared<NodeImage>& held : each->status.images) {
      if (std::ranges::find(held->names, image) == held->names.end()) continue;
      if (spread.nodes.empty()) spread.size = held->size;
      spread.nodes.insert(each->meta.name);
    }
  }
  return spread;
}

const Pod& WhatIf::add_pod(Pod pod) {
  const Pod& kept = keep(std::move(pod));
  added_.push_back(&kept);
  if (!kept.is_bound()) {
    unshared(unbound_).push_back(&kept);
    return kept;
  }
  if (NodeState* state = writable(kept.spec.node_name)) state->add(resident(kept));
  lowest_priority_ = std::min(lowest_priority_, kept.priority());
  if (has_pod_affinity(kept)) {
    const auto group = std::ranges::find_if(added_groups_, [&](const AffinityGroup& each) {
      return each.ns == kept.meta.ns && each.affinity == &*kept.spec.affinity;
    });
    if (group != added_groups_.end()) {
      group->pods.push_back(&kept);
    } else {
      added_groups_.push_back({kept.meta.ns, &*kept.spec.affinity, {&kept}});
    }
  }
  return kept;
}

void WhatIf::remove_pod(const Pod& pod) {
  if (!removed_.insert(&pod).second) return;
  std::erase(added_, &pod);
  if (!pod.is_bound()) {
    std::erase(unshared(unbound_), &pod);
  } else if (NodeState* state = writable(pod.spec.node_name)) {
    state->remove(pod);
  }
}

const Pod& WhatIf::replace_pod(const Pod& old, Pod replacement) {
  remove_pod(old);
  return add_pod(std::move(replacement));
}

const Pod* WhatIf::pod(Symbol ns, Symbol name) const {
  for (const Pod* each : added_) {
    if (each->meta.ns == ns && each->meta.name == name) return each;
  }
  const Pod* stored = cluster().find<Pod>(ns, name);
  return stored != nullptr && !stored->is_finished() && contains(*stored) ? stored : nullptr;
}

std::vector<const Pod*> WhatIf::terminating_pods() const {
  std::vector<const Pod*> pods = common_->terminating;
  std::erase_if(pods, [&](const Pod* each) { return !contains(*each); });
  return pods;
}

std::vector<const Pod*> WhatIf::pods_in(Symbol ns) const {
  std::vector<const Pod*> pods;
  for_each_matching({}, ns, [&](const Pod& each) { pods.push_back(&each); });
  return pods;
}

std::vector<const Pod*> WhatIf::pods_controlled_by(const ObjectRef& owner) const {
  std::vector<const Pod*> pods;
  for (const Pod* each : common_->index.with_controller_named(owner.name)) {
    if (each->meta.ns == owner.ns && each->is_controlled_by(owner.kind) && contains(*each)) pods.push_back(each);
  }
  for (const Pod* each : added_) {
    const OwnerReference* controller = each->meta.ns == owner.ns ? each->meta.controller() : nullptr;
    if (controller != nullptr && controller->name == owner.name && each->is_controlled_by(owner.kind)) {
      pods.push_back(each);
    }
  }
  return pods;
}

void WhatIf::for_each_matching(const LabelSelector& selector, Symbol ns,
                               const std::function<void(const Pod&)>& visit) const {
  // Start from the shortest list that is sure to hold every match.
  using Pods = std::span<const Pod* const>;
  std::vector<Pods> lists{ns.empty() ? Pods(cluster().all<Pod>()) : cluster().in_namespace<Pod>(ns)};
  std::size_t length = lists[0].size();
  const auto consider = [&](Symbol key, const std::set<Symbol>& values) {
    if (length <= 64) return;
    std::vector<Pods> labelled;
    std::size_t total = 0;
    for (const Symbol value : values) total += labelled.emplace_back(common_->index.with_label(key, value)).size();
    if (total >= length) return;
    lists = std::move(labelled);
    length = total;
  };
  for (const auto& [key, value] : selector.match_labels) consider(key, {value});
  for (const Requirement& test : selector.match_expressions) {
    if (test.op == names::in) consider(test.key, {test.values.begin(), test.values.end()});
  }

  lists.emplace_back(added_);
  const void* last_labels = &lists;  // Neighbours often share their labels, and so the answer.
  bool last_matched = false;
  for (const Pods pods : lists) {
    for (const Pod* each : pods) {
      if (!ns.empty() && each->meta.ns != ns) continue;
      if (each->meta.labels.identity() != last_labels) last_matched = selector.matches(*each->meta.labels);
      last_labels = each->meta.labels.identity();
      if (last_matched && !each->is_finished() && contains(*each)) visit(*each);
    }
  }
}

void WhatIf::for_each_affinity_group(const std::function<void(const AffinityGroup&)>& visit) const {
  for (const AffinityGroup& group : common_->index.affinity_groups()) visit(group);
  for (const AffinityGroup& group : added_groups_) visit(group);
}

const Workload* WhatIf::workload(const ObjectRef& ref) const {
  switch (ref.kind) {
    case Kind::deployment: return find<Deployment>(ref.ns, ref.name);
    case Kind::replica_set: return find<ReplicaSet>(ref.ns, ref.name);
    case Kind::stateful_set: return find<StatefulSet>(ref.ns, ref.name);
    case Kind::daemon_set: return find<DaemonSet>(ref.ns, ref.name);
    case Kind::job: return find<Job>(ref.ns, ref.name);
    case Kind::rollout: return find<Rollout>(ref.ns, ref.name);
    default: return nullptr;
  }
}

void WhatIf::put_workload(Kind kind, const Workload& workload) {
  if (kind == Kind::deployment) put(Deployment{workload});
  if (kind == Kind::replica_set) put(ReplicaSet{workload});
  if (kind == Kind::stateful_set) put(StatefulSet{workload});
  if (kind == Kind::daemon_set) put(DaemonSet{workload});
  if (kind == Kind::job) put(Job{workload});
}

}  // namespace why
