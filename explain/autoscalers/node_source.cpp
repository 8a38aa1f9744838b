#include "explain/autoscalers/node_source.h"

#include "explain/autoscalers/events.h"
#include "explain/autoscalers/provisioner.h"
#include "explain/workloads/health.h"

namespace why {

struct NodeSource::State {
  WhatIf world;
  scaling::Installed installed;
  std::map<std::pair<Symbol, Symbol>, std::vector<const Event*>> events;  // The autoscalers', by pod, newest first.

  // Whether the real autoscaler's conduct towards this very pod speaks against counting on it.
  bool has_failed_pod(const scaling::Provisioner& autoscaler, const Pod& pod) const {
    const Pod* stored = scaling::as_the_autoscaler_saw_it(world.cluster(), pod);
    if (stored == nullptr || autoscaler.is_edited()) return false;
    const auto own = events.find({pod.meta.ns, pod.meta.name});
    const scaling::AutoscalerEvent latest = own != events.end()
                                                ? scaling::latest_event(own->second, world.now(), autoscaler.name())
                                                : scaling::AutoscalerEvent{};
    if (latest.says == scaling::AutoscalerEvent::Says::refuses || latest.is_struggling) return true;
    return latest.says == scaling::AutoscalerEvent::Says::nothing &&
           scaling::has_waited_too_long(*stored, autoscaler.name(), world.now());
  }
};

NodeSource::NodeSource(const WhatIf& world) : state_(std::make_shared<State>(State{world})) {
  state_->installed = scaling::installed_in(state_->world);
  if (empty()) return;
  for (const Event* event : world.cluster().all<Event>()) {
    const Pod* pod =
        autoscaler_behind(*event) ? world.cluster().find<Pod>(event->meta.ns, event->object.name) : nullptr;
    if (pod != nullptr && (event->object.uid.empty() || event->object.uid == pod->meta.uid))
      state_->events[{pod->meta.ns, pod->meta.name}].push_back(event);
  }
  for (auto& entry : state_->events) {
    std::reverse(entry.second.begin(), entry.second.end());
    std::ranges::stable_sort(entry.second, std::greater(), &Event::last_seen);
  }
}

bool NodeSource::empty() const { return state_->installed.readable.empty(); }

bool NodeSource::manages(Symbol pool) const {
  return std::ranges::any_of(state_->installed.readable, [&](const auto& each) { return each->manages(pool); });
}

std::vector<NodeTemplate> NodeSource::on_their_way() const {
  std::vector<NodeTemplate> coming;
  for (const auto& autoscaler : state_->installed.readable) {
    for (const auto& [order, nodes] : autoscaler->orders(state_->world)) {
      if (!order.overdue) coming.insert(coming.end(), nodes.begin(), nodes.end());
    }
  }
  if (coming.empty()) return coming;
  const std::set<Symbol> dead = dead_zones(state_->world);
  std::erase_if(
      coming, [&](const NodeTemplate& shape) { return shape.replaces.empty() && dead.contains(zone_of(shape.node)); });
  return coming;
}

bool NodeSource::may_serve(const WhatIf& world, const Scheduler& scheduler, const Pod& pod) const {
  const auto is_lasting = [](const PoolBlocker& blocker) {
    return std::holds_alternative<PoolTainted>(blocker) || std::holds_alternative<LabelNotOffered>(blocker);
  };
  scaling::NewNodeTrial trial(world, scheduler, pod);
  return std::ranges::any_of(state_->installed.readable, [&](const auto& autoscaler) {
    return std::ranges::any_of(
        autoscaler->judge(trial, scaling::Provisioner::Extent::every_pool),
        [&](const PoolVerdict& pool) { return std::ranges::none_of(pool.blockers, is_lasting); });
  });
}

std::optional<NodeTemplate> NodeSource::node_for(const WhatIf& world, const Scheduler& scheduler,
                                                 const Pod& pod) const {
  if (empty()) return std::nullopt;
  scaling::NewNodeTrial trial(world, scheduler, pod);
  for (const auto& autoscaler : state_->installed.readable) {
    if (autoscaler->blocking_order() || !autoscaler->refusals(trial).empty() ||
        state_->has_failed_pod(*autoscaler, pod))
      continue;
    for (PoolVerdict& verdict : autoscaler->judge(trial, scaling::Provisioner::Extent::first_node)) {
      if (verdict.node) return std::move(verdict.node);
    }
  }
  return std::nullopt;
}

}  // namespace why
