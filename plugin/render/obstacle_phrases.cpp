#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/workloads/health.h"
#include "plugin/render/phrases.h"

namespace why {
namespace {

Phrase fault_phrase(const StartupFault& e, const WhatIf& world) {
  using What = StartupFault::What;
  const Pod& pod = *e.pod;
  const Symbol node = pod.spec.node_name;
  const auto init = std::ranges::find(*pod.spec.init_containers, e.container, &Container::name);
  const auto main = std::ranges::find(*pod.spec.containers, e.container, &Container::name);
  const bool is_init = init != pod.spec.init_containers.end();
  Symbol image = main != pod.spec.containers.end() ? main->image : Symbol();
  if (is_init) image = init->image;
  const std::string container =
      e.container.empty() ? "it" : fmt::format("{}container {}", is_init ? "init " : "", e.container);

  const auto words = [&]() -> std::pair<std::string, std::string> {
    switch (e.what) {
      case What::image: return {"image cannot be pulled", fmt::format("{} cannot pull the image {}", container, image)};
      case What::configuration:
        return {"configuration missing",
                fmt::format("{} lacks a ConfigMap, a Secret or a setting that it needs", container)};
      case What::crash: return {"container keeps failing", fmt::format("{} keeps failing", container)};
      case What::volume:
        return {"volume does not mount", fmt::format("a volume cannot be attached or mounted on {}", node)};
      case What::sandbox:
        return {"no sandbox or network", fmt::format("{} cannot set up its sandbox or network", node)};
      case What::device: return {"device not prepared", fmt::format("{} cannot prepare its devices", node)};
      case What::silent_kubelet: return {"silent kubelet", fmt::format("the kubelet on {} is not reporting", node)};
      case What::node_absent:
        return {
            "node does not exist",
            fmt::format("its nodeName is {}, which does not exist; no scheduler moves a pod that names a node", node)};
      case What::refused: return {"refused by the kubelet", fmt::format("the kubelet on {} refuses it", node)};
      case What::unready: break;
    }
    return {"never becomes ready", "it runs, but does not become ready"};
  }();
  std::string detail = words.second;
  const std::string age =
      e.seen.is_set() ? fmt::format(", {} ago", show_duration(world.now().seconds - e.seen.seconds)) : "";
  if (!e.reason.empty()) detail += fmt::format(" ({}{}{}{})", e.reason, age, e.message.empty() ? "" : ": ", e.message);
  if (const std::string slip = show_memory_slip(pod.spec); !slip.empty() && e.what != What::image)
    detail += "; " + slip;
  return {"startup-fault",
          words.first,
          detail,
          {{"pod", full_name(pod.meta)},
           {"node", node.str()},
           {"container", e.container.str()},
           {"reason", e.reason.str()},
           {"message", e.message.str()}}};
}

Phrase budget_phrase(const BudgetExhausted& e) {
  const Budget& budget = *e.budget;
  const BudgetCount& count = e.count;
  const std::string name = fmt::format("{} in {}", ref_to(budget).str(), budget.meta.ns);
  const std::string rule =
      budget.spec.max_unavailable
          ? fmt::format("maxUnavailable: {}", budget.spec.max_unavailable->str())
          : fmt::format("minAvailable: {}", budget.spec.min_available.value_or(IntOrString{}).str());
  std::string detail =
      fmt::format("{} ({}) needs {} and has {}", name, rule, counted(count.desired, "ready pod"), count.healthy);
  if (!count.countable) {
    detail = fmt::format(
        "{} ({}) can never allow an eviction: its pods have no owner with a number of replicas to count from", name,
        rule);
  } else if (count.desired >= count.expected) {
    detail = fmt::format("{} ({}) can never allow an eviction: it needs {}, and there are only {}", name, rule,
                         counted(count.desired, "ready pod"), count.expected);
  }
  std::vector<std::string> pods;
  for (const Pod* pod : e.pods) pods.push_back(full_name(pod->meta));
  return {"budget",
          fmt::format("blocked by {}", ref_to(budget).str()),
          detail,
          {{"budget", full_name(budget.meta)},
           {"pods", pods},
           {"healthy", std::int64_t{count.healthy}},
           {"desired", std::int64_t{count.desired}},
           {"expected", std::int64_t{count.expected}}}};
}

Phrase terminating_phrase(const Pod& pod, const WhatIf& world) {
  const NodeState* state = world.node(pod.spec.node_name);
  std::string cause = "long past its grace period";
  if (!pod.meta.finalizers.empty())
    cause = fmt::format("held by the finalizer {}", fmt::join(*pod.meta.finalizers, ", "));
  if (state != nullptr && state->node->is_down())
    cause = fmt::format("on {}, whose kubelet is not there to stop it", state->name());
  return {"terminating",
          "does not finish terminating",
          fmt::format("{} does not finish terminating: it is {}", full_name(pod.meta), cause),
          {{"pod", full_name(pod.meta)}}};
}

}  // namespace

Phrase phrase_of(const Obstacle& obstacle, const WhatIf& world) {
  return std::visit(
      Overloaded{
          [](const Refusal& e) {
            return Phrase{
                "refusal",
                fmt::format("refused by {}", e.by.str()),
                fmt::format("the API server refuses to create it: {}", e.message),
                {{"kind", std::string(info(e.by.kind).name)}, {"name", e.by.name.str()}, {"message", e.message}}};
          },
          [&](const StartupFault& e) { return fault_phrase(e, world); },
          [&](const StuckTerminating& e) { return terminating_phrase(*e.pod, world); },
          [](const BudgetExhausted& e) { return budget_phrase(e); },
          [](const OverlappingBudgets& e) {
            std::vector<std::string> budgets;
            for (const Budget* budget : e.budgets) budgets.push_back(ref_to(*budget).str());
            return Phrase{"overlapping-budgets",
                          "has several budgets",
                          fmt::format("{} is selected by {}, and eviction refuses a pod with more than one budget",
                                      full_name(e.pod->meta), listed(budgets)),
                          {{"pod", full_name(e.pod->meta)}, {"budgets", budgets}}};
          },
          [](const UnmanagedPod& e) {
            return Phrase{
                "unmanaged-pod",
                "has no controller",
                fmt::format(
                    "{} has no controller, so the drain evicts nothing without --force, which loses that pod for good",
                    full_name(e.pod->meta)),
                {{"pod", full_name(e.pod->meta)}}};
          },
          [](const ControllerFailure& e) {
            return Phrase{"controller-failure",
                          fmt::format("controller reports {}", e.reason),
                          fmt::format("its controller reports {}: {}", e.reason, e.message),
                          {{"reason", e.reason.str()}, {"message", e.message.str()}}};
          },
      },
      obstacle);
}

}  // namespace why
