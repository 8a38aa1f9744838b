#pragma once

#include <functional>
#include <memory>
#include <typeindex>
#include <unordered_set>

#include <mutex>
#include "explain/model/node_classes.h"
#include "explain/model/node_table.h"
#include "explain/model/pod_index.h"
#include "explain/model/pod_overlay.h"

namespace why {

// The nodes that have an image, and its size on the first of them.
struct ImageSpread {
  std::unordered_set<Symbol> nodes;
  std::int64_t size = 0;
};

// A Cluster as it would be after some changes. A copy is cheap, and independent of the original.
// Objects that are put in live as long as it or a later copy of it does, so evidence may point at them. Finished pods
// are left out.
// A family of copies shares its caches, and so serves one thread.
class WhatIf {
 public:
  WhatIf(const Cluster& cluster, const RequestRules& rules);
  WhatIf(const WhatIf& other);
  WhatIf(WhatIf&& other) noexcept;
  WhatIf& operator=(const WhatIf& other);
  WhatIf& operator=(WhatIf&& other) noexcept;
  ~WhatIf();

  // A copy that starts a family of its own. This one must be left alone while another thread uses that.
  WhatIf for_another_thread() const;

  const Cluster& cluster() const { return *common_->cluster; }
  const RequestRules& rules() const { return common_->index.rules(); }
  bool knows(Kind kind, Symbol ns = {}) const {
    if (cluster().knows(kind, ns)) return true;
    common_->missed->note(kind);
    return false;
  }
  // The kinds for which knows() has said no, to any copy on any thread.
  const std::set<Kind>& missed() const { return common_->missed->kinds; }
  // Whether every custom object in the scope was read. A live run reads what is missed, and answers again.
  bool knows_custom(const CustomScope& scope) const {
    if (cluster().knows_custom(scope)) return true;
    common_->missed->note(scope);
    return false;
  }
  const std::set<CustomScope>& missed_custom() const { return common_->missed->scopes; }
  // Null if the object is absent or was not read; knows_custom() tells which.
  const CustomObject* find_custom(const ObjectRef& ref) const {
    const CustomObject* object = cluster().find_custom(ref);
    if (object == nullptr) knows_custom({ref.custom, ref.ns});
    return object;
  }
  Time now() const { return cluster().observed_at; }
  // In seconds; 0 for a time that is not set.
  std::int64_t age_of(Time time) const { return time.is_set() ? now().seconds - time.seconds : 0; }

  // Nodes: those of the cluster by name, then the added ones. A NodeState lasts until its node is next changed.
  std::size_t node_count() const { return nodes_->size(); }
  const NodeState& node_at(std::size_t position) const { return nodes_->at(position); }
  const NodeState* node(Symbol name) const;
  const NodeDigest* digest_of(Symbol name) const;
  const NodeClasses& node_classes() const { return common_->node_classes; }
  const NodeTable& nodes() const { return *nodes_; }
  std::vector<const NodeState*> first_of_each_class() const;
  // Adds a node, or replaces the one of that name and keeps its pods.
  void put_node(Node node);
  // Its pods go too.
  void remove_node(Symbol name);
  // Among the nodes of the cluster; added ones have no images yet.
  const ImageSpread& image_spread(Symbol image) const;

  // Pods are immutable: to change one is to replace it with another.
  const Pod& add_pod(Pod pod);
  void remove_pod(const Pod& pod);
  const Pod& replace_pod(const Pod& old, Pod replacement);
  bool contains(const Pod& pod) const { return !pods_->has_had(pod) || !pods_->has_gone(pod.number); }
  const Pod* pod(Symbol ns, Symbol name) const;
  const std::vector<const Pod*>& unbound_pods() const;
  // The pods that the cluster did not have as they are now.
  std::vector<const Pod*> added_pods() const;

  // The label keys that some pod's required affinity or hard spread tests. No other label bears on where a pod fits.
  const std::vector<Symbol>& tested_label_keys() const { return common_->index.tested_label_keys(); }
  // Of the cluster as it was read.
  std::vector<const Pod*> terminating_pods() const;
  std::span<const Pod* const> finished_pods_in(Symbol ns) const;
  std::vector<const Pod*> pods_in(Symbol ns) const;
  std::vector<const Pod*> pods_controlled_by(const ObjectRef& owner) const;
  // Bound or not; of every namespace if `ns` is empty.
  void for_each_matching(const LabelSelector& selector, Symbol ns, const std::function<void(const Pod&)>& visit) const;

  // The same pods, for those who only count them.
  using EntryVisitor = std::function<void(const PodEntry&)>;
  void for_each_entry(const ObjectRef& controller, const EntryVisitor& visit) const;
  void for_each_entry(const LabelSelector& selector, Symbol ns, const EntryVisitor& visit) const;
  void for_each_entry(const AffinityGroup& group, const EntryVisitor& visit) const;
  // Null if the pod has no node, or that has gone.
  const NodeDigest* node_of(const PodEntry& pod) const {
    const std::uint32_t position = nodes_->position_of(pod.node);
    return position != NodeTable::absent ? &nodes_->digests()[position] : nullptr;
  }
  // A label of that node, which must be there.
  const Symbol* node_label_of(const PodEntry& pod, Symbol key) const;
  // The groups of bound pods whose terms may select `labels`.
  void for_each_affinity_group(const StringMap& labels, const std::function<void(const AffinityGroup&)>& visit) const;
  // `pod` must be of the cluster or of this family of copies.
  Resident resident(const Pod& pod) const { return Resident::of(pod, common_->index.load(pod)); }
  // No bound pod has a lower priority than this.
  std::int32_t lowest_priority() const { return lowest_priority_; }

