#include "explain/queues/batch_schedulers.h"

#include "explain/autoscalers/events.h"
#include "explain/model/values/text.h"
#include "explain/queues/gang.h"
#include "explain/workloads/owners/batch_owners.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

struct ServedSchedulers {
  explicit ServedSchedulers(const Cluster& cluster) {
    for (const Pod* pod : cluster.all<Pod>()) {
      if (names.contains(pod->spec.scheduler_name)) continue;
      const Condition* scheduled = find_condition(pod->status.conditions, "PodScheduled");
      if (pod->is_bound() || (scheduled != nullptr && scheduled->reason != "SchedulingGated"))
        names.insert(pod->spec.scheduler_name);
    }
  }

  std::unordered_set<Symbol> names;
};

void quote_kai_group(const WhatIf& world, const Pod& pod, QueueVerdict& verdict) {
  verdict.queue =
      pod.meta.labels->get(pod.meta.labels->contains("runai/queue") ? "runai/queue" : "kai.scheduler/queue");
  world.knows(Kind::kai_pod_group, pod.meta.ns);  // Asking has them read.
  const auto* group = world.find<KaiPodGroup>(pod.meta.ns, pod.meta.annotations->get("pod-group-name"));
  if (group == nullptr) return;
  verdict.entry = ref_to(*group);
  verdict.queue = group->spec.queue;
  if (group->status.scheduling_conditions.empty()) return;
  const SchedulingCondition& latest = group->status.scheduling_conditions.back();
  verdict.message = latest.reasons.empty() ? latest.message : latest.reasons[0].message;
  if (!latest.reasons.empty()) verdict.reason = latest.reasons[0].reason;
}

// Volcano says why it does not enqueue a PodGroup only in an event.
void quote_volcano_group(const WhatIf& world, const Pod& pod, QueueVerdict& verdict) {
  const auto* group =
      world.find<VolcanoPodGroup>(pod.meta.ns, pod.meta.annotations->get("scheduling.k8s.io/group-name"));
  if (group == nullptr) return;
  verdict.entry = ref_to(*group);
  verdict.queue = group->spec.queue;
  for (const Event* event : world.events_about(Kind::volcano_pod_group, group->meta)) {
    if (group->status.phase != "Pending" || event->type != "Normal" || event->reason != "Unschedulable") continue;
    verdict.message = event->message;
    return;
  }
}

// YuniKorn's reasons are Normal events, among others that only tell of progress.
bool is_refusal(const Event& event) {
  const bool has_the_reason = event.reason == "FailedScheduling" || event.reason == "Unschedulable" ||
                              event.reason == "PodUnschedulable" || event.reason == "FilteringFailed" ||
                              event.reason == "ApplicationFailed" || event.reason == "TaskRejected";
  const bool has_the_words = contains(event.message, "does not fit in") ||
                             contains(event.message, "Unschedulable request") ||
                             contains(event.message, "exceeds the available");
  return !autoscaler_behind(event) && (has_the_reason || has_the_words);
}

void quote_pod(const WhatIf& world, const Pod& pod, QueueVerdict& verdict) {
  const Condition* scheduled = find_condition(pod.status.conditions, "PodScheduled");
  if (scheduled != nullptr && scheduled->status == "False" && scheduled->reason != "SchedulingGated")
    verdict.message = scheduled->message;
  if (!verdict.message.empty() && verdict.system != QueueSystem::yunikorn) return;
  // Of YuniKorn's events, "PodUnschedulable" only repeats the condition.
  std::vector<const Event*> events = world.events_about(Kind::pod, pod.meta);
  std::stable_partition(events.begin(), events.end(),
                        [](const Event* each) { return each->reason != "PodUnschedulable"; });
  const auto refusal = std::ranges::find_if(events, [](const Event* each) { return is_refusal(*each); });
  if (refusal != events.end()) verdict.message = (*refusal)->message;
}

}  // namespace

QueueSystem system_of(const WhatIf& world, const Pod& pod) {
  const std::string_view scheduler = pod.spec.scheduler_name;
  if (contains(scheduler, "volcano")) return QueueSystem::volcano;
  if (contains(scheduler, "yunikorn")) return QueueSystem::yunikorn;
  if (scheduler == "kai-scheduler" || scheduler == "runai-scheduler") return QueueSystem::kai;
  const std::optional<ObjectRef> group = pod_group_of(world, pod);
  if (!group) return QueueSystem::other;
  return group->kind == Kind::pod_group ? QueueSystem::kubernetes : QueueSystem::coscheduling;
}

bool has_batch_scheduler(const Scheduler& scheduler, const WhatIf& world, const Pod& pod) {
  if (scheduler.profile_for(pod) != nullptr || system_of(world, pod) == QueueSystem::other) return false;
  const bool has_queues = pod.spec.scheduler_name == "volcano" && !world.cluster().all<VolcanoQueue>().empty();
  return has_queues || world.derived<ServedSchedulers>().names.contains(pod.spec.scheduler_name) ||
         reported_refusal(world, pod);
}

std::optional<QueueVerdict> reported_refusal(const WhatIf& world, const Pod& pod) {
  const ObjectRef owner = owner_or_self(world, pod);
  QueueVerdict verdict{.system = system_of(world, pod),
                       .cause = QueueCause::reported,
                       .object = batch_owner_of(world, owner).value_or(owner),
                       .scheduler = pod.spec.scheduler_name,
                       .since = pod.meta.created};
  if (verdict.system == QueueSystem::kai) quote_kai_group(world, pod, verdict);
  if (verdict.system == QueueSystem::volcano) quote_volcano_group(world, pod, verdict);
  if (verdict.system == QueueSystem::yunikorn) {
    for (const Symbol queue : {pod.meta.annotations->get("yunikorn.apache.org/queue"),
                               pod.meta.labels->get("yunikorn.apache.org/queue"), pod.meta.labels->get("queue")}) {
      if (verdict.queue.empty()) verdict.queue = queue;
    }
  }
  if (verdict.message.empty() && !is_simulated(pod)) quote_pod(world, pod, verdict);
  return verdict.message.empty() ? std::nullopt : std::optional(std::move(verdict));
}

bool is_refused_by_its_queue(const QueueVerdict& reported) {
  if (reported.system == QueueSystem::yunikorn)
    return contains(reported.message, "queue") || contains(reported.message, "quota");
  return reported.system == QueueSystem::kai &&
         (reported.reason == "QueueDoesNotExist" || reported.reason == "OverLimit" ||
          reported.reason == "NonPreemptibleOverQuota" || contains(reported.message, "quota"));
}

bool has_private_resource(const WhatIf& world, const Pod& pod) {
  const std::optional<QueueVerdict> reported = reported_refusal(world, pod);
  return std::ranges::any_of(world.resident(pod).load->request.scalars, [&](const auto& request) {
    const Symbol resource = request.first;
    if (reported && contains(reported->message, resource)) return false;
    return std::ranges::none_of(world.cluster().all<Node>(),
                                [&](const Node* node) { return node->status.allocatable->contains(resource); });
  });
}

}  // namespace why
