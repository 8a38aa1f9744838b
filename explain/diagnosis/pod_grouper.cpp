#include "explain/diagnosis/pod_grouper.h"

#include "explain/model/names.h"
#include "explain/scheduler/attempt.h"
#include "explain/simulation/pod_classes.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

// Past this many diagnoses for one answer, a further pod counts into the latest one of its template.
constexpr std::size_t most_diagnosed = 40;
// A diagnosis keeps the blockers of every node. Past so many of those, pods of further templates get none.
constexpr std::size_t most_node_verdicts = 60'000;

auto state_of(const PodDiagnosis& diagnosis) {
  const auto* fault = diagnosis.obstacle ? std::get_if<StartupFault>(&*diagnosis.obstacle) : nullptr;
  const Symbol faulty_node =
      fault != nullptr && !fault->follows_the_release() ? diagnosis.pod->spec.node_name : Symbol();
  return std::tuple(diagnosis.verdict, diagnosis.subject, diagnosis.is_obstructed(), diagnosis.awaits_a_node(),
                    fault != nullptr ? std::optional(fault->what) : std::nullopt, faulty_node,
                    signature_of(diagnosis.decision.blockers));
}

// How many nodes fail in each way. The pods of a DaemonSet are compared by their own nodes.
std::map<Signature, int> ways_to_fail(const PodDiagnosis& diagnosis) {
  if (!diagnosis.own_nodes.empty()) return {{signature_of(diagnosis.own_nodes[0].blockers), 1}};
  std::map<Signature, int> counts;
  for (const NodeVerdict& node : diagnosis.decision.nodes) ++counts[signature_of(node.blockers)];
  return counts;
}

}  // namespace

bool have_same_template(const Pod& left, const Pod& right) {
  return left.meta.ns == right.meta.ns && left.meta.controller() != nullptr && left.meta.owners == right.meta.owners &&
         left.meta.labels->get(names::revision_hash) == right.meta.labels->get(names::revision_hash);
}

bool have_same_diagnosis(const PodDiagnosis& left, const PodDiagnosis& right) {
  return state_of(left) == state_of(right) && ways_to_fail(left) == ways_to_fail(right);
}

void PodGrouper::count_into(PodDiagnosis& group, Symbol name) {
  ++group.count;
  if (name.empty()) return;
  group.alike.push_back(name);
  counted_.emplace(group.pod->meta.ns, name);
}

bool PodGrouper::try_to_join(const WhatIf& world, const Pod& pod, Symbol name) {
  if (is_counted(pod.meta.ns, name)) return true;
  if (pod.is_bound() || groups_.empty()) return false;
  // A DaemonSet's pod is judged on its own node alone.
  std::optional<NodeVerdict> own;
  if (const NodeState* node = controller_traits_of(pod).one_pod_per_node ? world.node(daemon_node(pod)) : nullptr) {
    Attempt attempt(scheduler_.cycle_for(world, pod));
    own = {node->node, attempt.check(*node, Attempt::Depth::everything).blockers};
  }
  const std::span<PodDiagnosis> latest = std::span(groups_).last(std::min(groups_.size(), most_diagnosed));
  for (auto group = latest.rbegin(); group != latest.rend(); ++group) {
    const Pod& other = *group->judged;
    const bool is_sibling = have_same_template(other, pod);
    const bool is_related = is_sibling || (ignores_owners_ && other.meta.ns == pod.meta.ns);
    if (!is_related || other.is_bound() || is_simulated(other) != is_simulated(pod)) continue;
    const bool fails_alike = own && !group->own_nodes.empty() && !own->blockers.empty() &&
                             signature_of(own->blockers) == signature_of(group->own_nodes[0].blockers);
    const bool are_many = groups_.size() >= most_diagnosed || std::cmp_greater_equal(group->count, 2 * most_diagnosed);
    const bool is_one_of_many = are_many && is_sibling && !own && group->verdict != PodDiagnosis::Verdict::fits;
    if (!fails_alike && !is_one_of_many && !have_same_needs(world, other, pod)) continue;
    if (own) group->own_nodes.push_back(std::move(*own));
    count_into(*group, name);
    return true;
  }
  return false;
}

