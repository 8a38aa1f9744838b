#include "plugin/render/notes.h"

#include "explain/fixes/nearness.h"
#include "explain/fixes/proposal.h"
#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/scheduler/plugins/plugins.h"
#include "explain/scheduler/plugins/volume_matching.h"
#include "explain/workloads/health.h"
#include "explain/workloads/owners/ownership.h"
#include "plugin/render/autoscaler_phrases.h"
#include "plugin/render/phrases.h"
#include "plugin/render/request_notes.h"
#include "plugin/render/summaries.h"

namespace why {
namespace {

// Each returns one note for the first node that has such a blocker, or nothing.
struct Annotator {
  const PodReport& entry;
  const Node* node;
  const WhatIf& world = entry.world;
  const Pod& pod = *entry.judged;

  std::string labels_in_use(Symbol key, const std::vector<Symbol>& wanted) const {
    std::map<Symbol, int> counts;
    for (const NodeVerdict& each : entry.decision.nodes) {
      if (const Symbol* value = each.node->label(key)) ++counts[*value];
    }
    if (std::ranges::any_of(wanted, [&](Symbol value) { return counts.contains(value); })) return "";
    std::vector<std::string> found;
    for (const auto& [value, count] : counts)
      found.push_back(fmt::format("{} ({})", value.empty() ? "\"\"" : value.view(), count));
    std::string note = found.empty() ? fmt::format("No node has the label {}.", key)
                                     : fmt::format("No node has {}; the nodes' values are {}.",
                                                   show_label(key, wanted[0]), some_of(found, 5));
    const auto meant = intended_labels(world, key, wanted[0]);
    return meant.empty() ? note : fmt::format("{} Was {} meant?", note, show_label(meant[0].first, meant[0].second));
  }

  std::string operator()(const SelectorMismatch& e) const { return labels_in_use(e.key, {e.wanted}); }
  std::string operator()(const AffinityMismatch& e) const {
    const Requirement* test = e.requirement;
    const bool lists_values =
        test != nullptr && test->op == names::in && test->key != names::name_field && !test->values.empty();
    return lists_values ? labels_in_use(test->key, test->values) : "";
  }
  std::string operator()(const PortTaken& e) const {
    if (!pod.spec.host_network) return "";
    return fmt::format("With hostNetwork, containerPort {} is a host port too, whether or not hostPort is written.",
                       e.port->host_port);
  }
  std::string operator()(const Shortage& e) const { return shortage_note(entry, e, *node); }

  std::string operator()(const SkewTooHigh& e) const {
    const SpreadConstraint& constraint = e.counts->constraint;
    std::vector<std::pair<int, Symbol>> domains;
    for (const auto& [domain, count] : e.counts->by_domain) domains.emplace_back(count, domain);
    std::sort(domains.begin(), domains.end());
    std::vector<std::string> shown;
    for (const auto& [count, domain] : domains) shown.push_back(fmt::format("{} has {}", show_value(domain), count));
    const std::string kind = show_topology(constraint.topology_key);
    const std::string counted_pods = constraint.selector ? "Pods " + show_selector(*constraint.selector) : "Pods";
    std::string note = fmt::format("{} by {}: {}.", counted_pods, kind, some_of(shown, 5));
    if (std::cmp_less(domains.size(), constraint.min_domains.value_or(1))) {
      return fmt::format("{} minDomains is {} and there are only {}, so the least count is taken as 0.", note,
                         constraint.min_domains.value_or(1), domains.size());
    }
    for (const NodeGroup& group : group_nodes(entry.decision.nodes)) {
      for (const NodeVerdict* each : group) {
        const Symbol* domain = each->node->label(constraint.topology_key);
        if (domain == nullptr || domains.empty() || *domain != domains[0].second || each->blockers.empty()) continue;
        return fmt::format("{} {} pins the minimum, though it cannot take the pod ({}: {}).", note, show_value(*domain),
                           each->node->meta.name, labels_of(*each, entry));
      }
    }
    return note;
  }

  std::string operator()(const NoAffinePod& e) const {
    if (e.any_elsewhere || !e.term->selector) return "";
    std::vector<std::string> others;
    world.for_each_matching(*e.term->selector, {}, [&](const Pod& other) {
      if (other.is_bound()) others.push_back(full_name(other.meta));
    });
    std::sort(others.begin(), others.end());
    if (others.empty()) return fmt::format("No pod {} is on any node.", show_selector(*e.term->selector));
    if (pod.spec.affinity->pod.required.size() > 1)
      return "One and the same pod must match all of its affinity terms, and none does.";
    std::string scope =
        fmt::format("namespace {}", e.term->namespaces.empty() ? pod.meta.ns.str()
                                                               : fmt::to_string(fmt::join(e.term->namespaces, ", ")));
    if (e.term->namespace_selector) scope = fmt::format("namespaces {}", show_selector(*e.term->namespace_selector));
    return fmt::format("Its affinity looks only in {}. Pods {} are elsewhere: {}.", scope,
                       show_selector(*e.term->selector), some_of(others));
  }

