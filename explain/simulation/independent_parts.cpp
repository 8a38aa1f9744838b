#include "explain/simulation/independent_parts.h"

#include <numeric>

#include "explain/autoscalers/node_source.h"
#include "explain/queues/kueue/workloads.h"
#include "explain/scheduler/plugins/affinity_terms.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

// Disjoint sets of classes of nodes, pods, and the things that pods share across the cluster.
class PartFinder {
 public:
  PartFinder(const Scheduler& scheduler, const WhatIf& world)
      : scheduler_(scheduler),
        world_(world),
        autoscalers_(world),
        leaders_(first_pod() + world.cluster().all<Pod>().size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::vector<NodePart> parts() {
    const Pod* last = nullptr;
    for (const Pod* pod : world_.cluster().all<Pod>()) {
      if (pod->is_finished()) continue;
      link_own_node_and_volumes(*pod);
      if (last != nullptr && has_rules_of(*pod, *last)) {
        if (!stays_on_its_node(*pod)) link(element_of(*pod), element_of(*last));
      } else {
        link_by_rules(*pod, element_of(*pod));
      }
      last = pod;
    }
    link_templates();
    link_quotas();

    std::map<std::size_t, std::unordered_set<Symbol>> by_leader;
    for (std::size_t i = 0; i < world_.node_count(); ++i)
      by_leader[is_all_one_ ? 0 : leader_of(world_.nodes().digests()[i].node_class)].insert(world_.node_at(i).name());
    std::vector<NodePart> all;
    for (auto& entry : by_leader) all.emplace_back(std::move(entry.second));
    return all;
  }

 private:
  enum class Common : std::size_t { autoscalers, queues, unclaimed_volumes_and_devices, count };

  std::size_t element_of(Common what) const { return classes_ + static_cast<std::size_t>(what); }
  std::size_t first_pod() const { return element_of(Common::count); }
  std::size_t element_of(const Pod& pod) const { return first_pod() + pod.number; }

  std::size_t leader_of(std::size_t element) {
    while (leaders_[element] != element) element = leaders_[element] = leaders_[leaders_[element]];
    return element;
  }

  // The lower one leads, so that the parts come in the order of their first nodes.
  void link(std::size_t one, std::size_t other) {
    const std::size_t first = leader_of(one);
    const std::size_t second = leader_of(other);
    leaders_[std::max(first, second)] = std::min(first, second);
  }

  static bool stays_on_its_node(const Pod& pod) {
    return pod.is_mirror() || controller_traits_of(pod).one_pod_per_node;
  }

  static bool has_rules_of(const Pod& pod, const Pod& other) {
    const auto rules = [](const Pod& each) {
      const PodSpec& spec = each.spec;
      return std::tie(each.meta.ns, each.meta.owners, spec.node_selector, spec.affinity, spec.tolerations, spec.spread);
    };
    return pod.meta.controller() != nullptr && !stays_on_its_node(pod) && rules(pod) == rules(other);
  }

  void link_own_node_and_volumes(const Pod& pod) {
    const Symbol node = stays_on_its_node(pod) ? daemon_node(pod) : pod.spec.node_name;
    if (const NodeDigest* own = world_.digest_of(node)) link(element_of(pod), own->node_class);
    for (const Volume& volume : pod.spec.volumes) {
      if (const Symbol pvc = pod.pvc_of(volume); !pvc.empty())
        link(element_of(pod), pvc_users_.try_emplace({pod.meta.ns, pvc}, element_of(pod)).first->second);
    }
  }

  void link_by_rules(const Pod& pod, std::size_t element) {
    for (const PodAffinity* side : {&pod.spec.affinity->pod, &pod.spec.affinity->anti}) {
      for (const PodAffinityTerm& term : side->required)
        link_matching(term.selector, namespace_to_search(term, pod.meta.ns), element);
    }
    if (stays_on_its_node(pod)) return;
    link_open_nodes(pod.spec, element);
    for (const SpreadConstraint& constraint : pod.spec.spread) {
      if (!constraint.is_hard()) continue;
      link_matching(constraint.selector, pod.meta.ns, element);
      is_all_one_ = is_all_one_ || constraint.node_affinity_policy == "Ignore";
    }
    const Cycle cycle = scheduler_.cycle_for(world_, pod);
    is_all_one_ =
        is_all_one_ || std::ranges::any_of(cycle.profile.args(Plugin::pod_topology_spread).default_constraints,
                                           &SpreadConstraint::is_hard);
    if (pod.meta.labels->contains(queue_name_label) || pod_group_of(world_, pod) ||
        scheduler_.profile_for(pod) == nullptr)
      link(element, element_of(Common::queues));
    if (!pod.spec.resource_claims.empty() || may_bind_a_volume(pod))
      link(element, element_of(Common::unclaimed_volumes_and_devices));
    if (may_get_a_new_node(pod)) link(element, element_of(Common::autoscalers));
  }

  void link_matching(const std::optional<LabelSelector>& selector, Symbol ns, std::size_t element) {
    if (selector)
      world_.for_each_entry(*selector, ns, [&](const PodEntry& other) { link(element, element_of(*other.pod)); });
  }

  void link_open_nodes(const PodSpec& spec, std::size_t element) {
    const bool is_by_class = world_.node_classes().agree_on(spec);
    for (std::size_t i = 0; i < (is_by_class ? classes_ : world_.node_count()); ++i) {
      const Node& node = is_by_class ? world_.node_classes().example(i) : *world_.node_at(i).node;
      if (selects_node(spec, node) && tolerates_node(spec, node))
        link(element, is_by_class ? i : world_.nodes().digests()[i].node_class);
    }
  }

  bool may_bind_a_volume(const Pod& pod) const {
    return std::ranges::any_of(pod.spec.volumes, [&](const Volume& volume) {
      const auto* pvc = world_.find<Pvc>(pod.meta.ns, pod.pvc_of(volume));
      return volume.source->ephemeral || (pvc != nullptr && !pvc->is_bound());
    });
  }

  // By its selectors and tolerations alone, of which a cluster has few combinations.
  bool may_get_a_new_node(const Pod& pod) {
    if (autoscalers_.empty()) return false;
    PodSpec rules{.node_selector = pod.spec.node_selector,
                  .affinity = Affinity{.node = pod.spec.affinity->node},
                  .tolerations = pod.spec.tolerations};
    const auto known = std::ranges::find_if(served_, [&](const auto& each) {
      const PodSpec& other = each.first;
      return other.node_selector == rules.node_selector && other.tolerations == rules.tolerations &&
             other.affinity == rules.affinity;
    });
    if (known != served_.end()) return known->second;
    const bool is_served = autoscalers_.may_serve(world_, scheduler_, {.meta = {.ns = pod.meta.ns}, .spec = rules});
    return served_.emplace_back(std::move(rules), is_served).second;
  }

  // A replacement is made from the template, which may differ from every pod's.
  void link_templates() {
    world_.cluster().for_each_table([&]<class T>(const Table<T>& table) {
      if constexpr (std::is_base_of_v<Workload, T>) {
        for (const T* each : table.sorted) link_template(ref_to(*each), *each);
      }
    });
  }

  void link_template(const ObjectRef& ref, const Workload& workload) {
    if (traits_of(ref).one_pod_per_node) {
      is_all_one_ = is_all_one_ || is_rolling_out(world_, ref);
      return;
    }
    const std::vector<const Pod*> pods = pods_of(world_, ref);
    if (pods.empty()) return;
    for (const Pod* pod : pods) link(element_of(*pods[0]), element_of(*pod));
    const PodTemplate& written = workload.spec.pod_template;
    Pod next{.meta = pods[0]->meta, .spec = written.spec};
    next.spec.scheduler_name = pods[0]->spec.scheduler_name;
    next.meta.labels = written.meta.labels;
    if (!has_rules_of(next, *pods[0])) link_by_rules(next, element_of(*pods[0]));
  }

  void link_quotas() {
    for (const Quota* quota : world_.list<Quota>()) {
      const Pod* first = nullptr;
      for (const Pod* pod : world_.pods_in(quota->meta.ns)) {
        if (stays_on_its_node(*pod)) continue;
        if (first == nullptr) first = pod;
        link(element_of(*first), element_of(*pod));
      }
    }
  }

  const Scheduler& scheduler_;
  const WhatIf& world_;
  NodeSource autoscalers_;
  std::size_t classes_ = world_.node_classes().count();
  std::vector<std::size_t> leaders_;
  std::map<std::pair<Symbol, Symbol>, std::size_t> pvc_users_;
  std::vector<std::pair<PodSpec, bool>> served_;
  bool is_all_one_ = false;  // Some rule looks at the whole cluster.
};

void add_pods_and_nodes(WhatIf& whole, const Forecast& part) {
  const auto remove_namesake = [&](const Pod& pod) {
    if (const Pod* old = whole.pod(pod.meta.ns, pod.meta.name)) whole.remove_pod(*old);
  };
  for (const Node* node : part.new_nodes) whole.put_node(*node);
  for (const Displacement& each : part.displaced) remove_namesake(*each.pod);
  for (const Pod* pod : part.end.added_pods()) {
    remove_namesake(*pod);
    if (pod->is_active()) whole.add_pod(*pod);
  }
  whole.keep(part.end);
}

}  // namespace

