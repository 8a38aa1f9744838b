#include "explain/scheduler/attempt.h"

#include "explain/scheduler/registry.h"

namespace why {
namespace {

// An extender that manages resources is asked only about the pods that want one of them.
bool filters_pod(const Extender& extender, const Pod& pod) {
  const ResourceList request = total_request(pod, {});
  const auto is_wanted = [&](const ManagedResource& resource) { return request.contains(resource.name); };
  return !extender.filter_verb.empty() &&
         (extender.managed_resources.empty() || std::ranges::any_of(extender.managed_resources, is_wanted));
}

}  // namespace

void Findings::block(Evidence evidence) { blockers.push_back({plugin, std::move(evidence)}); }

Attempt::Attempt(const Cycle& cycle) : cycle_(cycle) {
  const Profile& profile = cycle.profile;
  const auto runs = [](const std::vector<Plugin>& point, Plugin plugin) {
    return std::ranges::find(point, plugin) != point.end();
  };
  std::array<Prepared, plugin_names.size()> prepared;
  const auto of = [&](Plugin plugin) -> Prepared& { return prepared.at(static_cast<std::size_t>(plugin)); };
  for (const Registration& entry : registry()) {
    const bool used = runs(profile.pre_enqueue, entry.plugin) || runs(profile.pre_filters, entry.plugin) ||
                      runs(profile.filters, entry.plugin);
    if (entry.prepare == nullptr || !used) continue;
    of(entry.plugin) = entry.prepare(cycle);
    unknowns_.merge(of(entry.plugin).unknowns);
  }

  for (const Plugin plugin : profile.pre_enqueue) {
    for (const Evidence& evidence : of(plugin).holds) holds_.push_back({plugin, evidence});
  }
  for (const Plugin plugin : profile.pre_filters) {
    for (const Evidence& evidence : of(plugin).rejections) rejections_.push_back({plugin, evidence});
    if (const auto& names = of(plugin).narrowed) narrow(plugin, *names);
  }
  for (const Plugin plugin : profile.filters) {
    if (of(plugin).filter) filters_.emplace_back(plugin, std::move(of(plugin).filter));
  }

  if (!cycle.world.knows(Kind::node)) unknowns_.insert({Kind::node, {}});
  if (!cycle.world.knows(Kind::pod)) unknowns_.insert({Kind::pod, {}});
  if (!cycle.pod.spec.scheduling_group.pod_group.empty() && !cycle.world.knows(Kind::pod_group, cycle.pod.meta.ns))
    unknowns_.insert(Unknown{Kind::pod_group, {}});
  if (cycle.pod.spec.workload_ref) unknowns_.insert(Unknown::of(Unmodelled::gang_scheduling));
  if (!cycle.behaviours.devices && !cycle.pod.spec.resource_claims.empty()) {
    // The API server stored the field, so a feature gate is on.
    unknowns_.insert(Unknown::of(Unmodelled::resource_claims_before_1_34));
  }
  const auto is_consulted = [&](const Extender& extender) { return filters_pod(extender, cycle.pod); };
  if (std::ranges::any_of(profile.extenders, is_consulted))
    unknowns_.insert(Unknown::of(Unmodelled::scheduler_extender));
  for (const Symbol name : profile.foreign_filters) unknowns_.insert(Unknown::of(Unmodelled::scheduler_plugin, name));
}

void Attempt::narrow(Plugin plugin, const std::set<Symbol>& names) {
  if (narrowed_ && narrowed_->empty()) return;
  narrowed_by_.push_back(plugin);
  if (!narrowed_) narrowed_ = names;
  std::erase_if(*narrowed_, [&](Symbol name) { return !names.contains(name); });
  if (narrowed_->empty()) rejections_.push_back({plugin, NoCommonNode{narrowed_by_}});
}

std::optional<Blocker> Attempt::narrowed_out(const NodeState& node) const {
  if (!narrowed_ || narrowed_->empty() || narrowed_->contains(node.name())) return std::nullopt;
  return Blocker{narrowed_by_.front(), ExcludedByPreFilter{narrowed_by_}};
}

void Attempt::run_filters(const NodeState& node, Depth depth) {
  for (const auto& [plugin, filter] : filters_) {
    found_.plugin = plugin;
    filter->check(node, found_);
    if (depth == Depth::first_failure && !found_.blockers.empty()) return;
  }
}

const Findings& Attempt::check(const NodeState& node, Depth depth) {
  found_.blockers.clear();
  found_.unknowns.clear();
  std::vector<const Pod*> nominees = node.nominees;
  std::erase_if(nominees, [&](const Pod* other) { return !goes_before(*other, cycle_); });
  if (!nominees.empty()) {
    NodeState with_nominees = node;
    for (const Pod* other : nominees) {
      with_nominees.add(cycle_.world.resident(*other));
      adjust(*other, *node.node, 1);
    }
    run_filters(with_nominees, depth);
    for (const Pod* other : nominees) adjust(*other, *node.node, -1);
  }
  if (found_.blockers.empty()) run_filters(node, depth);  // The pod may not rely on nominees either.
  return found_;
}

bool Attempt::rules_out_class_of(const NodeState& node) {
  found_.blockers.clear();
  for (const auto& entry : filters_) {
    const Filter::Reach reach = entry.second->reach();
    if (reach == Filter::Reach::attempt) return false;
    if (reach == Filter::Reach::node_class) entry.second->check(node, found_);
    if (!found_.blockers.empty()) return true;
  }
  return false;
}

void Attempt::adjust(const Pod& other, const Node& node, int delta) {
  for (const auto& entry : filters_) entry.second->adjust(other, node, delta);
}

void Attempt::reserve(const NodeState& node, WhatIf& world) const {
  for (const auto& entry : filters_) entry.second->reserve(node, world);
}

}  // namespace why
