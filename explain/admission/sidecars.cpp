#include "explain/admission/sidecars.h"

#include "explain/model/names.h"

namespace why {
namespace {

// Whether an object asks for injection, declines it, or says nothing.
using InjectionWish = std::optional<bool>;

InjectionWish wish_in(Symbol value) {
  if (value.empty()) return std::nullopt;
  return value == "true" || value == "enabled" || value == "ingress";
}

InjectionWish istio_wish_of_pod(const Metadata& meta) {
  static const Symbol key = "sidecar.istio.io/inject";
  if (meta.labels->contains(key)) return wish_in(meta.labels->get(key));
  if (wish_in(meta.annotations->get(key)) == false) return false;
  return meta.labels->contains("istio.io/rev") ? InjectionWish(true) : std::nullopt;
}

InjectionWish istio_wish_of_namespace(const Metadata& meta) {
  if (meta.name == "kube-system" || meta.name == "kube-public" || meta.name == "kube-node-lease") return false;
  if (const InjectionWish wish = wish_in(meta.labels->get("istio-injection"))) return wish;
  return meta.labels->contains("istio.io/rev") ? InjectionWish(true) : std::nullopt;
}

InjectionWish linkerd_wish(const Metadata& meta) { return wish_in(meta.annotations->get("linkerd.io/inject")); }
InjectionWish vault_wish(const Metadata& meta) {
  return wish_in(meta.annotations->get("vault.hashicorp.com/agent-inject")).value_or(false);
}
InjectionWish dapr_wish(const Metadata& meta) {
  return wish_in(meta.annotations->get("dapr.io/enabled")).value_or(false);
}
InjectionWish no_wish(const Metadata& /*meta*/) { return std::nullopt; }

// One request or limit of a sidecar.
struct SidecarSize {
  std::string_view annotation;  // By which a pod sets it.
  std::string_view usual;       // The injector's default; empty if it has none.
};

struct Injector {
  std::string_view prefix;  // Of the names of its containers.
  std::string_view sidecar;
  InjectionWish (*wish_of_pod)(const Metadata&) = no_wish;
  InjectionWish (*wish_of_namespace)(const Metadata&) = no_wish;
  bool is_mesh = false;  // A mesh leaves pods on the host's network alone.
  bool namespace_has_veto = false;
  bool annotations_replace_defaults = false;  // One annotation of a size drops the other three defaults.
  std::string_view init_container;            // One that is sized like the sidecar.
  std::string_view init_only_annotation;      // If it is "true", the pod gets the init container alone.
  std::array<SidecarSize, 4> sizes;           // The requests of cpu and memory, then their limits.
};

constexpr auto injectors = std::to_array<Injector>({
    {.prefix = "istio-",
     .sidecar = "istio-proxy",
     .wish_of_pod = istio_wish_of_pod,
     .wish_of_namespace = istio_wish_of_namespace,
     .is_mesh = true,
     .namespace_has_veto = true,
     .annotations_replace_defaults = true,
     .sizes = {{{"sidecar.istio.io/proxyCPU", "100m"},
                {"sidecar.istio.io/proxyMemory", "128Mi"},
                {"sidecar.istio.io/proxyCPULimit", "2"},
                {"sidecar.istio.io/proxyMemoryLimit", "1Gi"}}}},
    {.prefix = "linkerd-",
     .sidecar = "linkerd-proxy",
     .wish_of_pod = linkerd_wish,
     .wish_of_namespace = linkerd_wish,
     .is_mesh = true,
     .sizes = {{{"config.linkerd.io/proxy-cpu-request", ""},
                {"config.linkerd.io/proxy-memory-request", ""},
                {"config.linkerd.io/proxy-cpu-limit", ""},
                {"config.linkerd.io/proxy-memory-limit", ""}}}},
    {.prefix = "vault-agent",
     .sidecar = "vault-agent",
     .wish_of_pod = vault_wish,
     .init_container = "vault-agent-init",
     .init_only_annotation = "vault.hashicorp.com/agent-pre-populate-only",
     .sizes = {{{"vault.hashicorp.com/agent-requests-cpu", "250m"},
                {"vault.hashicorp.com/agent-requests-mem", "64Mi"},
                {"vault.hashicorp.com/agent-limits-cpu", "500m"},
                {"vault.hashicorp.com/agent-limits-mem", "128Mi"}}}},
    {.prefix = "daprd",
     .sidecar = "daprd",
     .wish_of_pod = dapr_wish,
     .sizes = {{{"dapr.io/sidecar-cpu-request", ""},
                {"dapr.io/sidecar-memory-request", ""},
                {"dapr.io/sidecar-cpu-limit", ""},
                {"dapr.io/sidecar-memory-limit", ""}}}},
});

bool has_size_annotation(const Injector& injector, const Metadata& meta) {
  return std::ranges::any_of(injector.sizes,
                             [&](const SidecarSize& size) { return meta.annotations->contains(size.annotation); });
}

// Sets the request or limit at `position` of Injector::sizes. Text that is no quantity removes it.
void set_size(Resources& resources, std::size_t position, std::string_view text) {
  ResourceList& list = position < 2 ? resources.requests : resources.limits;
  const Symbol resource = position % 2 == 0 ? names::cpu : names::memory;
  if (const std::optional<Quantity> amount = Quantity::parse(text)) {
    list[resource] = *amount;
  } else {
    list.erase(resource);
  }
}

bool has_container(const PodSpec& spec, Symbol name) {
  return std::ranges::count(*spec.containers, name, &Container::name) > 0 ||
         std::ranges::count(*spec.init_containers, name, &Container::name) > 0;
}

// A stored pod, and the template that it was made from.
struct InjectionWitness {
  const Pod* pod;
  const PodTemplate* origin;

