#include "explain/scheduler/profile.h"

#include <algorithm>

#include "explain/model/names.h"
#include "explain/scheduler/registry.h"

namespace why {
namespace {

using PluginList = std::vector<WeightedName>;

bool lists(const PluginList& plugins, std::string_view name) {
  return std::ranges::any_of(plugins, [&](const WeightedName& plugin) { return plugin.name == name; });
}

const Registration* registration_named(Symbol name) {
  for (const Registration& entry : registry()) {
    if (name == name_of(entry.plugin)) return &entry;
  }
  return nullptr;
}

// In the scheduler, but with no say in a verdict.
bool is_neutral(Symbol name) { return name == "PrioritySort" || name == "DefaultBinder" || name == "CinderLimits"; }

PluginList multi_point_plugins(const PluginSet& custom, const Behaviours& behaviours) {
  PluginList plugins;
  for (const Registration& entry : registry()) {
    const std::string_view name = name_of(entry.plugin);
    const bool exists = entry.exists_if == nullptr || behaviours.*entry.exists_if;
    if (exists && !lists(custom.disabled, "*") && !lists(custom.disabled, name))
      plugins.push_back({name, entry.weight});
  }
  for (const WeightedName& plugin : custom.enabled) {
    const auto same = std::ranges::find(plugins, plugin.name, &WeightedName::name);
    if (same != plugins.end()) {
      *same = plugin;
    } else {
      plugins.push_back(plugin);
    }
  }
  return plugins;
}

// The plugins of one extension point, in order, whether or not they have anything to do there.
PluginList plugins_at(const PluginSet& point, const PluginList& multi_point) {
  if (lists(point.disabled, "*")) return point.enabled;
  const auto is_inherited = [&](Symbol name) { return lists(multi_point, name) && !lists(point.disabled, name); };
  PluginList plugins;
  for (const WeightedName& plugin : point.enabled) {
    if (is_inherited(plugin.name)) plugins.push_back(plugin);
  }
  for (const WeightedName& plugin : multi_point) {
    if (is_inherited(plugin.name) && !lists(point.enabled, plugin.name)) plugins.push_back(plugin);
  }
  for (const WeightedName& plugin : point.enabled) {
    if (!is_inherited(plugin.name)) plugins.push_back(plugin);
  }
  return plugins;
}

std::vector<Plugin> known_plugins(const PluginList& plugins, std::vector<Symbol>& foreign) {
  std::vector<Plugin> known;
  for (const WeightedName& plugin : plugins) {
    if (const Registration* entry = registration_named(plugin.name)) {
      known.push_back(entry->plugin);
    } else if (!is_neutral(plugin.name) && std::ranges::find(foreign, plugin.name) == foreign.end()) {
      foreign.push_back(plugin.name);
    }
  }
  return known;
}

Profile resolve_profile(const ProfileConfiguration& written, const SchedulerConfiguration& all,
                        const Behaviours& behaviours) {
  Profile profile;
  profile.scheduler_name = written.scheduler_name.empty() ? names::default_scheduler : written.scheduler_name;
  profile.percentage_of_nodes = written.percentage_of_nodes.value_or(all.percentage_of_nodes.value_or(0));
  const PluginSets& sets = written.plugins;
  const PluginList multi_point = multi_point_plugins(sets.multi_point, behaviours);
  const auto at = [&](const PluginSet& point) {
    return known_plugins(plugins_at(point, multi_point), profile.foreign_filters);
  };
  profile.pre_enqueue = at(sets.pre_enqueue);
  profile.pre_filters = at(sets.pre_filter);
  profile.filters = at(sets.filter);
  profile.post_filters = at(sets.post_filter);
  at(sets.permit);
  for (const WeightedName& plugin : plugins_at(sets.score, multi_point)) {
    for (const Plugin known : known_plugins({plugin}, profile.foreign_scorers)) {
      if (registration_of(known).score != nullptr) profile.scorers.push_back({known, std::max(plugin.weight, 1)});
    }
  }
  for (const PluginConfig& config : written.plugin_config) {
    if (const Registration* entry = registration_named(config.name)) profile.arguments[entry->plugin] = config.args;
  }
  profile.extenders = all.extenders;
  std::vector<Symbol> left_to_extenders;
  for (const Extender& extender : all.extenders) {
    if (!extender.prioritize_verb.empty()) profile.foreign_scorers.emplace_back("extender");
    for (const ManagedResource& resource : extender.managed_resources) {
      if (resource.ignored_by_scheduler) left_to_extenders.push_back(resource.name);
    }
  }
  if (!left_to_extenders.empty()) profile.arguments[Plugin::node_resources_fit].ignored_resources = left_to_extenders;
  return profile;
}

}  // namespace

const PluginArgs& Profile::args(Plugin plugin) const {
  static const PluginArgs defaults;
  const auto given = arguments.find(plugin);
  return given != arguments.end() ? given->second : defaults;
}

std::size_t Profile::sample_size(std::size_t nodes) const {
  const int adaptive = std::max(5, 50 - static_cast<int>(nodes / 125));
  const auto percentage = static_cast<std::size_t>(percentage_of_nodes > 0 ? percentage_of_nodes : adaptive);
  return std::min(nodes, std::max<std::size_t>(100, nodes * percentage / 100));
}

std::vector<Profile> resolve_profiles(const SchedulerConfiguration& configuration, const Behaviours& behaviours) {
  std::vector<Profile> profiles;
  for (const ProfileConfiguration& written : configuration.profiles) {
    profiles.push_back(resolve_profile(written, configuration, behaviours));
  }
  if (profiles.empty()) profiles.push_back(resolve_profile({}, configuration, behaviours));
  for (Profile& profile : profiles) {
    for (const Profile& sibling : profiles) profile.siblings.insert(sibling.scheduler_name);
  }
  return profiles;
}

}  // namespace why
