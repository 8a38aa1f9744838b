#include "plugin/targets.h"

#include "explain/model/text.h"
#include "plugin/user_error.h"

namespace why {
namespace {

// Things that the user may have meant, as the words to type.
std::vector<std::string> suggestions_for(const Cluster& cluster, const ObjectRef& wanted) {
  std::vector<std::pair<std::size_t, std::string>> ranked;
  cluster.for_each_table([&]<class T>(const Table<T>& table) {
    if (T::kind != Kind::pod && T::kind != Kind::node && !std::is_base_of_v<Workload, T>) return;
    for (const T* object : table.sorted) {
      const ObjectRef ref = ref_to(*object);
      const bool is_here = ref.ns == wanted.ns || ref.ns.empty() || wanted.ns.empty();
      const std::string words =
          ref.ns == wanted.ns || ref.ns.empty() ? ref.str() : fmt::format("-n {} {}", ref.ns, ref.str());
      const std::string_view name = ref.name;
      if (ref.name == wanted.name && (is_here || ref.kind == wanted.kind)) {
        ranked.emplace_back(0, words);
      } else if (is_here && ref.kind == wanted.kind && name.size() <= wanted.name.view().size() + 2 &&
                 name.size() + 2 >= wanted.name.view().size()) {
        if (const std::size_t distance = edit_distance(name, wanted.name); distance <= 2)
          ranked.emplace_back(1 + distance, words);
      } else if (is_here && ref.kind == wanted.kind && name.starts_with(wanted.name.view())) {
        ranked.emplace_back(4, words);
      }
    }
  });
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> best;
  for (std::size_t i = 0; i < ranked.size() && i < 3; ++i) best.push_back(ranked[i].second);
  return best;
}

void require_object(const Cluster& cluster, const ObjectRef& ref) {
  bool exists = false;
  cluster.for_each_table([&]<class T>(const Table<T>& table) {
    exists = exists || (T::kind == ref.kind && table.find(ref.ns, ref.name) != nullptr);
  });
  if (exists) return;
  const KindInfo& kind = info(ref.kind);
  const std::string where = ref.ns.empty() ? "" : fmt::format(" in namespace \"{}\"", ref.ns);
  const std::vector<std::string> suggestions = suggestions_for(cluster, ref);
  const std::string meant = suggestions.empty() ? "" : fmt::format("did you mean {}?", listed(suggestions, "or"));
  if (cluster.knows(ref.kind, ref.ns)) {
    throw UserError(
        fmt::format("{} \"{}\" not found{}", kind.short_name, ref.name, where),
        !meant.empty()
            ? meant
            : fmt::format("list them with `kubectl get {}{}`, or run `kubectl why-pending -A` for all that is stuck",
                          kind.plural, kind.namespaced ? " -A" : ""));
  }
  const bool is_forbidden = cluster.gaps.at(ref.kind).cause == Gap::Cause::forbidden;
  const std::string remedy =
      is_forbidden ? fmt::format("ask a cluster admin for `list` on `{}`", kind.plural)
                   : fmt::format("add the output of `kubectl get {} -A -o json` to the files", kind.plural);
  throw UserError(
      fmt::format("{} \"{}\" not found{}: its {} were not read", kind.short_name, ref.name, where, kind.plural),
      meant.empty() ? remedy : fmt::format("{} Otherwise {}", meant, remedy));
}

}  // namespace

void require_targets(const Cluster& cluster, const Question& question) {
  for (const Target& target : question.targets)
    require_object(cluster, {target.kind, info(target.kind).namespaced ? question.ns : Symbol(), target.name});
  if (!question.on_node.empty()) require_object(cluster, {Kind::node, {}, question.on_node});
}

}  // namespace why
