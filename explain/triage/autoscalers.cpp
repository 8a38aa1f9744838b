#include "explain/triage/autoscalers.h"

#include "explain/workloads/health.h"

namespace why {

bool is_from_karpenter(const Event& event) {
  return event.reason == "Nominated" ||
         (event.reason == "FailedScheduling" &&
          (event.reporter() == "karpenter" || event.message.view().starts_with("Failed to schedule pod,")));
}

AutoscalerWord autoscaler_word(const Cluster& cluster, const Pod& pod) {
  constexpr std::int64_t provisioning_patience = 900;  // Seconds; after that both give a node up themselves.
  AutoscalerWord word;
  std::set<Symbol> nominations;
  for (const Event* event : events_about(cluster, Kind::pod, pod.meta)) {
    const Symbol reason = event->reason;
    const bool by_karpenter = is_from_karpenter(*event);
    if (!by_karpenter && reason != "TriggeredScaleUp" && reason != "NotTriggerScaleUp" && reason != "FailedScaleUp")
      continue;
    if (reason == "Nominated") nominations.insert(event->message);
    if (word.event == nullptr)
      word = {by_karpenter ? "Karpenter" : "cluster-autoscaler", event,
              reason == "Nominated" || reason == "TriggeredScaleUp"};
  }
  if (word.is_adding_a_node) {
    word.is_struggling =
        nominations.size() > 2 || cluster.observed_at.seconds - word.event->last_seen().seconds > provisioning_patience;
    word.is_adding_a_node = !word.is_struggling;
  }
  return word;
}

}  // namespace why
