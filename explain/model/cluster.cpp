#include "explain/model/cluster.h"

#include "explain/model/defaults.h"

namespace why {
namespace {

template <class T>
void sort_table(Table<T>& table) {
  table.sorted.clear();
  table.sorted.reserve(table.objects.size());
  for (const T& object : table.objects) table.sorted.push_back(&object);
  const auto out_of_order = [](const T* left, const T* right) { return !ByName{}(left, right); };
  if (std::adjacent_find(table.sorted.begin(), table.sorted.end(), out_of_order) == table.sorted.end()) return;

  std::stable_sort(table.sorted.begin(), table.sorted.end(), ByName{});
  std::vector<const T*> unique;
  unique.reserve(table.sorted.size());
  const auto age = [](const T* object) {
    return std::tuple(object->meta.created, object->meta.generation, object->meta.resource_version);
  };
  for (const T* object : table.sorted) {
    if (unique.empty() || ByName{}(unique.back(), object)) {
      unique.push_back(object);
    } else if (age(object) >= age(unique.back())) {
      unique.back() = object;
    }
  }
  table.sorted = std::move(unique);
}

template <class T>
void complete(T& object) {
  if (!info(T::kind).namespaced) object.meta.ns = {};
  if constexpr (requires { apply_defaults(object); }) apply_defaults(object);
}

template <class T>
bool update_table(Table<T>& table, std::deque<T>& changed, const std::set<ObjectRef>& gone) {
  const auto first_gone = gone.lower_bound({T::kind});
  const bool has_losses = first_gone != gone.end() && first_gone->kind == T::kind;
  if (changed.empty() && !has_losses) return false;

  std::map<ObjectRef, T*> latest;
  for (T& object : changed) {
    complete(object);
    latest[ref_to(object)] = &object;
  }
  std::set<const T*> dropped;
  for (auto ref = first_gone; ref != gone.end() && ref->kind == T::kind; ++ref) {
    latest.erase(*ref);
    if (const T* old = table.find(ref->ns, ref->name)) dropped.insert(old);
  }
  std::vector<T*> added;
  for (const auto& [ref, object] : latest) {
    const T* old = table.find(ref.ns, ref.name);
    if (old != nullptr && *old == *object) continue;
    if (old != nullptr) dropped.insert(old);
    added.push_back(object);
  }
  if (dropped.empty() && added.empty()) return false;

  for (const T& object : table.objects) {
    const bool is_older_copy =
        table.objects.size() != table.sorted.size() && table.find(object.meta.ns, object.meta.name) != &object;
    if (is_older_copy) dropped.insert(&object);
  }
  // Each is moved as the front of the old table is freed, so that a large one is never held twice.
  std::deque<T> objects;
  for (; !table.objects.empty(); table.objects.pop_front()) {
    T& old = table.objects.front();
    if (!dropped.contains(&old)) objects.push_back(std::move(old));
  }
  for (T* object : added) objects.push_back(std::move(*object));
  table.objects = std::move(objects);
  sort_table(table);
  return true;
}

}  // namespace

Cluster::Cluster() = default;
Cluster::Cluster(Cluster&& other) noexcept = default;
Cluster& Cluster::operator=(Cluster&& other) noexcept = default;
Cluster::~Cluster() = default;

void Cluster::finish() {
  Time newest;
  for_each_table([&]<class T>(Table<T>& each) {
    for (T& object : each.objects) {
      complete(object);
      newest = std::max(newest, object.meta.created);
    }
    sort_table(each);
  });
  for (const Event* event : all<Event>()) newest = std::max(newest, event->last_seen());
  if (!observed_at.is_set()) observed_at = newest;
}

bool Cluster::update(Cluster changed, const std::set<ObjectRef>& gone) {
  bool differs = false;
  for_each_table([&]<class T>(Table<T>& each) { differs |= update_table(each, changed.table<T>().objects, gone); });
  return differs;
}

}  // namespace why