  bool was_given(Symbol name) const { return has_container(pod->spec, name) && !has_container(origin->spec, name); }
};
using InjectionWitnesses = std::vector<InjectionWitness>;

const Workload* controller_with_template_of(const Cluster& cluster, const Pod& pod) {
  const Symbol name = pod.meta.controller()->name;
  if (pod.is_controlled_by(Kind::replica_set)) return cluster.find<ReplicaSet>(pod.meta.ns, name);
  if (pod.is_controlled_by(Kind::job)) return cluster.find<Job>(pod.meta.ns, name);
  const auto* set = pod.is_controlled_by(Kind::stateful_set) ? cluster.find<StatefulSet>(pod.meta.ns, name) : nullptr;
  return set != nullptr && pod.meta.labels->get(names::revision_hash) == set->status.update_revision ? set : nullptr;
}

// One pod of each controller, the newest first.
InjectionWitnesses injection_witnesses(const Cluster& cluster, Symbol ns) {
  constexpr std::size_t enough = 100;
  InjectionWitnesses witnesses;
  std::set<Symbol> controllers;
  for (const Pod* pod : cluster.in_namespace<Pod>(ns)) {
    const OwnerReference* owner = pod->meta.controller();
    if (owner == nullptr || !pod->is_active() || pod->spec.host_network || controllers.contains(owner->name)) continue;
    const Workload* controller = controller_with_template_of(cluster, *pod);
    if (controller == nullptr) continue;
    controllers.insert(owner->name);
    witnesses.push_back({pod, &controller->spec.pod_template});
    if (witnesses.size() == enough) break;
  }
  std::stable_sort(witnesses.begin(), witnesses.end(), [](const auto& left, const auto& right) {
    return left.pod->meta.created > right.pod->meta.created;
  });
  return witnesses;
}

// The witnesses of each namespace that has been asked about.
class KnownWitnesses {
 public:
  explicit KnownWitnesses(const Cluster& cluster) : cluster_(&cluster) {}

  const InjectionWitnesses& in(Symbol ns) const {
    const auto [entry, is_new] = by_namespace_.try_emplace(ns);
    if (is_new) entry->second = injection_witnesses(*cluster_, ns);
    return entry->second;
  }

