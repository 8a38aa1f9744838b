#include "explain/admission/quota.h"

#include "explain/model/names.h"

namespace why {
namespace {

bool looks_across_namespaces(const Affinity& affinity) {
  const auto crosses = [](const PodAffinityTerm& term) { return !term.namespaces.empty() || term.namespace_selector; };
  return std::ranges::any_of(std::array{&affinity.pod, &affinity.anti}, [&](const PodAffinity* side) {
    return std::ranges::any_of(side->required, crosses) ||
           std::ranges::any_of(side->preferred, crosses, &WeightedPodTerm::term);
  });
}

bool is_in_scope(const QuotaScope& test, const PodSpec& spec) {
  if (test.scope == "Terminating") return spec.active_deadline_seconds.has_value();
  if (test.scope == "NotTerminating") return !spec.active_deadline_seconds;
  if (test.scope == "BestEffort") return quality_of_service(spec) == "BestEffort";
  if (test.scope == "NotBestEffort") return quality_of_service(spec) != "BestEffort";
  if (test.scope == "CrossNamespacePodAffinity") return looks_across_namespaces(*spec.affinity);
  return test.scope == "PriorityClass" &&
         Requirement{{}, test.op, test.values}.accepts(spec.priority_class.empty() ? nullptr : &spec.priority_class);
}

bool quota_covers(const Quota& quota, const Pod& pod) {
  return std::ranges::all_of(quota.spec.scopes,
                             [&](Symbol scope) {
                               return is_in_scope({scope, names::exists}, pod.spec);
                             }) &&
         std::ranges::all_of(quota.spec.scope_selector.expressions,
                             [&](const auto& test) { return is_in_scope(test, pod.spec); });
}

ResourceList pod_usage(const WhatIf& world, const Pod& pod) {
  ResourceList usage{{names::pods, Quantity::of_units(1)}, {"count/pods", Quantity::of_units(1)}};
  for (const auto& [name, amount] : total_request(pod, world.rules())) {
    usage[fmt::format("requests.{}", name)] = amount;
    if (!is_extended_resource(name)) usage[name] = amount;
  }
  for (const auto& [name, amount] : total_limit(pod, world.rules())) usage[fmt::format("limits.{}", name)] = amount;
  return usage;
}

void add_claim_usage(ResourceList& usage, const VolumeClaim& claim) {
  for (const std::string& prefix :
       {std::string(), fmt::format("{}.storageclass.storage.k8s.io/", claim.class_name())}) {
    usage[prefix + "persistentvolumeclaims"] += Quantity::of_units(1);
    usage[prefix + "requests.storage"] += claim.size();
  }
  usage["count/persistentvolumeclaims"] += Quantity::of_units(1);
}

// A quota on cpu or memory demands that every container state it.
std::string unstated_resources(const Quota& quota, const Pod& pod) {
  std::vector<std::string> complaints;
  if (!pod.spec.resources->requests.empty() || !pod.spec.resources->limits.empty()) return "";
  for (const auto& entry : quota.spec.hard) {
    const std::string_view name = entry.first;
    const Symbol resource = name.substr(name.find('.') + 1);
    if (resource != names::cpu && resource != names::memory) continue;
    std::vector<Symbol> silent;
    for (const auto* containers : {&pod.spec.containers, &pod.spec.init_containers}) {
      for (const Container& container : *containers) {
        const Resources& stated = container.resources;
        if (!(name.starts_with("limits.") ? stated.limits : stated.requests).contains(resource))
          silent.push_back(container.name);
      }
    }
    if (!silent.empty()) complaints.push_back(fmt::format("{} for: {}", name, fmt::join(silent, ",")));
  }
  return fmt::format("{}", fmt::join(complaints, "; "));
}

std::optional<Refusal> excess(const Quota& quota, const ResourceList& used, const ResourceList& wanted) {
  Refusal refusal{.by = ref_to(quota), .wanted = wanted};
  std::array<std::vector<std::string>, 3> columns;
  for (const auto& [name, limit] : quota.spec.hard) {
    if (wanted.get(name).is_zero() || used.get(name) + wanted.get(name) <= limit) continue;
    refusal.lacking[name] = used.get(name) + wanted.get(name) - limit;
    columns[0].push_back(fmt::format("{}={}", name, wanted.get(name).str()));
    columns[1].push_back(fmt::format("{}={}", name, used.get(name).str()));
    columns[2].push_back(fmt::format("{}={}", name, limit.str()));
  }
  if (refusal.lacking.empty()) return std::nullopt;
  refusal.message = fmt::format("exceeded quota: {}, requested: {}, used: {}, limited: {}", quota.meta.name,
                                fmt::join(columns[0], ","), fmt::join(columns[1], ","), fmt::join(columns[2], ","));
  return refusal;
}

void charge(ResourceList& used, const ResourceList& usage, int sign) {
  for (const auto& [name, amount] : usage) used[name] = sign > 0 ? used.get(name) + amount : used.get(name) - amount;
}

}  // namespace

std::string_view quality_of_service(const PodSpec& spec) {
  std::vector<const Resources*> all;
  for (const Container& container : spec.containers) all.push_back(&container.resources);
  for (const Container& container : spec.init_containers) all.push_back(&container.resources);
  if (!spec.resources->requests.empty()) all = {&*spec.resources};
  bool any = false;
  bool guaranteed = true;
  for (const Resources* resources : all) {
    for (const Symbol name : {names::cpu, names::memory}) {
      const Quantity limit = resources->limits.get(name);
      any = any || !limit.is_zero() || !resources->requests.get(name).is_zero();
      guaranteed = guaranteed && !limit.is_zero() && resources->requests.get(name) == limit;
    }
  }
  if (!any) return "BestEffort";
  return guaranteed ? "Guaranteed" : "Burstable";
}

std::optional<Refusal> QuotaLedger::refusal(const WhatIf& world, const Pod& pod,
                                            const std::vector<VolumeClaim>& claims) {
  for (const Quota* quota : world.list<Quota>(pod.meta.ns)) {
    if (!claims.empty() && quota->spec.scopes.empty() && quota->spec.scope_selector.expressions.empty()) {
      ResourceList used;
      ResourceList wanted;
      for (const VolumeClaim* claim : world.list<VolumeClaim>(pod.meta.ns)) add_claim_usage(used, *claim);
      for (const VolumeClaim& claim : claims) add_claim_usage(wanted, claim);
      if (auto refused = excess(*quota, used, wanted)) return refused;
    }
    if (!quota_covers(*quota, pod)) continue;
    if (const std::string unstated = unstated_resources(*quota, pod); !unstated.empty()) {
      return Refusal{ref_to(*quota), fmt::format("failed quota: {}: must specify {}", quota->meta.name, unstated)};
    }
    const auto [entry, is_new] = used_by_pods_.try_emplace(quota);
    for (const Pod* other : is_new ? world.pods_in(pod.meta.ns) : std::vector<const Pod*>()) {
      const bool is_overdue = other->meta.terminating() && other->meta.deleted < world.now();
      if (quota_covers(*quota, *other) && !is_overdue) charge(entry->second, pod_usage(world, *other), 1);
    }
    if (auto refused = excess(*quota, entry->second, pod_usage(world, pod))) return refused;
  }
  return std::nullopt;
}

void QuotaLedger::record(const WhatIf& world, const Pod& pod, int sign) {
  if (pod.meta.terminating() && pod.meta.deleted < world.now()) return;  // Overdue pods are not charged.
  for (auto& [quota, used] : used_by_pods_) {
    if (quota->meta.ns == pod.meta.ns && quota_covers(*quota, pod)) charge(used, pod_usage(world, pod), sign);
  }
}

}  // namespace why