std::vector<NodePart> independent_parts(const Scheduler& scheduler, const WhatIf& world) {
  return PartFinder(scheduler, world).parts();
}

Forecast joined(std::span<const Forecast> parts) {
  const Forecast& largest = *std::ranges::max_element(parts, {}, &Forecast::placed);
  Forecast whole = largest;
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  const auto unite = [](auto& all, const auto& more) { all.insert(more.begin(), more.end()); };
  for (const Forecast& part : parts) {
    if (&part == &largest) continue;
    add_pods_and_nodes(whole.end, part);
    whole.reached = whole.reached && part.reached;
    whole.is_idle = whole.is_idle && part.is_idle;
    for (const auto doubt : {&Forecast::varies, &Forecast::has_untried_orders, &Forecast::is_cut_short})
      whole.*doubt = whole.*doubt || part.*doubt;
    whole.placed += part.placed;
    whole.work += part.work;
    append(whole.unschedulable_pods, part.unschedulable_pods);
    append(whole.obstacles, part.obstacles);
    append(whole.displaced, part.displaced);
    append(whole.new_nodes, part.new_nodes);
    unite(whole.outcomes, part.outcomes);
    unite(whole.queues, part.queues);
    unite(whole.landed, part.landed);
    unite(whole.autoscaled, part.autoscaled);
    unite(whole.provisioned_classes, part.provisioned_classes);
    unite(whole.backing_off, part.backing_off);
    unite(whole.not_requeued, part.not_requeued);
    unite(whole.assumptions, part.assumptions);
    unite(whole.unknowns, part.unknowns);
  }
  // One part that fails in every order settles it.
  const auto must_fail = [](const Forecast& part) { return !part.reached && !part.varies; };
  whole.varies = whole.varies && std::ranges::none_of(parts, must_fail);
  return whole;
}

}  // namespace why
