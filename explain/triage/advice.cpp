#include "explain/triage/advice.h"

#include "explain/fixes/nearness.h"
#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/scheduler/reasons.h"

namespace why {
namespace {

std::string claim_advice(const UnusableClaim& e, const WhatIf& world) {
  using Why = UnusableClaim::Why;
  if (e.why == Why::missing) return fmt::format("create the claim {}, or correct its name in the pod", e.name);
  if (e.why == Why::not_yet_created)
    return "look at the pod's events for why its ephemeral claim is not made, such as a quota";
  if (e.why == Why::being_deleted)
    return fmt::format("let the deletion of the claim {} finish, then create it again", e.name);
  if (e.why == Why::not_owned)
    return fmt::format("rename the pod or its volume, so that its claim is not called {}", e.name);
  if (e.why != Why::unbound)
    return fmt::format("restore the volume {}, or give the pod another claim", e.claim->spec.volume_name);
  const auto* storage_class = world.find<StorageClass>({}, e.claim->class_name());
  if (storage_class != nullptr && storage_class->can_provision()) {
    return fmt::format("check that the provisioner {} is running, and read its log", storage_class->provisioner);
  }
  return fmt::format("create a StorageClass or a volume of {} for the claim {}", e.claim->size().str(), e.name);
}

std::string advice_on(const Evidence& evidence, const PodReport& entry) {
  return std::visit(
      Overloaded{
          [&](const UnusableClaim& e) { return claim_advice(e, entry.world); },
          [](const UnusableDeviceClaim& e) {
            return e.device_class.empty()
                       ? fmt::format("create or free the ResourceClaim {}, or its template", e.name)
                       : fmt::format("install the driver that provides the DeviceClass {}, or correct that name",
                                     e.device_class);
          },
          [](const NoNodes&) { return std::string("add a node, or find out why none has registered"); },
          [](const SchedulerFault&) { return std::string("correct the term or expression that the error names"); },
          [](const Shortage& e) {
            if (e.allocatable == 0 && is_extended_resource(e.resource)) {
              return fmt::format("repair the device plugin for {}, or add a node that has it", e.resource);
            }
            return fmt::format("add a node with {} {} to spare that the pod's rules allow",
                               show_amount(e.resource, e.wanted), e.resource);
          },
          [](const TooManyVolumes& e) {
            return e.wanted > e.limit ? fmt::format("use at most {} of {} in one pod, or nodes that attach more",
                                                    counted(e.limit, "volume"), e.driver)
                                      : fmt::format("detach volumes of {} that nothing uses, or add a node", e.driver);
          },
          [](const DriverMissing& e) { return fmt::format("install the CSI driver {} on the nodes", e.driver); },
          [](const NoVolumeToBind& e) {
            return fmt::format("provide a volume for the claim {} where the pod can run", e.claim->meta.name);
          },
          [](const NoStorageRoom& e) {
            return fmt::format("add storage to the class {}, or ask for less in the claim {}", e.claim->class_name(),
                               e.claim->meta.name);
          },
          [](const VolumeElsewhere& e) {
            return fmt::format("bring back a node that reaches the volume {}, or copy its data to a new claim",
                               e.volume->meta.name);
          },
          [](const ClaimInUse& e) {
            return fmt::format("stop {}, which holds the claim {}, or give this pod its own", full_name(e.holder->meta),
                               e.claim);
          },
          [](const DevicesUnavailable& e) {
            const std::vector<ClaimConsumer> users =
                e.stock->taken.empty() ? std::vector<ClaimConsumer>() : e.stock->taken[0].second->status.reserved_for;
            if (!users.empty())
              return fmt::format("stop the pod {}/{}, which holds {}, or add a node with such devices",
                                 e.stock->taken[0].second->meta.ns, users[0].name, e.stock->taken[0].first);
            return e.stock->taken.empty()
                       ? fmt::format("loosen request {} of the claim {}, or add a node with such devices", e.request,
                                     e.claim->meta.name)
                       : fmt::format("delete the claim {}, which no pod uses, or add a node with such devices",
                                     full_name(e.stock->taken[0].second->meta));
          },
          [](const AllocationElsewhere& e) {
            return fmt::format("make room on the node where the claim {} has its devices", e.claim->meta.name);
          },
          [](const NoAffinePod& e) {
            return e.any_elsewhere || !e.term->selector
                       ? std::string()
                       : fmt::format("start a pod {}, which it must run near", show_selector(*e.term->selector));
          },
          [](const auto&) { return std::string(); },
      },
      evidence);
}

std::string advice_on(const StartupFault& fault) {
  using What = StartupFault::What;
  const Symbol node = fault.pod->spec.node_name;
  switch (fault.what) {
    case What::image: return "check the image's name and tag, and the pod's pull secrets";
    case What::configuration:
      return "create the ConfigMap, Secret or key that the message names; the kubelet retries by itself";
    case What::crash:
    case What::unready: return "read the container's log and its probes' events";
    case What::volume:
      return "check whether the volume is still attached to another node, and read the CSI driver's log";
    case What::sandbox: return fmt::format("check the network plugin and the free addresses on {}", node);
    case What::device: return fmt::format("check the device driver on {}", node);
    case What::silent_kubelet:
      return fmt::format("repair {}, or delete the node so that its pods are made again elsewhere", node);
    case What::node_absent:
    case What::refused: break;
  }
  return "create the pod again without nodeName, so that the scheduler chooses";
}

std::string advice_for(const PodReport& entry, bool has_no_fix) {
  if (const auto* fault = entry.obstacle ? std::get_if<StartupFault>(&*entry.obstacle) : nullptr)
    return advice_on(*fault);
  if (entry.verdict == PodReport::Verdict::rejected)
    return "change the pod, or the object that refuses it, as the message says";
  if (entry.verdict == PodReport::Verdict::no_scheduler)
    return fmt::format("start the scheduler {}", entry.pod->spec.scheduler_name);
  if (const std::string rule = unknown_rule(entry); !rule.empty()) {
    return fmt::format("ask whoever configures the scheduler about \"{}\"", rule);
  }
  if (entry.verdict == PodReport::Verdict::fits)
    return "ask again in a minute; if it still waits, have it made anew so that it is tried at once";
  if (const auto claims = claims_far_apart(entry); claims.first != nullptr) {
    return fmt::format("copy the data of {} or {} to a new claim, of a class with WaitForFirstConsumer binding",
                       claims.first->meta.name, claims.second->meta.name);
  }
  const std::vector<NodeGroup> groups = group_nodes(entry.decision.nodes);
  const bool is_about_nodes = entry.decision.blockers.empty() && !groups.empty();
  for (const Blocker& blocker : is_about_nodes ? groups[0][0]->blockers : entry.decision.blockers) {
    if (std::string advice = advice_on(blocker.evidence, entry); !advice.empty()) return advice;
  }
  if (!has_no_fix) return "";
  if (is_about_nodes) {
    return fmt::format("start from {}, the nearest node: --on-node lists all that blocks it",
                       groups[0][0]->node->meta.name);
  }
  if (entry.decision.blockers.empty()) return "";
  return entry.decision.blockers[0].as<Gated>() != nullptr
             ? "have its gates lifted and ask again, since that alone does not get every pod a node"
             : "correct the rules that tie it to nodes, which contradict each other";
}

}  // namespace

std::string unknown_rule(const PodReport& entry) {
  if (entry.recorded == nullptr) return "";
  const std::string_view recorded = entry.recorded->message;
  if (const std::vector<std::string> foreign = foreign_reasons(recorded); !foreign.empty()) return foreign[0];
  std::string enforced = reason_of(EnforcedAffinity{}, {});
  const bool we_know_it = std::ranges::any_of(entry.decision.nodes, [](const NodeVerdict& node) {
    return std::ranges::any_of(node.blockers,
                               [](const Blocker& blocker) { return blocker.as<EnforcedAffinity>() != nullptr; });
  });
  return recorded.find(enforced) != std::string_view::npos && !we_know_it ? enforced : "";
}

std::pair<const VolumeClaim*, const VolumeClaim*> claims_far_apart(const PodReport& entry) {
  std::map<Symbol, std::pair<const VolumeClaim*, std::set<const Node*>>> out_of_reach;
  for (const NodeVerdict& node : entry.decision.nodes) {
    for (const Blocker& blocker : node.blockers) {
      const VolumeClaim* claim =
          blocker.as<VolumeElsewhere>() != nullptr ? blocker.as<VolumeElsewhere>()->claim : nullptr;
      if (const auto* zone = blocker.as<VolumeZoneMismatch>()) claim = zone->claim;
      if (claim == nullptr) continue;
      out_of_reach[claim->meta.name].first = claim;
      out_of_reach[claim->meta.name].second.insert(node.node);
    }
  }
  const std::size_t all = entry.decision.nodes.size();
  for (const auto& [name, one] : out_of_reach) {
    for (const auto& [other_name, other] : out_of_reach) {
      std::set<const Node*> either = one.second;
      either.insert(other.second.begin(), other.second.end());
      if (either.size() == all && one.second.size() < all && other.second.size() < all) return {one.first, other.first};
    }
  }
  return {};
}

void add_advice(const PodReport& entry, Remedies& remedies) {
  const auto is_last_resort = [](const Fix& fix) { return fix.harm == Harm::last_resort && fix.kind != "advice"; };
  if (!std::ranges::all_of(remedies.fixes, is_last_resort) || remedies.fixes.size() >= most_fixes_shown ||
      entry.stuck != true || remedies.truncated)
    return;
  std::string advice = advice_for(entry, remedies.fixes.empty());
  if (!advice.empty())
    remedies.fixes.push_back({.kind = "advice",
                              .summary = std::move(advice),
                              .tradeoff = "This is advice; it could not be simulated.",
                              .harm = Harm::last_resort});
}

}  // namespace why