  // Every other kind.
  template <class T>
  const T* find(Symbol ns, Symbol name) const {
    const auto* edit = find_edit({T::kind, ns, name});
    return edit != nullptr ? static_cast<const T*>(*edit) : cluster().find<T>(ns, name);
  }
  // By name; of every namespace if `ns` is empty.
  template <class T>
  std::vector<const T*> list(Symbol ns = {}) const {
    const std::span<const T* const> stored = ns.empty() ? std::span(cluster().all<T>()) : cluster().in_namespace<T>(ns);
    std::vector<const T*> objects;
    auto next = stored.begin();
    for (auto edit = edits_->lower_bound({T::kind, ns, {}}); edit != edits_->end(); ++edit) {
      const ObjectRef& ref = edit->first;
      if (ref.kind != T::kind || (!ns.empty() && ref.ns != ns)) break;
      for (; next != stored.end() && ref_to(**next) <= ref; ++next) {
        if (ref_to(**next) != ref) objects.push_back(*next);
      }
      if (edit->second != nullptr) objects.push_back(static_cast<const T*>(edit->second));
    }
    objects.insert(objects.end(), next, stored.end());
    return objects;
  }
  template <class T>
  const T& put(T object) {
    const T& kept = keep(std::move(object));
    note_edit(ref_to(kept), &kept, &kept.meta);
    return kept;
  }
  void erase(const ObjectRef& ref) { note_edit(ref, nullptr, nullptr); }

  // The ReplicaSets and Jobs whose controller has this name, oldest first.
  std::vector<ObjectRef> children_of(const ObjectRef& owner) const;
  // The events about one object, newest first. They are matched by uid where both sides have one.
  std::vector<const Event*> events_about(Kind kind, const Metadata& object) const;

  // Null if it is absent, or `ref` is not to a workload.
  const Workload* workload(const ObjectRef& ref) const;
  void put_workload(Kind kind, const Workload& workload);

  // Gives `value` the lifetime of this world and its later copies, without making it part of the cluster.
  template <class T>
  const T& keep(T value) const {
    const auto kept = std::make_shared<const T>(std::move(value));
    hold(kept);
    return *kept;
  }

  // What `T(cluster())` works out from the cluster as it was read. That is done once for a family of copies.
  template <class T>
  const T& derived() const {
    std::shared_ptr<const void>& kept = common_->derived[std::type_index(typeid(T))];
    if (kept == nullptr) kept = std::make_shared<const T>(cluster());
    return *static_cast<const T*>(kept.get());
  }

  // What `T(*this)` works out from this world. Copies in which nothing has happened share one. A new pod that has no
  // node yet does not count as something happening, so T must not look at such pods.
  template <class T>
  std::shared_ptr<const T> summary() const {
    if (has_changed_) return std::make_shared<const T>(*this);
    std::shared_ptr<const void>& kept = common_->derived[std::type_index(typeid(T))];
    if (kept == nullptr) kept = std::make_shared<const T>(*this);
    return std::static_pointer_cast<const T>(kept);
  }

 private:
  struct Missed {
    std::mutex mutex;
    std::set<Kind> kinds;
    std::set<CustomScope> scopes;

    void note(Kind kind);
    void note(const CustomScope& scope);
  };

  struct Common {
    const Cluster* cluster;
    PodIndex index;
    NodeClasses node_classes;
    std::unordered_map<Symbol, NodeNumber> node_numbers{{Symbol(), 0}};
    std::unordered_map<Symbol, ImageSpread> images;
    std::vector<const Pod*> terminating;
    std::shared_ptr<Missed> missed = std::make_shared<Missed>();
    std::unordered_map<Symbol, std::vector<const Event*>> events;  // By the name of their object; built on first use.
    std::unordered_map<Symbol, std::vector<ObjectRef>> children;   // By the name of their controller; likewise.
    bool has_children = false;
    std::unordered_map<Symbol, std::vector<const Pod*>> finished;  // By namespace.
    std::unordered_map<std::type_index, std::shared_ptr<const void>> derived;
    std::shared_ptr<const Common> origin;  // The family that this one was copied from, into which it points.
  };

  // What one copy has put in since it parted from `earlier`.
  struct Store {
    std::shared_ptr<Store> earlier;
    std::vector<std::shared_ptr<const void>> objects;
    ~Store();
  };
  struct Unbound {
    std::vector<const Pod*> pods;
    bool has_gaps = false;  // Some have gone.
  };

  NodeNumber number_of(Symbol node) const;
  std::uint32_t position_of(Symbol node) const;
  // Puts a new pod on its node, or among the unbound.
  void lodge(const PodEntry& entry);
  void hold(std::shared_ptr<const void> object) const;
  const void* const* find_edit(const ObjectRef& ref) const;
  void note_edit(const ObjectRef& ref, const void* object, const Metadata* meta);

  std::shared_ptr<Common> common_;
  std::shared_ptr<NodeTable> nodes_ = std::make_shared<NodeTable>();
  mutable std::shared_ptr<Store> store_;
  std::shared_ptr<PodOverlay> pods_;
  mutable std::shared_ptr<Unbound> unbound_;

  std::int32_t lowest_priority_;
  bool has_changed_ = false;
  std::shared_ptr<std::map<ObjectRef, const void*>> edits_;  // Each points to the type of its kind; null if erased.
};

}  // namespace why
