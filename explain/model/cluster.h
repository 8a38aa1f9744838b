#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>

#include "explain/model/csi.h"
#include "explain/model/device.h"
#include "explain/model/event.h"
#include "explain/model/node.h"
#include "explain/model/policy.h"
#include "explain/model/workload.h"

namespace why {

// A tuple with one `Holder` for each kind of object.
template <template <class> class Holder>
using PerKind =
    std::tuple<Holder<Node>, Holder<Pod>, Holder<Namespace>, Holder<PriorityClass>, Holder<RuntimeClass>,
               Holder<Budget>, Holder<Service>, Holder<LimitRange>, Holder<Quota>, Holder<Event>, Holder<Deployment>,
               Holder<ReplicaSet>, Holder<StatefulSet>, Holder<DaemonSet>, Holder<Job>, Holder<ReplicationController>,
               Holder<VolumeClaim>, Holder<PersistentVolume>, Holder<StorageClass>, Holder<CsiNode>, Holder<CsiDriver>,
               Holder<StorageCapacity>, Holder<VolumeAttachment>, Holder<ResourceClaim>, Holder<ResourceClaimTemplate>,
               Holder<DeviceClass>, Holder<ResourceSlice>>;

// The objects of one kind. Readers append to `objects`; Cluster::finish() builds `sorted`.
template <class T>
struct Table {
  using Object = T;
  std::deque<T> objects;
  std::vector<const T*> sorted;  // By namespace and name, without duplicates.

  std::span<const T* const> in_namespace(Symbol ns) const {
    const auto first = std::partition_point(sorted.begin(), sorted.end(), [&](const T* o) { return o->meta.ns < ns; });
    return {first, std::partition_point(first, sorted.end(), [&](const T* o) { return o->meta.ns == ns; })};
  }
  const T* find(Symbol ns, Symbol name) const {
    const auto at = std::partition_point(sorted.begin(), sorted.end(), [&](const T* o) {
      return o->meta.ns != ns ? o->meta.ns < ns : o->meta.name < name;
    });
    return at != sorted.end() && (*at)->meta.ns == ns && (*at)->meta.name == name ? *at : nullptr;
  }
};

// A kind that was not read, or not everywhere.
struct Gap {
  enum class Cause { forbidden, not_in_files, not_needed, not_served };
  Cause cause = Cause::not_in_files;
  std::set<Symbol> known_namespaces;  // Where the kind was read in full nevertheless.
};

struct Warning {
  std::string code;
  std::string message;
  auto operator<=>(const Warning&) const = default;
};

// What was read from a cluster or from files. Readers fill it and call finish(); after that it never changes, and
// pointers to its objects last as long as it does, moves included.
class Cluster {
 public:
  Cluster() = default;
  Cluster(Cluster&&) = default;
  Cluster& operator=(Cluster&&) = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() = default;

  std::string kubernetes_version;  // As given: by a flag, the server or a snapshot. May be empty.
  Time observed_at;                // "Now". If unset, finish() takes the newest creation or event time.
  std::map<Kind, Gap> gaps;        // A kind without an entry is complete: what is absent does not exist.
  std::vector<Warning> warnings;   // From reading.

  // Tables of different kinds may be filled from different threads.
  template <class T>
  Table<T>& table() {
    return std::get<Table<T>>(tables_);
  }
  template <class T>
  void add(T object) {
    table<T>().objects.push_back(std::move(object));
  }
  // Calls `visit(Table<T>&)` for every kind.
  template <class Visit>
  void for_each_table(const Visit& visit) {
    std::apply([&](auto&... each) { (visit(each), ...); }, tables_);
  }
  template <class Visit>
  void for_each_table(const Visit& visit) const {
    std::apply([&](const auto&... each) { (visit(each), ...); }, tables_);
  }

  // Gives hand-written objects the API server's defaults, sorts, and keeps one object of each name: the newest, and
  // among equals the one added last.
  void finish();

  template <class T>
  const std::vector<const T*>& all() const {
    return std::get<Table<T>>(tables_).sorted;
  }
  template <class T>
  std::span<const T* const> in_namespace(Symbol ns) const {
    return std::get<Table<T>>(tables_).in_namespace(ns);
  }
  // Null if absent. `ns` is empty for a cluster-scoped kind.
  template <class T>
  const T* find(Symbol ns, Symbol name) const {
    return std::get<Table<T>>(tables_).find(ns, name);
  }

  // Whether every object of `kind` in `ns` was read; with no namespace, every one in the cluster.
  bool knows(Kind kind, Symbol ns = {}) const {
    const auto gap = gaps.find(kind);
    return gap == gaps.end() || (!ns.empty() && gap->second.known_namespaces.contains(ns));
  }

 private:
  PerKind<Table> tables_;
};

}  // namespace why
