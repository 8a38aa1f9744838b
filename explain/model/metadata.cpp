#include "explain/model/metadata.h"

#include <algorithm>
#include <array>

namespace why {

bool Annotations::keeps(std::string_view key) {
  static constexpr auto kept = std::to_array<std::string_view>({
      "argocd.argoproj.io/tracking-id",
      "autoscaling.keda.sh/paused-replicas",
      "cluster-autoscaler.kubernetes.io/safe-to-evict",
      "cluster.x-k8s.io/cluster-namespace",
      "cluster.x-k8s.io/owner-kind",
      "cluster.x-k8s.io/owner-name",
      "controller.kubernetes.io/pod-deletion-cost",
      "dapr.io/enabled",
      "deployment.kubernetes.io/revision",
      "deprecated.daemonset.template.generation",
      "eks.amazonaws.com/compute-type",
      "helm.sh/hook",
      "helm.sh/hook-weight",
      "karpenter.sh/do-not-disrupt",
      "kubernetes.io/config.mirror",
      "kubernetes.io/limit-ranger",
      "linkerd.io/inject",
      "meta.helm.sh/release-name",
      "pv.kubernetes.io/bind-completed",
      "resource.kubernetes.io/extended-resource-claim",
      "rollout.argoproj.io/revision",
      "scheduler.alpha.kubernetes.io/defaultTolerations",
      "scheduler.alpha.kubernetes.io/node-selector",
      "sidecar.istio.io/inject",
      "sidecar.istio.io/proxyCPU",
      "sidecar.istio.io/proxyMemory",
      "storage.alpha.kubernetes.io/migrated-plugins",
      "storageclass.beta.kubernetes.io/is-default-class",
      "storageclass.kubernetes.io/is-default-class",
      "vault.hashicorp.com/agent-inject",
      "volume.beta.kubernetes.io/storage-class",
      "volume.kubernetes.io/selected-node",
      "vpaUpdates",
  });
  return std::ranges::find(kept, key) != kept.end();
}

const OwnerReference* Metadata::controller() const {
  for (const OwnerReference& owner : owners) {
    if (owner.controller) return &owner;
  }
  return nullptr;
}

const Condition* find_condition(const std::vector<Condition>& conditions, std::string_view type) {
  for (const Condition& condition : conditions) {
    if (condition.type == type) return &condition;
  }
  return nullptr;
}

std::string ObjectRef::str() const { return fmt::format("{}/{}", info(kind).short_name, name); }

std::string full_name(const Metadata& meta) { return fmt::format("{}/{}", meta.ns, meta.name); }

}  // namespace why
