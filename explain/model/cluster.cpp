#include "explain/model/cluster.h"

#include <bit>
#include <numeric>

#include "explain/model/api/defaults.h"

namespace why {
namespace {

// Of each name the newest, by name. It serves every kind, so that sorting is compiled once.
std::vector<std::size_t> positions_by_name(const std::vector<const Metadata*>& all) {
  const auto is_before = [&](std::size_t left, std::size_t right) {
    return all[left]->ns != all[right]->ns ? all[left]->ns < all[right]->ns : all[left]->name < all[right]->name;
  };
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::is_sorted(order.begin(), order.end(), is_before)) std::stable_sort(order.begin(), order.end(), is_before);
  const auto age = [&](std::size_t each) {
    return std::tuple(all[each]->created, all[each]->generation, all[each]->resource_version);
  };
  std::vector<std::size_t> unique;
  for (const std::size_t each : order) {
    if (unique.empty() || is_before(unique.back(), each)) {
      unique.push_back(each);
    } else if (age(each) >= age(unique.back())) {
      unique.back() = each;
    }
  }
  return unique;
}

std::vector<std::uint32_t> slots_by_name(const std::vector<const Metadata*>& all,
                                         const std::vector<std::size_t>& positions) {
  std::vector<std::uint32_t> slots(std::bit_ceil(2 * positions.size()));
  for (std::uint32_t i = 0; i < positions.size(); ++i) {
    std::size_t at = first_slot(all[positions[i]]->ns, all[positions[i]]->name, slots.size());
    while (slots[at] != 0) at = (at + 1) & (slots.size() - 1);
    slots[at] = i + 1;
  }
  return slots;
}

template <class T>
void sort_table(Table<T>& table) {
  std::vector<const Metadata*> all;
  for (const T& object : table.objects) all.push_back(&object.meta);
  const std::vector<std::size_t> positions = positions_by_name(all);
  table.sorted.resize(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) table.sorted[i] = &table.objects[positions[i]];
  table.slots = slots_by_name(all, positions);
  if constexpr (T::kind == Kind::pod) {
    for (std::uint32_t i = 0; i < positions.size(); ++i) table.objects[positions[i]].number = i;
  }
}

template <class T>
void complete(T& object) {
  if (!info(T::kind).namespaced) object.meta.ns = {};
  if constexpr (requires { apply_defaults(object); }) apply_defaults(object);
}

// A deletionTimestamp is the end of a grace period, which may be yet to come, so it does not count.
template <class T>
Time newest_time_in(const T& object) {
  Time newest = object.meta.created;
  if constexpr (T::kind == Kind::event) newest = object.last_seen();
  if constexpr (T::kind == Kind::lease) newest = std::max(newest, object.spec.renewed);
  if constexpr (requires { object.status.conditions; }) {
    for (const Condition& condition : object.status.conditions)
      newest = std::max({newest, condition.since, condition.heartbeat});
  }
  return newest;
}

template <class T>
bool update_table(Table<T>& table, std::deque<T>& changed, const std::set<ObjectRef>& gone) {
  const auto first_gone = gone.lower_bound({T::kind});
  const bool has_losses = first_gone != gone.end() && first_gone->kind == T::kind;
  if (changed.empty() && !has_losses) return false;

  std::map<ObjectRef, void*> latest;
  for (T& object : changed) {
    complete(object);
    latest[ref_to(object)] = &object;
  }
  std::set<const void*> dropped;
  for (auto ref = first_gone; ref != gone.end() && ref->kind == T::kind; ++ref) {
    latest.erase(*ref);
    if (const T* old = table.find(ref->ns, ref->name)) dropped.insert(old);
  }
  std::vector<T*> added;
  for (const auto& [ref, untyped] : latest) {
    T* object = static_cast<T*>(untyped);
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
      if (!observed_at.is_set()) newest = std::max(newest, newest_time_in(object));
    }
    sort_table(each);
  });
  if (!observed_at.is_set()) observed_at = newest;
}

const CustomObject* Cluster::find_custom(const ObjectRef& ref) const {
  for (const Symbol ns : {ref.ns, Symbol()}) {
    const auto found = custom_objects.find({Kind::other, ns, ref.name, ref.custom});
    if (found != custom_objects.end()) return &found->second;
  }
  return nullptr;
}

std::vector<const CustomObject*> Cluster::list_custom(const CustomScope& scope) const {
  std::vector<const CustomObject*> found;
  for (const auto& [ref, object] : custom_objects) {
    if (ref.custom == scope.type && (scope.ns.empty() || ref.ns.empty() || ref.ns == scope.ns))
      found.push_back(&object);
  }
  return found;
}

bool Cluster::knows_custom(const CustomScope& scope) const {
  const std::string_view type = scope.type;
  const Symbol whole_group = fmt::format("*{}", type.substr(std::min(type.find('.'), type.size())));
  return custom_scopes_read.contains(scope) || custom_scopes_read.contains({scope.type}) ||
         custom_scopes_read.contains({whole_group});
}

bool Cluster::update(Cluster changed, const std::set<ObjectRef>& gone) {
  bool differs = false;
  for_each_table([&]<class T>(Table<T>& each) { differs |= update_table(each, changed.table<T>().objects, gone); });
  for (const ObjectRef& ref : gone) differs |= custom_objects.erase(ref) != 0;
  for (auto& [ref, object] : changed.custom_objects) {
    if (gone.contains(ref)) continue;
    CustomObject& kept = custom_objects[ref];
    differs |= kept.json != object.json;
    kept = std::move(object);
  }
  return differs;
}

}  // namespace why
