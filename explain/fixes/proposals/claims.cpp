#include "explain/workloads/claims.h"
#include "explain/admission/limit_ranges.h"
#include "explain/admission/quota.h"
#include "explain/fixes/proposal.h"
#include "explain/model/json_text.h"
#include "explain/model/text.h"
#include "explain/scheduler/plugins/volume_matching.h"
#include "explain/workloads/owners/ownership.h"

// Changes to volume claims. Only a claim that has no volume, and so no data, is ever edited.
namespace why {
namespace {

constexpr const char* made_again = "The claim, which holds no data yet, is deleted and created again.";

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
    if (name.view().find(wanted.view()) != std::string_view::npos ||
        wanted.view().find(name.view()) != std::string_view::npos)
      near.push_back(name);
  }
  near.resize(std::min<std::size_t>(near.size(), 2));
  return near;
}

// One that a provisioner is already working on, or that a pod's controller made for it, is left alone. So is one that
// this fix has edited, or a second edit might undo the first.
bool is_editable(const StuckPod& stuck, const VolumeClaim& claim) {
  const bool exists = stuck.scenario.world.find<VolumeClaim>(claim.meta.ns, claim.meta.name) != nullptr;
  const bool is_edited = std::ranges::any_of(stuck.scenario.script, [&](const Action& action) {
    const auto* patch = std::get_if<PatchObject>(&action);
    return patch != nullptr && patch->object == ref_to(claim);
  });
  return exists && !is_edited && claim.spec.volume_name.empty() && claim.meta.controller() == nullptr &&
         claim.class_name() == claim.spec.storage_class.value_or(Symbol()) &&
         !claim.meta.annotations->contains("volume.kubernetes.io/selected-node");
}

// A class that binds at once has its volume made before the pod has a node.
Caveats caveats_of_submitting(const StuckPod& stuck, const VolumeClaim& claim) {
  WhatIf world = stuck.world;
  const bool is_provisioned = submit_claim(world, stuck.scheduler.behaviours(), claim);
  if (!is_provisioned || world.find<StorageClass>({}, claim.class_name())->waits_for_consumer()) return {};
  return {{Caveat::Kind::provisioner}};
}

std::function<void(WhatIf&)> submitting(const StuckPod& stuck, const VolumeClaim& claim) {
  return [claim, &behaviours = stuck.scheduler.behaviours()](WhatIf& world) { submit_claim(world, behaviours, claim); };
}

// All that a stored claim lets one change is a class that it lacks.
Proposal editing_claim(const StuckPod& stuck, Proposal proposal, const VolumeClaim& before,
                       const std::function<void(VolumeClaimSpec&)>& edit) {
  VolumeClaim after = before;
  edit(after.spec);
  Step step = patching(before, after);
  auto& action = std::get<PatchObject>(step.action);
  action.store = submitting(stuck, after);
  if (before.spec.storage_class || after.spec.resources != before.spec.resources) action.way = PatchWay::recreate;
  proposal.changes = {std::move(step)};
  proposal.caveats = caveats_of_submitting(stuck, after);
  return proposal;
}

void propose_other_classes(const StuckPod& stuck, const VolumeClaim& claim, Proposals& out) {
  const bool has_class = stuck.world.find<StorageClass>({}, claim.class_name()) != nullptr;
  const std::vector<const StorageClass*> classes = stuck.world.list<StorageClass>();
  for (const StorageClass* each : classes) {
    if (each->meta.name == claim.class_name()) continue;
    const bool is_evident = !has_class && (classes.size() == 1 || is_near_miss(claim.class_name(), each->meta.name));
    std::string tradeoff = claim.spec.storage_class ? made_again : "A claim's class cannot be changed afterwards.";
    if (!is_evident) tradeoff += " The class may differ in speed, price and durability.";
    out.push_back(editing_claim(
        stuck,
        {"set-storage-class", is_evident ? Harm::slip : Harm::gives_up,
         claim.spec.storage_class ? Risk::medium : Risk::low,
         fmt::format("give the claim {} the StorageClass {}", claim.meta.name, each->meta.name), tradeoff},
        claim, [&](VolumeClaimSpec& spec) { spec.storage_class = each->meta.name; }));
  }
}

