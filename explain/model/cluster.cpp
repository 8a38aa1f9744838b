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

}  // namespace

Cluster::Cluster() = default;
Cluster::Cluster(Cluster&& other) noexcept = default;
Cluster& Cluster::operator=(Cluster&& other) noexcept = default;
Cluster::~Cluster() = default;

void Cluster::finish() {
  Time newest;
  for_each_table([&]<class T>(Table<T>& each) {
    for (T& object : each.objects) {
      if (!info(T::kind).namespaced) object.meta.ns = {};
      if constexpr (requires { apply_defaults(object); }) apply_defaults(object);
      newest = std::max(newest, object.meta.created);
    }
    sort_table(each);
  });
  for (const Event* event : all<Event>()) newest = std::max(newest, event->last_seen());
  if (!observed_at.is_set()) observed_at = newest;
}

}  // namespace why
