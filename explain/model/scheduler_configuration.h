#pragma once

#include "explain/model/placement.h"

// A KubeSchedulerConfiguration (kubescheduler.config.k8s.io/v1), as it is written.
namespace why {

struct WeightedName {
  Symbol name;
  std::int32_t weight = 0;
  static constexpr auto fields() {
    return std::tuple{Field{"name", 0, &WeightedName::name}, Field{"weight", 0, &WeightedName::weight}};
  }
};

struct PluginSet {
  std::vector<WeightedName> enabled;
  std::vector<WeightedName> disabled;
  static constexpr auto fields() {
    return std::tuple{Field{"enabled", 0, &PluginSet::enabled}, Field{"disabled", 0, &PluginSet::disabled}};
  }
};

struct PluginSets {
  PluginSet multi_point;
  PluginSet pre_enqueue;
  PluginSet pre_filter;
  PluginSet filter;
  PluginSet post_filter;
  PluginSet pre_score;
  PluginSet score;
  PluginSet permit;
  static constexpr auto fields() {
    using T = PluginSets;
    return std::tuple{Field{"multiPoint", 0, &T::multi_point},
                      Field{"preEnqueue", 0, &T::pre_enqueue},
                      Field{"preFilter", 0, &T::pre_filter},
                      Field{"filter", 0, &T::filter},
                      Field{"postFilter", 0, &T::post_filter},
                      Field{"preScore", 0, &T::pre_score},
                      Field{"score", 0, &T::score},
                      Field{"permit", 0, &T::permit}};
  }
};

struct ShapePoint {
  std::int32_t utilization = 0;
  std::int32_t score = 0;  // 0 to 10.
  static constexpr auto fields() {
    return std::tuple{Field{"utilization", 0, &ShapePoint::utilization}, Field{"score", 0, &ShapePoint::score}};
  }
};

struct CapacityRatio {
  std::vector<ShapePoint> shape;
  static constexpr auto fields() { return std::tuple{Field{"shape", 0, &CapacityRatio::shape}}; }
};

struct ScoringStrategy {
  Symbol type;
  std::vector<WeightedName> resources;
  CapacityRatio ratio;
  static constexpr auto fields() {
    using T = ScoringStrategy;
    return std::tuple{Field{"type", 0, &T::type}, Field{"resources", 0, &T::resources},
                      Field{"requestedToCapacityRatio", 0, &T::ratio}};
  }
};

// The arguments of every default plugin; each plugin reads its own.
struct PluginArgs {
  ScoringStrategy scoring;
  std::vector<Symbol> ignored_resources;
  std::vector<Symbol> ignored_groups;
  std::vector<WeightedName> resources;
  NodeAffinity added_affinity;
  Symbol defaulting_type;
  std::vector<SpreadConstraint> default_constraints;
  std::optional<std::int32_t> hard_affinity_weight;
  bool ignore_existing_preferences = false;
  std::optional<std::int32_t> min_candidate_percentage;
  std::optional<std::int32_t> min_candidates;
  std::vector<ShapePoint> shape;
  static constexpr auto fields() {
    using T = PluginArgs;
    return std::tuple{Field{"scoringStrategy", 0, &T::scoring},
                      Field{"ignoredResources", 0, &T::ignored_resources},
                      Field{"ignoredResourceGroups", 0, &T::ignored_groups},
                      Field{"resources", 0, &T::resources},
                      Field{"addedAffinity", 0, &T::added_affinity},
                      Field{"defaultingType", 0, &T::defaulting_type},
                      Field{"defaultConstraints", 0, &T::default_constraints},
                      Field{"hardPodAffinityWeight", 0, &T::hard_affinity_weight},
                      Field{"ignorePreferredTermsOfExistingPods", 0, &T::ignore_existing_preferences},
                      Field{"minCandidateNodesPercentage", 0, &T::min_candidate_percentage},
                      Field{"minCandidateNodesAbsolute", 0, &T::min_candidates},
                      Field{"shape", 0, &T::shape}};
  }
};

struct PluginConfig {
  Symbol name;
  PluginArgs args;
  static constexpr auto fields() {
    return std::tuple{Field{"name", 0, &PluginConfig::name}, Field{"args", 0, &PluginConfig::args}};
  }
};

struct ProfileConfiguration {
  Symbol scheduler_name;
  std::optional<std::int32_t> percentage_of_nodes;
  PluginSets plugins;
  std::vector<PluginConfig> plugin_config;
  static constexpr auto fields() {
    using T = ProfileConfiguration;
    return std::tuple{Field{"schedulerName", 0, &T::scheduler_name},
                      Field{"percentageOfNodesToScore", 0, &T::percentage_of_nodes}, Field{"plugins", 0, &T::plugins},
                      Field{"pluginConfig", 0, &T::plugin_config}};
  }
};

struct ManagedResource {
  Symbol name;
  bool ignored_by_scheduler = false;
  static constexpr auto fields() {
    using T = ManagedResource;
    return std::tuple{Field{"name", 0, &T::name}, Field{"ignoredByScheduler", 0, &T::ignored_by_scheduler}};
  }
};

struct Extender {
  Symbol filter_verb;
  Symbol prioritize_verb;
  std::vector<ManagedResource> managed_resources;
  static constexpr auto fields() {
    using T = Extender;
    return std::tuple{Field{"filterVerb", 0, &T::filter_verb}, Field{"prioritizeVerb", 0, &T::prioritize_verb},
                      Field{"managedResources", 0, &T::managed_resources}};
  }
};

struct SchedulerConfiguration {
  std::optional<std::int32_t> percentage_of_nodes;
  std::vector<ProfileConfiguration> profiles;
  std::vector<Extender> extenders;
  static constexpr auto fields() {
    using T = SchedulerConfiguration;
    return std::tuple{Field{"percentageOfNodesToScore", 0, &T::percentage_of_nodes}, Field{"profiles", 0, &T::profiles},
                      Field{"extenders", 0, &T::extenders}};
  }
};

}  // namespace why
