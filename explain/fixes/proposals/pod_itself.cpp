#include "explain/controllers/ownership.h"
#include "explain/fixes/proposal.h"
#include "explain/model/names.h"
#include "explain/model/text.h"

// For what holds a pod back whatever the node: its claims, its gates, its scheduler.
namespace why {
namespace {

// Claims of the namespace that no pod uses, and whose name is near the one that was asked for.
std::vector<Symbol> intended_claims(const StuckPod& stuck, Symbol wanted) {
  std::set<Symbol> used;
  for (const Pod* pod : stuck.world.pods_in(stuck.pod.meta.ns)) {
    for (const Volume& volume : pod->spec.volumes) used.insert(pod->claim_of(volume));
  }
  std::vector<Symbol> idle;
  for (const VolumeClaim* claim : stuck.world.list<VolumeClaim>(stuck.pod.meta.ns)) {
    if (!used.contains(claim->meta.name)) idle.push_back(claim->meta.name);
  }
  std::vector<Symbol> near = near_misses(wanted, idle);
  for (const Symbol name : near.empty() ? idle : std::vector<Symbol>()) {
    const bool overlaps = name.view().find(wanted.view()) != std::string_view::npos ||
                          wanted.view().find(name.view()) != std::string_view::npos;
    if (overlaps || idle.size() == 1) near.push_back(name);
  }
  near.resize(std::min<std::size_t>(near.size(), 2));
  return near;
}

void propose_class(const StuckPod& stuck, const VolumeClaim& claim, Proposals& out) {
  const bool has_no_data =
      claim.spec.volume_name.empty() && claim.class_name() == claim.spec.storage_class.value_or(Symbol());
  if (!has_no_data || stuck.world.find<StorageClass>({}, claim.class_name()) != nullptr) return;
  const std::vector<const StorageClass*> classes = stuck.world.list<StorageClass>();
  for (const StorageClass* each : classes) {
    const bool is_evident = classes.size() == 1 || is_near_miss(claim.class_name(), each->meta.name);
    out.push_back({"set-storage-class",
                   is_evident ? Harm::slip : Harm::gives_up,
                   claim.spec.storage_class ? Risk::medium : Risk::low,
                   fmt::format("give the claim {} the StorageClass {}", claim.meta.name, each->meta.name),
                   claim.spec.storage_class ? "The claim, which holds no data yet, is deleted and created again."
                                            : "A claim's class cannot be changed afterwards.",
                   {SetClaimClass{ref_to(claim), each->meta.name}}});
  }
}

}  // namespace

void propose_for_claim(const StuckPod& stuck, const UnusableClaim& e, Proposals& out) {
  if (e.why == UnusableClaim::Why::unbound) propose_class(stuck, *e.claim, out);
  if (e.why != UnusableClaim::Why::missing) return;
  for (const Symbol meant : intended_claims(stuck, e.name)) {
    out.push_back(stuck.edit({"correct-claim-name", Harm::slip, is_near_miss(e.name, meant) ? Risk::low : Risk::medium,
                              fmt::format("mount the claim {} instead of {}", meant, e.name),
                              "Right only if that claim holds the data that was meant."},
                             [wrong = e.name, meant](PodSpec& spec) {
                               for (Volume& volume : spec.volumes) {
                                 if (volume.source->claim == ClaimSource{wrong})
                                   volume.source.edit().claim = ClaimSource{meant};
                               }
                             }));
  }
}

void propose_for_gates(const StuckPod& stuck, Proposals& out) {
  std::vector<std::string> gates;
  for (const SchedulingGate& gate : stuck.pod.spec.gates) gates.push_back(gate.name.str());
  Proposal proposal{"remove-gate", Harm::gives_up, Risk::medium,
                    fmt::format("lift the scheduling gate {}", listed(gates)),
                    "It skips whatever the gate's controller was waiting for, such as a quota or an approval."};
  const auto lift = [](PodSpec& spec) { spec.gates = {}; };
  if (!stuck.written.gates.empty()) return out.push_back(stuck.edit(proposal, lift));
  // A webhook set it, so only the pods themselves have it.
  for (const Pod* pod : pods_of(stuck.scenario.world, stuck.target)) {
    if (!pod->spec.gates.empty()) proposal.changes.emplace_back(EditPods{ref_to(*pod), lift});
  }
  if (!proposal.changes.empty()) out.push_back(std::move(proposal));
}

void propose_scheduler_name(const StuckPod& stuck, Proposals& out) {
  const Symbol wanted = stuck.pod.spec.scheduler_name;
  const std::set<Symbol>& served = stuck.scheduler.cycle_for(stuck.world, stuck.pod).profile.siblings;
  const std::vector<Symbol> near = near_misses(wanted, {served.begin(), served.end()});
  const Symbol fallback = served.contains(names::default_scheduler) ? names::default_scheduler : *served.begin();
  const Symbol meant = near.empty() ? fallback : near[0];
  const bool is_slip = !near.empty() || wanted == "default" || wanted == "kube-scheduler";
  out.push_back(stuck.edit(
      {"correct-scheduler-name", is_slip ? Harm::slip : Harm::gives_up, is_slip ? Risk::low : Risk::medium,
       fmt::format("use the scheduler {} instead of {}", meant, wanted),
       is_slip ? "Right only if the name was a slip." : "It loses whatever that scheduler would have done for it."},
      [meant](PodSpec& spec) { spec.scheduler_name = meant; }));
}

}  // namespace why
