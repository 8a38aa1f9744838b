#include <cctype>

#include "explain/fixes/nearness.h"
#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/triage/advice.h"
#include "explain/triage/unread_kinds.h"
#include "explain/workloads/owners/ownership.h"
#include "plugin/render/phrases.h"
#include "plugin/render/summaries.h"

namespace why {
namespace {

using Verdict = PodReport::Verdict;

std::string node_names(const std::vector<const Node*>& nodes) {
  std::vector<std::string> shown;
  shown.reserve(nodes.size());
  for (const Node* node : nodes) shown.push_back(node->meta.name.str());
  return some_of(shown);
}

// For the common case that the nearest nodes lack one resource and nothing else.
std::string shortage_summary(const PodReport& entry, const Shortage& e, const std::vector<NodeGroup>& groups) {
  std::int64_t largest = 0;
  for (std::size_t i = 0; i < entry.world.node_count(); ++i)
    largest = std::max(largest, entry.world.node_at(i).allocatable.get(e.resource));
  const std::string need = fmt::format("It needs {} {}", show_amount(e.resource, e.wanted), e.resource);
  if (largest == 0) return need + ", and no node has any.";
  if (e.wanted > largest)
    return fmt::format("{}, which is bigger than any node: the largest has {}.", need,
                       show_amount(e.resource, largest));
  if (e.wanted > e.allocatable) return need + ", and the nodes that are big enough refuse it for other reasons.";
  const std::string_view which = groups.size() == 1 ? "no node" : "no node that would otherwise take it";
  if (e.free <= 0) return fmt::format("{}, and it is all taken: {} has any free.", need, which);
  return fmt::format("{}, and {} has more than {} free.", need, which, show_amount(e.resource, e.free));
}

// For nodes that fail in several ways: all ways if there are two, else those of the nodes that the pod is meant for.
std::string mixed_summary(const PodReport& entry, const std::vector<NodeGroup>& groups) {
  const auto on = [&](const NodeGroup& group) {
    const std::string where =
        group.size() == 1 ? group[0]->node->meta.name.str() : counted(static_cast<std::int64_t>(group.size()), "node");
    return fmt::format("{}: {}.", where, labels_of(*group[0], entry));
  };
  if (groups.size() == 2) return fmt::format("On {} On {}", on(groups[0]), on(groups[1]));
  std::vector<std::string> selected;
  std::int64_t count = 0;
  for (const NodeGroup& group : groups) {
    if (!selects_node(entry.judged->spec, *group[0]->node)) continue;
    selected.push_back(on(group));
    count += static_cast<std::int64_t>(group.size());
  }
  if (selected.empty() || selected.size() > 2) return "The nearest miss is on " + on(groups[0]);
  return fmt::format("It selects {}. On {}", counted(count, "node"), fmt::join(selected, " On "));
}

std::string why_no_node(const PodReport& entry) {
  const Decision& decision = entry.decision;
  if (!decision.blockers.empty())
    return capitalised(phrase_of(decision.blockers[0].evidence, entry, nullptr).detail) + ".";
  std::vector<NodeGroup> groups = group_nodes(decision.nodes);
  std::erase_if(groups, [](const NodeGroup& group) {
    return group[0]->blockers.empty() || group[0]->blockers[0].as<NarrowedOut>() != nullptr;
  });
  if (groups.empty()) return "The node that it is tied to does not exist.";
  if (const auto claims = claims_far_apart(entry); claims.first != nullptr) {
    return fmt::format("Its claims {} and {} have their volumes in different places, and no node reaches both.",
                       claims.first->meta.name, claims.second->meta.name);
  }
  const NodeVerdict& nearest = *groups[0][0];
  const auto* shortage = nearest.blockers[0].as<Shortage>();
  const bool has_one_node = groups.size() == 1 && groups[0].size() == 1;
  if (has_one_node) {
    std::vector<std::string> details;
    for (const Blocker& blocker : nearest.blockers) {
      if (!is_echo(blocker, nearest.blockers))
        details.push_back(phrase_of(blocker.evidence, entry, nearest.node).detail);
    }
    if (details.size() <= 2 && (shortage == nullptr || decision.nodes.size() > 1)) {
      return fmt::format("Its only node, {}, refuses it: {}.", nearest.node->meta.name, listed(details));
    }
  }
  if (shortage != nullptr && nearest.blockers.size() == 1 && shortage->resource != names::pods)
    return shortage_summary(entry, *shortage, groups);
  if (groups.size() == 1)
    return fmt::format("No node fits, for the same reason everywhere: {}.", labels_of(nearest, entry));
  return "No node fits. " + mixed_summary(entry, groups);
}

std::string where_it_goes(const PodReport& entry, std::string_view subject) {
  const Decision& decision = entry.decision;
  if (decision.preemption) {
    std::vector<std::string> victims;
    for (const Pod* victim : decision.preemption->victims) victims.push_back(show_pod(*victim, entry.pod->meta.ns));
    return fmt::format("{} takes {} once preemption has evicted {}.", subject, decision.preemption->node->meta.name,
                       some_of(victims));
  }
  if (decision.outcome == Decision::Outcome::unknown)
    return fmt::format("Where it could go is not known: {}", doubts_text(decision.doubts, entry.world.cluster()));
  if (decision.outcome != Decision::Outcome::fits)
    return fmt::format("{} would stay Pending. {}", subject, why_no_node(entry));
  const std::int64_t feasible = std::ranges::count_if(decision.nodes, &NodeVerdict::fits);
  if (feasible == 1) return fmt::format("{} fits on {} alone.", subject, node_names(decision.best_nodes));
  return fmt::format("{} fits on {} of {} nodes; {} {}.", subject, feasible, decision.nodes.size(),
                     node_names(decision.best_nodes),
                     decision.best_nodes.size() == 1 ? "scores best" : "tie for the best score");
}

std::string why_still_starting(const PodReport& entry) {
  for (const ContainerStatus& status : entry.pod->status.init_containers) {
    const auto spec = std::ranges::find(*entry.pod->spec.init_containers, status.name, &Container::name);
    const bool is_sidecar = spec != entry.pod->spec.init_containers.end() && spec->is_sidecar();
    if (status.state.running && !is_sidecar)
      return fmt::format("Its init container {} is still running; its log shows what it waits for.", status.name);
  }
  return "Nothing shows a fault so far.";
}

std::string owner_remark(const PodReport& entry) {
  const OwnerReference* owner = top_owner(entry.world, *entry.pod);
  if (owner == nullptr) return "";
  const std::optional<Kind> kind = kind_named(owner->kind);
  const std::string name =
      kind ? ObjectRef{*kind, {}, owner->name}.str() : fmt::format("{} {}", owner->kind, owner->name);
  return entry.count > 1 ? fmt::format(" ({}, with {} more like it)", name, entry.count - 1)
                         : fmt::format(" ({})", name);
}

}  // namespace

std::string capitalised(std::string text) {
  // A name keeps its case; only plain words get a capital.
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (end != 0 && (end == std::string::npos || text[end] == ' ' || text[end] == ':') && !text.empty()) {
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  }
  return text;
}

std::string doubts_text(const Doubts& doubts, const Cluster& cluster) {
  std::vector<std::string> causes;
  std::set<Kind> unread;
  for (const Doubt& doubt : doubts) {
    if (std::ranges::count(causes, describe(doubt)) == 0) causes.push_back(describe(doubt));
    if (doubt.unread) unread.insert(*doubt.unread);
  }
  std::string text = listed(causes) + ".";
  for (const std::string& way : ways_to_read(cluster, unread)) text += fmt::format(" {}.", capitalised(way));
  return text;
}

Time pending_since(const PodReport& entry) {
  return entry.subject == PodReport::Subject::existing && entry.pod->is_pending() ? entry.pod->meta.created : Time{};
}

std::string headline_of(const PodReport& entry) {
  const Pod& pod = *entry.pod;
  const std::string who = fmt::format("{}{}", pod.meta.name, owner_remark(entry));
  if (entry.verdict == Verdict::not_pending) {
    if (pod.meta.terminating()) return who + " is being deleted.";
    return pod.is_finished()
               ? fmt::format("{} is not Pending: it has {}.", who, pod.status.phase == "Failed" ? "failed" : "finished")
               : fmt::format("{} is not Pending: it runs on {}.", who, pod.spec.node_name);
  }
  if (entry.subject != PodReport::Subject::existing) {
    const std::string_view fate = entry.stuck == false ? "would run" : "would not run";
    if (!entry.stuck) return fmt::format("Cannot tell whether {} would run.", who);
    if (entry.subject == PodReport::Subject::replacement) return fmt::format("The replacement of {} {}.", who, fate);
    return fmt::format("{} {}.", pod.meta.controller() != nullptr ? "A new pod" + owner_remark(entry) : who, fate);
  }
  const Time since = pending_since(entry);
  const std::int64_t age = since.is_set() ? entry.world.now().seconds - since.seconds : 0;
  const std::string state =
      age > 0 ? fmt::format("{} has been Pending for {}", who, show_duration(age)) : who + " is Pending";
  if (!entry.stuck) return state + ", and we cannot tell whether it will stay so.";
  if (entry.verdict == Verdict::starting)
    return fmt::format("{}: it has a node, {}, {}.", state, pod.spec.node_name,
                       entry.stuck == true ? "but cannot start" : "and is starting");
  if (entry.verdict == Verdict::fits && entry.stuck == true && !entry.obstacle)
    return state + ": the scheduler last found no node, though one fits now.";
  const std::vector<Fix>& fixes = entry.remedies.fixes;
  if (!fixes.empty() && fixes[0].harm == Harm::none) return state + ", but waiting should do.";
  return state + (entry.stuck == true ? " and will stay so." : ", but should not stay so.");
}

std::string summary_of(const PodReport& entry) {
  std::string obstacle = entry.obstacle ? capitalised(phrase_of(*entry.obstacle, entry.world).detail) + "." : "";
  const Symbol scheduler = entry.pod->spec.scheduler_name;
  switch (entry.verdict) {
    case Verdict::unschedulable:
    case Verdict::gated: return obstacle.empty() ? why_no_node(entry) : obstacle;
    case Verdict::preempts: return where_it_goes(entry, "It") + (obstacle.empty() ? "" : " " + obstacle);
    case Verdict::fits: return obstacle.empty() ? where_it_goes(entry, "It") : obstacle;
    case Verdict::no_scheduler:
      if (scheduler == names::default_scheduler)
        return "No scheduler has touched it since it was created: check that kube-scheduler is running.";
      return fmt::format("Its schedulerName is {}, and nothing shows that any scheduler serves that name.", scheduler);
    case Verdict::starting: return obstacle.empty() ? why_still_starting(entry) : obstacle;
    case Verdict::rejected: return obstacle;
    case Verdict::not_pending: return (obstacle.empty() ? "" : obstacle + " ") + where_it_goes(entry, "A replacement");
    case Verdict::unknown: break;
  }
  return "The answer depends on what we cannot see: " + doubts_text(entry.decision.doubts, entry.world.cluster());
}

std::string root_cause_of(const PodReport& entry) {
  if (entry.verdict == Verdict::unknown) return "cannot tell";
  if (entry.verdict == Verdict::no_scheduler) return "no scheduler";
  if (entry.verdict == Verdict::fits) return "fits, but the scheduler has not placed it";
  if (entry.obstacle) return phrase_of(*entry.obstacle, entry.world).label;
  if (!entry.decision.blockers.empty()) return phrase_of(entry.decision.blockers[0].evidence, entry, nullptr).label;
  const std::vector<NodeGroup> groups = group_nodes(entry.decision.nodes);
  return groups.empty() ? "no nodes" : labels_of(*groups[0][0], entry);
}

}  // namespace why
