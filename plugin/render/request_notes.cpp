#include "plugin/render/request_notes.h"

#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// A stored pod does not say which requests were defaults, so the template, the LimitRanges and the limit must tell.
std::string default_behind(const PodReport& entry, const Container& container, Symbol resource) {
  const Pod& pod = *entry.judged;
  const Quantity request = container.resources.requests.get(resource);
  const std::optional<ObjectRef> workload = workload_of(entry.world, pod);
  const Resources* written = nullptr;
  if (workload) {
    const PodSpec& spec = entry.world.workload(*workload)->spec.pod_template.spec;
    for (const auto* list : {&spec.containers, &spec.init_containers}) {
      const auto own = std::ranges::find(**list, container.name, &Container::name);
      if (own != list->end()) written = &own->resources;
    }
    if (written == nullptr) return "added by a webhook";
    if (written->requests.contains(resource)) return "";
  }
  const std::string_view mark = pod.meta.annotations->get("kubernetes.io/limit-ranger");
  const bool is_marked = std::ranges::any_of(split(mark, ";"), [&](std::string_view part) {
    return part.find(resource.view()) != std::string_view::npos &&
           part.find(" request for ") != std::string_view::npos &&
           part.ends_with(fmt::format("container {}", container.name));
  });
  const bool has_own_limit = written != nullptr && written->limits.contains(resource);
  for (const LimitRange* range :
       has_own_limit ? std::vector<const LimitRange*>() : entry.world.list<LimitRange>(pod.meta.ns)) {
    for (const LimitRangeItem& item : range->spec.limits) {
      if (item.default_request.get(resource) == request)
        return fmt::format("the default of the LimitRange {}", range->meta.name);
    }
  }
  if (is_marked) return "the default of a LimitRange";
  if (is_scalar_resource(resource) || container.resources.limits.get(resource) != request) return "";
  return has_own_limit ? "copied from its limit, as it sets no request"
                       : "the same as its limit, which is what a container without a request gets";
}

std::string request_origin(const PodReport& entry, Symbol resource, std::int64_t total) {
  const PodSpec& spec = entry.judged->spec;
  const auto request_of = [&](const Container& each) {
    return amount_of(resource, each.resources.requests.get(resource));
  };
  const std::int64_t overhead = amount_of(resource, spec.overhead->get(resource));
  std::vector<const Container*> counted;
  std::int64_t running = overhead;
  for (const auto* list : {&spec.containers, &spec.init_containers}) {
    for (const Container& each : *list) {
      if (request_of(each) == 0 || (list == &spec.init_containers && !each.is_sidecar())) continue;
      counted.push_back(&each);
      running = wrapping_add(running, request_of(each));
    }
  }
  std::vector<std::string> parts;
  bool is_plain = overhead == 0;
  const auto add = [&](const Container& each, std::string_view role) {
    const std::string origin = default_behind(entry, each, resource);
    is_plain = is_plain && origin.empty();
    parts.push_back(fmt::format("{} {} ({}{}{})", role, each.name, show_amount(resource, request_of(each)),
                                origin.empty() ? "" : ", ", origin));
  };
  if (entry.world.rules().pod_level && spec.resources->requests.contains(resource)) {
    parts.emplace_back("the pod-level request (spec.resources)");
    is_plain = false;
  } else if (running < total && !spec.init_containers.empty()) {
    add(*std::ranges::max_element(*spec.init_containers, {},
                                  [&](const Container& each) { return each.is_sidecar() ? 0 : request_of(each); }),
        "init container");
    parts.back() +=
        fmt::format(", which outweighs the {} that the pod needs once it runs", show_amount(resource, running));
    is_plain = false;
  } else {
    for (const Container* each : counted) add(*each, each->is_sidecar() ? "sidecar" : "container");
  }
  if (overhead > 0)
    parts.push_back(
        fmt::format("the overhead of RuntimeClass {} ({})", spec.runtime_class, show_amount(resource, overhead)));
  return is_plain && parts.size() < 2 ? "" : fmt::format("The {} request comes from {}.", resource, listed(parts));
}

std::string room_users(const PodReport& entry, Symbol resource, const Node& node) {
  std::vector<std::pair<std::int64_t, std::string>> users;
  const auto count = [&](const Pod& pod, std::int64_t amount, std::string_view remark) {
    const std::string name = is_simulated(pod) ? "a new pod" : show_pod(pod, entry.judged->meta.ns);
    if (amount > 0) users.emplace_back(-amount, fmt::format("{} ({}{})", name, show_amount(resource, amount), remark));
  };
  for (const Resident& other : entry.world.node(node.meta.name)->residents) {
    count(*other.pod, other.load->request.get(resource), other.pod->meta.terminating() ? ", terminating" : "");
  }
  for (const Pod* other : entry.world.unbound_pods()) {
    if (other == entry.judged || other->status.nominated_node != node.meta.name ||
        other->priority() < entry.judged->priority())
      continue;
    count(*other, entry.world.resident(*other).load->request.get(resource), ", nominated");
  }
  std::sort(users.begin(), users.end());
  std::vector<std::string> shown;
  shown.reserve(users.size());
  for (auto& user : users) shown.push_back(std::move(user.second));
  return shown.empty() ? "" : fmt::format("On {}, {} is requested by {}.", node.meta.name, resource, some_of(shown));
}

}  // namespace

std::string shortage_note(const PodReport& entry, const Shortage& shortage, const Node& node) {
  if (shortage.resource == names::pods) return "";
  const auto has_none = [&](const NodeVerdict& each) {
    return entry.world.node(each.node->meta.name)->allocatable.get(shortage.resource) == 0;
  };
  if (is_extended_resource(shortage.resource) && std::ranges::all_of(entry.decision.nodes, has_none)) {
    std::vector<Symbol> offered;
    for (const NodeVerdict& each : entry.decision.nodes) {
      for (const auto& resource : each.node->status.allocatable) offered.push_back(resource.first);
    }
    const std::vector<Symbol> near = near_misses(shortage.resource, offered);
    if (!near.empty()) return fmt::format("Nodes advertise {}: was that meant?", near[0]);
    return fmt::format("A node advertises {} only while its device plugin runs there and finds the hardware.",
                       shortage.resource);
  }
  const std::string origin = request_origin(entry, shortage.resource, shortage.wanted);
  const std::string users = shortage.wanted > shortage.allocatable ? "" : room_users(entry, shortage.resource, node);
  return origin + (origin.empty() || users.empty() ? "" : " ") + users;
}

}  // namespace why