void PodGrouper::add(PodDiagnosis diagnosis) {
  const Symbol ns = diagnosis.pod->meta.ns;
  const Symbol name = diagnosis.subject != PodDiagnosis::Subject::new_pod ? diagnosis.pod->meta.name : Symbol();
  if (is_counted(ns, name)) return;
  for (PodDiagnosis& group : groups_) {
    if (group.pod == diagnosis.pod) return;
    if (!have_same_template(*group.pod, *diagnosis.pod) || !have_same_diagnosis(group, diagnosis)) continue;
    group.own_nodes.insert(group.own_nodes.end(), diagnosis.own_nodes.begin(), diagnosis.own_nodes.end());
    count_into(group, name);
    return;
  }
  if (!name.empty()) counted_.emplace(ns, name);
  for (const Symbol other : diagnosis.alike) counted_.emplace(ns, other);
  groups_.push_back(std::move(diagnosis));
}

void PodGrouper::add(const WhatIf& world, const Pod& pod) {
  if (!try_to_join(world, pod, pod.meta.name)) add(diagnose(scheduler_, world, pod));
}

bool only_fails_later(const PodDiagnosis& now, const Forecast& forecast) {
  if (now.obstacle) return false;
  const bool fits = now.verdict == PodDiagnosis::Verdict::fits && now.recorded == nullptr;
  return fits || now.verdict == PodDiagnosis::Verdict::preempts ||
         (now.awaits_a_node() && !forecast.autoscaled.empty());
}

void add_held_pods(PodGrouper& grouper, const Scheduler& scheduler, const WhatIf& start, const Forecast& forecast) {
  std::unordered_map<const Pod*, const Pod*> replaced;  // By its replacement.
  for (const Displacement& each : forecast.displaced) {
    if (!is_simulated(*each.pod)) replaced[each.replacement] = each.pod;
  }
  std::size_t diagnoses_left =
      std::max(most_diagnosed, most_node_verdicts / std::max<std::size_t>(start.node_count(), 1));
  for (const Pod* pod : forecast.unschedulable_pods) {
    const auto original = replaced.find(pod);
    const Pod* stored = is_simulated(*pod) ? nullptr : start.cluster().find<Pod>(pod->meta.ns, pod->meta.name);
    const Pod* known = original != replaced.end() ? original->second : stored;
    // A pod that is Pending already is judged as things are, so that our message can be compared with the scheduler's.
    const WhatIf& world = known == pod ? start : forecast.end;
    if (grouper.try_to_join(world, *pod, known != nullptr ? known->meta.name : Symbol())) continue;
    if (diagnoses_left == 0) continue;
    --diagnoses_left;
    PodDiagnosis diagnosis = diagnose(scheduler, world, *pod);
    if (known == pod && only_fails_later(diagnosis, forecast)) diagnosis = diagnose(scheduler, forecast.end, *pod);
    if (original != replaced.end()) {
      diagnosis.pod = known;
      diagnosis.subject = PodDiagnosis::Subject::replacement;
    }
    grouper.add(std::move(diagnosis));
  }
  for (const Obstacle& obstacle : forecast.obstacles) {
    const auto* fault = std::get_if<StartupFault>(&obstacle);
    if (const auto* refusal = std::get_if<Refusal>(&obstacle)) {
      grouper.add({.world = forecast.end,
                   .pod = refusal->pod,
                   .judged = refusal->pod,
                   .subject = PodDiagnosis::Subject::new_pod,
                   .verdict = PodDiagnosis::Verdict::rejected,
                   .obstacle = obstacle});
    } else if (fault != nullptr && fault->pod->is_pending()) {
      PodDiagnosis diagnosis = diagnose(scheduler, is_simulated(*fault->pod) ? forecast.end : start, *fault->pod);
      diagnosis.obstacle = obstacle;
      grouper.add(std::move(diagnosis));
    }
  }
}

}  // namespace why