 private:
  const Cluster* cluster_;
  mutable std::unordered_map<Symbol, InjectionWitnesses> by_namespace_;
};

bool would_inject(const Injector& injector, const Pod& pod, const Namespace* space, const InjectionWitnesses& witnesses,
                  bool has_no_precedent) {
  const InjectionWish own = injector.wish_of_pod(pod.meta);
  const InjectionWish shared = space != nullptr ? injector.wish_of_namespace(space->meta) : std::nullopt;

  if ((injector.is_mesh && pod.spec.host_network) || (injector.namespace_has_veto && shared == false)) return false;
  if (own) return *own;
  if (shared) return *shared;
  std::set<bool> outcomes;  // For the pods that said nothing either.
  for (const InjectionWitness& witness : witnesses) {
    if (!injector.wish_of_pod(witness.origin->meta)) outcomes.insert(witness.was_given(injector.sidecar));
  }
  return has_no_precedent && outcomes == std::set{true};
}

void copy_injected(const InjectionWitness& witness, const std::function<bool(Symbol)>& is_wanted, PodSpec& spec,
                   std::vector<std::string>& added) {
  for (const auto list : {&PodSpec::containers, &PodSpec::init_containers}) {
    for (const Container& seen : witness.pod->spec.*list) {
      if (!witness.was_given(seen.name) || has_container(spec, seen.name) || !is_wanted(seen.name)) continue;
      (spec.*list).edit().push_back(seen);
      added.push_back(seen.name.str());
    }
  }
}

// A stored pod that got the injector's sidecar at the cluster's own default size; null if there is none.
const InjectionWitness* witness_of(const Injector& injector, const InjectionWitnesses& witnesses) {
  const auto found = std::ranges::find_if(witnesses, [&](const InjectionWitness& witness) {
    return witness.was_given(injector.sidecar) && !has_size_annotation(injector, witness.origin->meta);
  });
  return found != witnesses.end() ? &*found : nullptr;
}

Resources annotated_resources(const Injector& injector, const Metadata& meta, Resources resources) {
  if (injector.annotations_replace_defaults && has_size_annotation(injector, meta)) resources = Resources();
  for (std::size_t i = 0; i < injector.sizes.size(); ++i) {
    if (const Symbol* text = meta.annotations->find(injector.sizes.at(i).annotation)) set_size(resources, i, *text);
  }
  return resources;
}

Resources default_resources(const Injector& injector, const InjectionWitness* witness) {
  if (witness != nullptr) {
    for (const Container* container : all_containers(witness->pod->spec)) {
      if (container->name == injector.sidecar) return container->resources;
    }
  }
  Resources resources;
  for (std::size_t i = 0; i < injector.sizes.size(); ++i) set_size(resources, i, injector.sizes.at(i).usual);
  return resources;
}

void inject_as(const Injector& injector, const InjectionWitness* witness, Pod& pod, std::vector<std::string>& added) {
  const Resources resources = default_resources(injector, witness);
  if (pod.meta.annotations->get(injector.init_only_annotation) == "true") {
    if (has_container(pod.spec, injector.init_container)) return;
    pod.spec.init_containers.edit().push_back({.name = injector.init_container, .resources = resources});
    added.emplace_back(injector.init_container);
  } else if (witness != nullptr) {
    const auto is_its_own = [&](Symbol name) { return name.view().starts_with(injector.prefix); };
    copy_injected(*witness, is_its_own, pod.spec, added);
  } else {
    pod.spec.containers.edit().push_back({.name = injector.sidecar, .resources = resources});
    added.emplace_back(injector.sidecar);
  }
}

// Istio lays a container with the image "auto" over the sidecar that it injects, so what it does not state is Istio's.
void merge_with_injected(Container& written, const Resources& injected) {
  for (const auto side : {&Resources::requests, &Resources::limits}) {
    for (const auto& [resource, amount] : injected.*side) {
      if (!(written.resources.*side).contains(resource)) (written.resources.*side)[resource] = amount;
    }
  }
}

void size_sidecar(const Injector& injector, const InjectionWitness* witness, Pod& pod,
                  std::vector<std::string>& added) {
  for (const auto list : {&PodSpec::containers, &PodSpec::init_containers}) {
    if ((pod.spec.*list).empty()) continue;
    for (Container& container : (pod.spec.*list).edit()) {
      const bool is_init = !injector.init_container.empty() && container.name == injector.init_container;
      if (container.name != injector.sidecar && !is_init) continue;
      if (container.image == "auto") {
        merge_with_injected(container, annotated_resources(injector, pod.meta, default_resources(injector, witness)));
        added.push_back(container.name.str());
      } else {
        container.resources = annotated_resources(injector, pod.meta, container.resources);
      }
    }
  }
}

}  // namespace

std::vector<std::string> inject_sidecars(const WhatIf& world, Pod& pod, bool has_no_precedent) {
  const InjectionWitnesses& witnesses = world.derived<KnownWitnesses>().in(pod.meta.ns);
  const auto* space = world.find<Namespace>({}, pod.meta.ns);
  std::vector<std::string> added;
  for (const Injector& injector : injectors) {
    const InjectionWitness* witness = witness_of(injector, witnesses);
    if (!has_container(pod.spec, injector.sidecar) && would_inject(injector, pod, space, witnesses, has_no_precedent))
      inject_as(injector, witness, pod, added);
    size_sidecar(injector, witness, pod, added);
  }

  const auto is_given_to_all = [&](Symbol name) {
    return std::ranges::none_of(injectors,
                                [&](const Injector& each) { return name.view().starts_with(each.prefix); }) &&
           std::ranges::all_of(witnesses, [&](const InjectionWitness& each) { return each.was_given(name); });
  };
  if (has_no_precedent && !witnesses.empty()) copy_injected(witnesses[0], is_given_to_all, pod.spec, added);
  return added;
}

}  // namespace why