// Replicas could not share it, and a StatefulSet makes its own.
void propose_an_empty_claim(const StuckPod& stuck, Symbol name, Proposals& out) {
  if (is_simulated(stuck.pod) && stuck.scenario.script.empty()) return;
  if (stuck.waiting > 1 || stuck.pod.is_controlled_by(Kind::stateful_set) || stuck.target.kind == Kind::daemon_set)
    return;
  std::vector<const StorageClass*> classes = stuck.world.list<StorageClass>();
  std::stable_partition(classes.begin(), classes.end(), [](const StorageClass* each) { return each->is_default(); });
  const Quantity size = quantity_of(names::memory, std::int64_t{1} << 30);
  for (const StorageClass* each : classes) {
    VolumeClaim claim{{.name = name, .ns = stuck.pod.meta.ns},
                      {.access_modes = {"ReadWriteOnce"}, .storage_class = each->meta.name}};
    claim.spec.resources.requests[names::storage] = size;
    if (limit_range_refusal(stuck.world, claim) || quota_refusal(stuck.world, {claim})) continue;
    Proposal proposal{
        "create-claim",
        Harm::last_resort,
        Risk::high,
        fmt::format("create the claim {}, with {} of the StorageClass {}", name, size.str(), each->meta.name),
        "The pod starts without its data, and the size is a guess: if the data should exist, restore the claim "
        "instead.",
        {Step{Phase::open_room, CreateObject{ref_to(claim), object_to_json(claim), submitting(stuck, claim)}}}};
    proposal.caveats = caveats_of_submitting(stuck, claim);
    if (!stuck.world.knows(Kind::quota, claim.meta.ns) || !stuck.world.knows(Kind::limit_range, claim.meta.ns))
      proposal.caveats.insert({Caveat::Kind::claim_refused});
    out.push_back(std::move(proposal));
  }
}

}  // namespace

void propose_for_claim(const StuckPod& stuck, const UnusableClaim& e, Proposals& out) {
  if (e.why == UnusableClaim::Why::unbound && is_editable(stuck, *e.claim)) propose_other_classes(stuck, *e.claim, out);
  if (e.why != UnusableClaim::Why::missing) return;
  const std::vector<Symbol> intended = intended_claims(stuck, e.name);
  if (intended.empty()) propose_an_empty_claim(stuck, e.name, out);
  for (const Symbol meant : intended) {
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

void propose_for_missing_volume(const StuckPod& stuck, const NodeVerdict& node, const VolumeClaim& claim,
                                Quantity largest_new, Proposals& out) {
  if (!is_editable(stuck, claim)) return;
  VolumeClaim of_any_size = claim;
  of_any_size.spec.resources = {};
  Quantity largest = largest_new;
  for (const PersistentVolume* volume : stuck.world.list<PersistentVolume>()) {
    const bool is_usable =
        could_bind(of_any_size, *volume, stuck.scheduler.behaviours()) && is_reachable(*volume, *node.node);
    if (is_usable && volume->size() < claim.size()) largest = std::max(largest, volume->size());
  }
  if (!largest.is_zero()) {
    out.push_back(editing_claim(
        stuck,
        {"shrink-claim", Harm::gives_up, Risk::medium,
         fmt::format("ask for {} instead of {} in the claim {}", largest.str(), claim.size().str(), claim.meta.name),
         fmt::format("The volume may fill up sooner. {}", made_again)},
        claim, [&](VolumeClaimSpec& spec) { spec.resources.requests[names::storage] = largest; }));
  }
  propose_other_classes(stuck, claim, out);
}

}  // namespace why