  std::string operator()(const VolumeElsewhere& e) const {
    std::vector<std::string> hosts;
    for (const NodeVerdict& each : entry.decision.nodes) {
      if (is_reachable(*e.volume, *each.node)) hosts.push_back(each.node->meta.name.str());
    }
    return fmt::format("The claim {} ties the pod to {}: {}.", e.claim->meta.name, reach_of(*e.volume),
                       hosts.empty() ? "no node is there" : some_of(hosts));
  }

  std::string claim_event(const VolumeClaim* claim) const {
    for (const Event* event : claim != nullptr ? events_about(world.cluster(), Kind::volume_claim, claim->meta)
                                               : std::vector<const Event*>()) {
      if (event->reason == "WaitForFirstConsumer") continue;
      return fmt::format("Claim {}, {} ago: {}: {}", claim->meta.name,
                         show_duration(world.now().seconds - event->last_seen().seconds), event->reason,
                         event->message);
    }
    return "";
  }
  std::string operator()(const DevicesUnavailable& e) const {
    if (e.stock->unmatched.empty()) return "";
    std::vector<std::string> expressions;
    for (const DeviceSelector& selector : e.demand->selectors) expressions.push_back(selector.cel.expression.str());
    return fmt::format("Request {} selects devices by {}.", e.request, listed(expressions));
  }

  std::string operator()(const UnusableClaim& e) const { return claim_event(e.claim); }
  std::string operator()(const NoVolumeToBind& e) const { return claim_event(e.claim); }

  template <class Other>
  std::string operator()(const Other&) const {
    return "";
  }
};

void add_event_notes(const PodReport& entry, std::vector<std::string>& notes) {
  if (entry.subject != PodReport::Subject::existing) return;
  const Cluster& cluster = entry.world.cluster();
  const auto age = [&](const Event& event) {
    return show_duration(cluster.observed_at.seconds - event.last_seen().seconds);
  };
  if (entry.autoscaler)
    notes.push_back(
        fmt::format("{} {}", autoscaler_title(entry.autoscaler->name), autoscaler_line(*entry.autoscaler, entry)));
  // Where we have no account of our own, the latest events are the best there is.
  using Verdict = PodReport::Verdict;
  if (entry.verdict != Verdict::starting && entry.verdict != Verdict::unknown && entry.verdict != Verdict::fits) return;
  int shown = 0;
  for (const Event* event : events_about(cluster, Kind::pod, entry.pod->meta)) {
    const bool repeats = entry.recorded != nullptr && event->message == entry.recorded->message;
    if (autoscaler_behind(*event) || repeats || event->reason == "Scheduled" || ++shown > 3) continue;
    notes.push_back(fmt::format("Event, {} ago: {}: {}", age(*event), event->reason, event->message));
  }
  for (const Volume& volume : entry.verdict == Verdict::fits ? entry.pod->spec.volumes : std::vector<Volume>()) {
    const auto* claim = entry.world.find<VolumeClaim>(entry.pod->meta.ns, entry.pod->claim_of(volume));
    if (claim == nullptr || claim->is_bound()) continue;
    if (std::string note = Annotator{entry, nullptr}.claim_event(claim); !note.empty())
      notes.push_back(std::move(note));
  }
}

}  // namespace

std::vector<std::string> notes_on(const PodReport& entry, const Report& report) {
  std::vector<std::string> notes;
  std::set<std::size_t> explained;
  const auto annotate = [&](const Blocker& blocker, const Node* node) {
    const auto* shortage = blocker.as<Shortage>();
    if (!explained.insert(shortage != nullptr ? shortage->resource.hash() : signature_of({&blocker, 1})).second) return;
    std::string note = std::visit(Annotator{entry, node}, blocker.evidence);
    if (!note.empty() && std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
  };
  for (const Blocker& blocker : entry.decision.blockers) annotate(blocker, nullptr);
  const bool is_blocked = entry.decision.outcome != Decision::Outcome::fits && entry.decision.blockers.empty();
  for (const NodeGroup& group : group_nodes(entry.decision.nodes)) {
    const auto chosen =
        report.on_node.empty() ? group.begin() : std::ranges::find_if(group, [&](const NodeVerdict* each) {
          return each->node->meta.name == report.on_node;
        });
    if (chosen == group.end() || (report.on_node.empty() && !is_blocked) || notes.size() >= 3) continue;
    for (const Blocker& blocker : (*chosen)->blockers) {
      if (!is_echo(blocker, (*chosen)->blockers)) annotate(blocker, (*chosen)->node);
    }
  }
  const bool is_in_summary = entry.obstacle && std::holds_alternative<StartupFault>(*entry.obstacle);
  const std::string slip = is_in_summary ? "" : show_memory_slip(entry.judged->spec);
  if (!slip.empty()) notes.push_back(capitalised(slip));
  add_event_notes(entry, notes);
  return notes;
}

}  // namespace why
