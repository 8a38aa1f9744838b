#include "plugin/source/needs.h"

#include <algorithm>

namespace why {
namespace {

// Claims are read everywhere: those of other pods count against a node's attach limit, and hold its devices.
constexpr auto volume_needs = std::to_array<Need>({{Kind::volume_claim},
                                                   {Kind::volume},
                                                   {Kind::storage_class},
                                                   {Kind::csi_node},
                                                   {Kind::csi_driver},
                                                   {Kind::storage_capacity},
                                                   {Kind::volume_attachment}});
constexpr auto device_needs = std::to_array<Need>(
    {{Kind::resource_claim}, {Kind::resource_claim_template}, {Kind::device_class}, {Kind::resource_slice}});

struct Uses {
  bool volumes = false;
  bool devices = false;
  bool extended_resources = false;  // A DeviceClass may provide them.

  void note(const PodSpec& spec) {
    devices = devices || !spec.resource_claims.empty();
    for (const auto* containers : {&spec.containers, &spec.init_containers}) {
      for (const Container& container : *containers) {
        for (const auto& limit : container.resources.limits) {
          extended_resources = extended_resources || limit.first.view().find('/') != std::string_view::npos;
        }
      }
    }
    for (const Volume& volume : spec.volumes) {
      const VolumeSource& source = *volume.source;
      volumes = volumes || source.claim || source.ephemeral || source.gce || source.ebs || source.cinder ||
                source.portworx || source.azure;
    }
  }

  void note(const Workload& workload) {
    note(workload.spec.pod_template.spec);
    volumes = volumes || !workload.spec.claim_templates.empty();
  }
};

bool is_named(const Question& question, Kind kind, Symbol name) {
  return std::ranges::any_of(question.targets,
                             [&](const Target& target) { return target.kind == kind && target.name == name; });
}

bool spans_namespaces(const Question& question) {
  return question.all_namespaces ||
         std::ranges::any_of(question.targets, [](const Target& target) { return target.kind == Kind::node; });
}

// Calls `visit(const Workload&, Kind)` for each one, finished or not.
template <class Visit>
void for_each_workload(const Cluster& cluster, const Visit& visit) {
  cluster.for_each_table([&]<class T>(const Table<T>& table) {
    if constexpr (std::is_base_of_v<Workload, T>) {
      for (const T& workload : table.objects) visit(workload, T::kind);
    }
  });
}

// Errs on the side of reading: a workload that selects a pod in question, and every pod of such a workload, count too.
Uses uses_in_question(const Question& question, Cluster& cluster) {
  Uses uses;
  const std::set<Symbol> namespaces = namespaces_in_question(question);
  const bool wide = spans_namespaces(question);
  const bool only_pods_named =
      !question.targets.empty() &&
      std::ranges::all_of(question.targets, [](const Target& target) { return target.kind == Kind::pod; });
  std::vector<const Pod*> named;
  for (const Pod& pod : cluster.table<Pod>().objects) {
    if (!wide && !namespaces.contains(pod.meta.ns)) continue;
    if (only_pods_named && !is_named(question, Kind::pod, pod.meta.name)) continue;
    uses.note(pod.spec);
    if (only_pods_named) named.push_back(&pod);
  }
  for_each_workload(cluster, [&](const Workload& workload, Kind kind) {
    if (!wide && !namespaces.contains(workload.meta.ns)) return;
    const auto selected = [&](const Pod* pod) {
      return workload.spec.selector && workload.spec.selector->matches(*pod->meta.labels);
    };
    // A DaemonSet's pods land on any node that a fix adds.
    if (!only_pods_named || kind == Kind::daemon_set || std::ranges::any_of(named, selected)) uses.note(workload);
  });
  if (question.manifest) {
    for (const Pod* pod : question.manifest->all<Pod>()) uses.note(pod->spec);
    for_each_workload(*question.manifest, [&](const Workload& workload, Kind) { uses.note(workload); });
  }
  return uses;
}

}  // namespace

std::set<Symbol> namespaces_in_question(const Question& question) {
  std::set<Symbol> namespaces{question.ns};
  if (question.manifest) {
    for (const Pod* pod : question.manifest->all<Pod>()) namespaces.insert(pod->meta.ns);
    for_each_workload(*question.manifest, [&](const Workload& workload, Kind) { namespaces.insert(workload.meta.ns); });
  }
  return namespaces;
}

std::vector<Need> first_needs(const Question& question, Extent extent) {
  constexpr std::size_t most_namespaces_read_apart = 3;
  const bool wide = extent == Extent::everything || spans_namespaces(question) ||
                    namespaces_in_question(question).size() > most_namespaces_read_apart;
  std::vector<Need> needs;
  // A victim, or a pod that a fix moves, may be in any namespace, and its controller must be able to replace it.
  for (const Kind kind : {Kind::pod, Kind::node, Kind::namespace_, Kind::priority_class, Kind::runtime_class,
                          Kind::budget, Kind::daemon_set, Kind::deployment, Kind::replica_set, Kind::stateful_set,
                          Kind::job, Kind::limit_range, Kind::quota}) {
    needs.push_back({kind});
  }
  for (const Kind kind : {Kind::replication_controller, Kind::service, Kind::event}) needs.push_back({kind, wide});
  return needs;
}

std::vector<Need> further_needs(const Question& question, Extent extent, Cluster& cluster) {
  const Uses uses = extent == Extent::everything ? Uses{true, true} : uses_in_question(question, cluster);
  std::vector<Need> needs;
  if (uses.volumes) needs.assign(volume_needs.begin(), volume_needs.end());
  if (uses.devices) {
    needs.insert(needs.end(), device_needs.begin(), device_needs.end());
  } else if (uses.extended_resources) {
    needs.push_back({Kind::device_class});
  }
  return needs;
}

std::vector<Need> late_needs(const std::set<Kind>& missed, const Cluster& cluster) {
  const auto was_skipped = [&](const Need& need) {
    return !cluster.knows(need.kind) && cluster.gaps.at(need.kind).cause == Gap::Cause::not_needed;
  };
  const auto is_wanted = [&](const Need& need) { return missed.contains(need.kind) && was_skipped(need); };
  std::vector<Need> needs;
  for (const std::span<const Need> group : {std::span<const Need>(volume_needs), std::span<const Need>(device_needs)}) {
    if (std::ranges::any_of(group, is_wanted)) std::ranges::copy_if(group, std::back_inserter(needs), was_skipped);
  }
  return needs;
}

}  // namespace why
