#include "explain/model/what_if.h"

#include <limits>
#include <utility>

#include "explain/model/names.h"

namespace why {

WhatIf::WhatIf(const Cluster& cluster, const RequestRules& rules)
    : common_(std::make_shared<Common>(Common{&cluster, PodIndex(cluster, rules), NodeClasses(cluster)})),
      unbound_(std::make_shared<Unbound>()),
      lowest_priority_(std::numeric_limits<std::int32_t>::max()),
      edits_(std::make_shared<std::map<ObjectRef, const void*>>()) {
  for (const Node* each : cluster.all<Node>())
    nodes_->put(number_of(each->meta.name), *each, common_->node_classes.class_of(*each));
  for (const Pod* each : cluster.all<Pod>()) {
    const PodEntry entry = PodEntry::of(*each, number_of(each->spec.node_name));
    common_->index.add(entry);
    if (entry.is_finished) {
      common_->finished[each->meta.ns].push_back(each);
      continue;
    }
    if (entry.is_terminating) common_->terminating.push_back(each);
    lodge(entry);
  }
  pods_ = std::make_shared<PodOverlay>(common_->index.entries());
}

WhatIf::WhatIf(const WhatIf& other) = default;
WhatIf::WhatIf(WhatIf&& other) noexcept = default;
WhatIf& WhatIf::operator=(const WhatIf& other) = default;
WhatIf& WhatIf::operator=(WhatIf&& other) noexcept = default;
WhatIf::~WhatIf() = default;

// What is shared beyond these is changed only through unshared(), and this world keeps it shared.
WhatIf WhatIf::for_another_thread() const {
  WhatIf copy = *this;
  copy.common_ = std::make_shared<Common>(*common_);
  copy.common_->derived.clear();
  copy.common_->origin = common_;
  copy.pods_ = std::make_shared<PodOverlay>(*pods_);
  copy.unbound_ = std::make_shared<Unbound>(*unbound_);
  return copy;
}

void WhatIf::Missed::note(Kind kind) {
  const std::scoped_lock lock(mutex);
  kinds.insert(kind);
}

void WhatIf::Missed::note(const CustomScope& scope) {
  const std::scoped_lock lock(mutex);
  scopes.insert(scope);
}

// A long line of copies is let go in a loop, as recursion could overflow the stack.
WhatIf::Store::~Store() {
  while (earlier.use_count() == 1) earlier = std::shared_ptr(std::move(earlier->earlier));
}

void WhatIf::hold(std::shared_ptr<const void> object) const {
  if (store_.use_count() != 1) {
    auto own = std::make_shared<Store>();
    own->earlier = std::move(store_);
    store_ = std::move(own);
  }
  store_->objects.push_back(std::move(object));
}

const void* const* WhatIf::find_edit(const ObjectRef& ref) const {
  const auto edit = edits_->find(ref);
  return edit != edits_->end() ? &edit->second : nullptr;
}

void WhatIf::note_edit(const ObjectRef& ref, const void* object, const Metadata* meta) {
  has_changed_ = true;
  unshared(edits_)[ref] = object;
  const OwnerReference* owner = meta != nullptr ? meta->controller() : nullptr;
  if (owner == nullptr || (ref.kind != Kind::replica_set && ref.kind != Kind::job)) return;
  std::vector<ObjectRef>& siblings = common_->children[owner->name];
  if (std::ranges::count(siblings, ref) == 0) siblings.push_back(ref);
}

std::vector<ObjectRef> WhatIf::children_of(const ObjectRef& owner) const {
  const auto index = [&](const auto& objects) {
    for (const auto* each : objects) {
      if (const OwnerReference* parent = each->meta.controller())
        common_->children[parent->name].push_back(ref_to(*each));
    }
  };
  if (!std::exchange(common_->has_children, true)) {
    index(cluster().all<ReplicaSet>());
    index(cluster().all<Job>());
  }
  std::set<std::pair<Time, ObjectRef>> by_age;
  for (const ObjectRef& ref : common_->children[owner.name]) {
    const Workload* child = ref.ns == owner.ns ? workload(ref) : nullptr;
    const OwnerReference* parent = child != nullptr ? child->meta.controller() : nullptr;
    if (parent != nullptr && parent->name == owner.name && parent->kind == owner.kind_name())
      by_age.emplace(child->meta.created, ref);
  }
  std::vector<ObjectRef> children;
  for (const auto& entry : by_age) children.push_back(entry.second);
  return children;
}

std::vector<const Event*> WhatIf::events_about(Kind kind, const Metadata& object) const {
  if (common_->events.empty()) {
    for (const Event* event : cluster().all<Event>()) common_->events[event->object.name].push_back(event);
  }
  std::vector<const Event*> events;
  const auto named = common_->events.find(object.name);
  if (named == common_->events.end()) return events;
  // Names end in a timestamp, which orders those of one second.
  std::copy_if(named->second.rbegin(), named->second.rend(), std::back_inserter(events), [&](const Event* event) {
    const ObjectReference& about = event->object;
    return (object.ns.empty() || event->meta.ns == object.ns) && about.kind == info(kind).name &&
           (about.uid.empty() || object.uid.empty() || about.uid == object.uid);
  });
  std::stable_sort(events.begin(), events.end(),
                   [](const auto* a, const auto* b) { return a->last_seen() > b->last_seen(); });
  return events;
}

NodeNumber WhatIf::number_of(Symbol node) const {
  return common_->node_numbers.try_emplace(node, static_cast<NodeNumber>(common_->node_numbers.size())).first->second;
}

std::uint32_t WhatIf::position_of(Symbol node) const {
  const auto number = common_->node_numbers.find(node);
  return number != common_->node_numbers.end() ? nodes_->position_of(number->second) : NodeTable::absent;
}

const NodeState* WhatIf::node(Symbol name) const {
  const std::uint32_t position = position_of(name);
  return position != NodeTable::absent ? &nodes_->at(position) : nullptr;
}

const NodeDigest* WhatIf::digest_of(Symbol name) const {
  const std::uint32_t position = position_of(name);
  return position != NodeTable::absent ? &nodes_->digests()[position] : nullptr;
}

const Symbol* WhatIf::node_label_of(const PodEntry& pod, Symbol key) const {
  const std::uint32_t position = nodes_->position_of(pod.node);
  const Symbol& hostname = nodes_->digests()[position].hostname;
  return key == names::hostname && !hostname.empty() ? &hostname : nodes_->at(position).node->label(key);
}

std::vector<const NodeState*> WhatIf::first_of_each_class() const {
  std::vector<const NodeState*> firsts;
  std::vector<char> is_seen(node_classes().count());
  for (std::size_t i = 0; i < node_count(); ++i) {
    if (std::exchange(is_seen[nodes_->digests()[i].node_class], 1) == 0) firsts.push_back(&node_at(i));
  }
  return firsts;
}

void WhatIf::put_node(Node node) {
  has_changed_ = true;
  const Node& kept = keep(std::move(node));
  unshared(nodes_).put(number_of(kept.meta.name), kept, common_->node_classes.class_of(kept));
}

void WhatIf::remove_node(Symbol name) {
  const NodeState* state = node(name);
  if (state == nullptr) return;
  has_changed_ = true;
  for (const Resident& each : std::vector(state->residents)) remove_pod(*each.pod);
  unshared(nodes_).remove(number_of(name));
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

const Workload* WhatIf::workload(const ObjectRef& ref) const {
  switch (ref.kind) {
    case Kind::deployment: return find<Deployment>(ref.ns, ref.name);
    case Kind::replica_set: return find<ReplicaSet>(ref.ns, ref.name);
    case Kind::stateful_set: return find<StatefulSet>(ref.ns, ref.name);
    case Kind::daemon_set: return find<DaemonSet>(ref.ns, ref.name);
    case Kind::job: return find<Job>(ref.ns, ref.name);
    case Kind::cron_job: return find<CronJob>(ref.ns, ref.name);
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
  if (kind == Kind::rollout) {
    const auto* stored = find<Rollout>(workload.meta.ns, workload.meta.name);
    put(Rollout{workload, stored != nullptr ? stored->progress : RolloutStatus{}});
  }
  if (kind == Kind::cron_job) {
    const auto* stored = find<CronJob>(workload.meta.ns, workload.meta.name);
    put(CronJob{workload, stored != nullptr ? stored->schedule : CronJobSpec{}});
  }
}

}  // namespace why
