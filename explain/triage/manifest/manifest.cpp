#include "explain/triage/manifest/manifest.h"

#include <utility>

#include "explain/admission/pod_security.h"
#include "explain/fixes/large_search.h"
#include "explain/triage/manifest/apply_order.h"
#include "explain/triage/manifest/applying.h"
#include "explain/triage/manifest/custom_resource.h"
#include "explain/triage/manifest/lack_of_room.h"
#include "explain/triage/manifest/manifest_notices.h"
#include "explain/triage/manifest/written_pod.h"
#include "explain/triage/questions/shares.h"
#include "explain/triage/questions/workloads.h"
#include "explain/workloads/claims.h"
#include "explain/workloads/owners/ownership.h"
#include "explain/workloads/traits.h"

namespace why {
namespace {

// More objects than this are first simulated all at once.
constexpr std::size_t many_objects = 50;
// With more than this, each is first played roughly, which is enough where it has a margin.
constexpr std::size_t several_objects = 20;

bool is_plain_success(const Forecast& forecast) {
  return forecast.reached && !forecast.varies && !forecast.has_untried_orders && !forecast.is_slow() &&
         forecast.unknowns.empty() && forecast.displaced.empty() && forecast.autoscaled.empty();
}

// A pod or a workload that the file has, or changes.
struct AppliedObject {
  ObjectRef ref;
  const Workload* workload = nullptr;
  const Pod* pod = nullptr;

  const Metadata& meta() const { return pod != nullptr ? pod->meta : workload->meta; }
};

// The objects share the cluster's nodes and may depend on one another, so each is judged on top of those that can run.
class ManifestJudge {
 public:
  ManifestJudge(const Setup& setup, const Cluster& manifest)
      : setup_(setup), manifest_(manifest), order_(manifest, setup.world.cluster()) {}

  Answer judge_all() && {
    for (const std::string& name : setup_.question.unjudged) answer_.note_unjudged(notice::NotModelled{name});
    add_namespaces();
    collect_objects();
    for (const ApplyStage stage : {ApplyStage::pre_hooks, ApplyStage::release, ApplyStage::post_hooks}) {
      add_supporting_objects(stage);
      if (stage == ApplyStage::release) collect_affected_workloads();
      judge_stage(stage);
      if (stage == ApplyStage::release) judge_custom_resources();
    }
    judge_stage(ApplyStage::later);
    judge_preempted_again();
    notice::HooksSkipped skipped;
    for (const AppliedObject& hook : objects_[ApplyStage::never]) skipped.hooks.push_back(hook.ref);
    if (!skipped.hooks.empty()) answer_.notices.emplace_back(skipped);
    return std::move(answer_);
  }

 private:
  // Applying a namespace keeps the labels that others gave it, and with them its sidecars and its Pod Security.
  void add_namespaces() {
    for (const Namespace* written : manifest_.all<Namespace>()) {
      const auto* stored = setup_.world.find<Namespace>({}, written->meta.name);
      Namespace merged = stored != nullptr ? *stored : *written;
      for (const auto& [key, value] : written->meta.labels) merged.meta.labels.edit()[key] = value;
      for (const auto& [key, value] : written->meta.annotations) merged.meta.annotations.edit()[key] = value;
      setup_.world.put(std::move(merged));
    }
  }

  void collect_objects() {
    manifest_.for_each_table([&]<class T>(const Table<T>& table) {
      for (const T* object : table.sorted) {
        if constexpr (std::is_base_of_v<Workload, T>) collect({ref_to(*object), object});
        if constexpr (std::is_same_v<T, Pod>) collect({ref_to(*object), nullptr, object});
      }
    });
    for (auto& entry : objects_) {
      std::stable_sort(entry.second.begin(), entry.second.end(), [](const auto& left, const auto& right) {
        return ApplyOrder::precedes(left.meta(), right.meta());
      });
    }
  }

  void collect(const AppliedObject& object) {
    if (object.workload != nullptr && object.workload->spec.workload_ref) {
      const WorkloadReference& lender = *object.workload->spec.workload_ref;
      if (lender.kind != "Deployment" || (manifest_.find<Deployment>(object.ref.ns, lender.name) == nullptr &&
                                          setup_.world.find<Deployment>(object.ref.ns, lender.name) == nullptr)) {
        answer_.note_unjudged(notice::TemplateMissing{object.ref, lender});
        return;
      }
    }
    objects_[order_.stage_of(object.meta(), object.ref.kind)].push_back(object);
  }

  // Workloads that are not in the file, yet that one of its HPAs resizes or one of its Deployments lends a template to.
  void collect_affected_workloads() {
    const WhatIf& world = setup_.world;
    std::set<ObjectRef> affected;
    for (const Hpa* hpa : manifest_.all<Hpa>()) {
      const ObjectRef ref{kind_named(hpa->spec.target.kind).value_or(Kind::pod), hpa->meta.ns, hpa->spec.target.name};
      const Workload* target = world.workload(ref);
      if (target != nullptr && size_when_applied(setup_, ref, *target).value_or(1) != target->replicas())
        affected.insert(ref);
    }
    for (const Rollout* rollout : world.cluster().all<Rollout>()) {
      if (template_change(setup_, ref_to(*rollout), *rollout) != TemplateChange::none)
        affected.insert(ref_to(*rollout));
    }
    for (const ObjectRef& ref : affected) {
      if (!setup_.in_file.contains(ref)) objects_[ApplyStage::release].push_back({ref, world.workload(ref)});
    }
  }

  // StorageClasses, PDBs, PVs and the like take part as they are written. PVCs come last, since they bind.
  void add_supporting_objects(ApplyStage stage) {
    WhatIf& world = setup_.world;
    manifest_.for_each_table([&]<class T>(const Table<T>& table) {
      for (const T* object : table.sorted) {
        if (order_.stage_of(object->meta, T::kind) != stage) continue;
        if constexpr (std::is_same_v<T, Node>) {
          world.put_node(*object);
        } else if constexpr (!std::is_base_of_v<Workload, T> && !std::is_same_v<T, Pod> && !std::is_same_v<T, Pvc> &&
                             !std::is_same_v<T, Namespace>) {
          const bool has_state = T::kind == Kind::volume || T::kind == Kind::resource_claim;
          if (!has_state || world.find<T>(object->meta.ns, object->meta.name) == nullptr) world.put(*object);
        }
      }
    });
    for (const Pvc* claim : manifest_.all<Pvc>()) {
      const bool is_due = order_.stage_of(claim->meta, Kind::pvc) == stage &&
                          world.find<Pvc>(claim->meta.ns, claim->meta.name) == nullptr;
      if (is_due && world.knows(Kind::storage_class)) submit_pvc(world, setup_.scheduler.behaviours(), *claim);
    }
  }

  void judge_stage(ApplyStage stage) {
    std::vector<AppliedObject>& pending = objects_[stage];
    for (const AppliedObject& object : pending) {
      if (object.pod != nullptr) {
        note_written_pod(setup_, object.ref, *object.pod, true, answer_);
      } else {
        note_written_workload(setup_, object.ref, *object.workload, answer_);
      }
    }
    const Setup before = setup_;
    before_stage_ = setup_.world;
    std::map<ObjectRef, const Workload*> rolling = rolling_among(pending);
    if (pending.size() > many_objects) {
      const std::set<ObjectRef> running = apply_as_a_batch(rolling);
      std::erase_if(pending, [&](const AppliedObject& object) { return running.contains(object.ref); });
      if (running.size() == rolling.size()) rolling.clear();
    }
    // An object that fails may run once a later one does, so the failures are tried until none succeeds.
    std::map<ObjectRef, std::pair<Scenario, Forecast>> failures;
    while (std::erase_if(pending, [&](const AppliedObject& object) { return try_to_apply(object, failures); }) > 0)
      continue;
    for (const AppliedObject& object : pending) {
      auto& [scenario, forecast] = failures.at(object.ref);
      add_entry(object, std::move(scenario), std::move(forecast));
      rolling.erase(object.ref);
    }
    if (rolling.size() > 1) judge_races(applying_together(before, rolling));
  }

  // Workloads that run one after the other may still compete when they are applied at the same moment.
  void judge_races(const Scenario& all) {
    const Forecast forecast = simulate(setup_.scheduler, all);
    for (Entry& entry : answer_.entries) {
      if (!all.subjects.contains(entry.ref) || entry.stuck() != false || forecast.outcomes.at(entry.ref).reached)
        continue;
      Scenario race = all;
      race.workload = entry.ref;
      Forecast lost = forecast;
      lost.start = forecast.outcomes.at(entry.ref).start;
      lost.finish = forecast.outcomes.at(entry.ref).finish;
      entry = workload_entry(setup_, assess(setup_, std::move(race), std::move(lost)));
    }
  }

  void judge_custom_resources() {
    for (const auto& [ref, written] : manifest_.custom_objects) {
      std::optional<Entry> entry = custom_resource_entry(setup_, written);
      if (!entry) continue;
      note_written_pod(setup_, ref, entry->assessment.scenario.written_pods.front(), false, answer_);
      if (entry->assessment.ends_well()) setup_.world = entry->assessment.forecast.end;
      answer_.entries.push_back(std::move(*entry));
    }
  }

  // Applies the workloads all at once. Those that then run, harm no pod and need no new node are reported and stay in
  // the world, and so are all of a large release that only lacks room. Returns which they are; the rest are left to be
  // judged one by one.
  std::set<ObjectRef> apply_as_a_batch(std::map<ObjectRef, const Workload*> written) {
    Scenario all = applying_together(setup_, written);
    const bool is_large = is_large_disruption(all);
    Forecast forecast = simulate(setup_.scheduler, all, is_large ? Orders::all : Orders::until_failure);
    if (is_large && only_lacks_room(setup_.scheduler, forecast))
      return report_each(std::move(all), std::move(forecast));
    if (std::erase_if(written, [&](const auto& each) { return !forecast.outcomes.at(each.first).reached; }) > 0) {
      all = applying_together(setup_, written);
      forecast = simulate(setup_.scheduler, all, Orders::until_failure);
    }
    return is_plain_success(forecast) ? report_each(std::move(all), std::move(forecast)) : std::set<ObjectRef>();
  }

  // Reports each workload by its share of the forecast, and keeps the world as that ends. Returns the subjects.
  std::set<ObjectRef> report_each(Scenario all, Forecast forecast) {
    forecast.obstacles.clear();  // The workloads that are left worse off get entries of their own.
    std::map<ObjectRef, Forecast> short_of_room =
        shares_that_end_short(forecast, [&](const ObjectRef& ref) { return all.world.workload(ref) != nullptr; });
    std::set<ObjectRef> reported;
    for (const auto& [ref, update] : all.subjects) {
      reported.insert(ref);
      if (short_of_room.contains(ref)) continue;
      Scenario own{.world = all.world, .goal = all.goal, .workload = ref, .subjects = {{ref, update}}};
      answer_.entries.push_back(workload_entry(setup_, assess(setup_, std::move(own), share_of(forecast, ref))));
    }
    for (const auto& each : short_of_room) all.subjects.try_emplace(each.first);
    std::size_t diagnosed = 0;
    for (auto& [ref, share] : short_of_room) {
      all.workload = ref;
      Given given;
      if (++diagnosed > 3 * most_diagnosed_shares(all.world)) given.held.emplace();
      answer_.entries.push_back(workload_entry(setup_, assess(setup_, all, std::move(share), std::move(given))));
    }
    setup_.world = std::move(forecast.end);
    return reported;
  }

  // Those that keep their pods, and of which nothing is in doubt beforehand.
  std::map<ObjectRef, const Workload*> rolling_among(const std::vector<AppliedObject>& objects) const {
    std::map<ObjectRef, const Workload*> rolling;
    for (const AppliedObject& each : objects) {
      if (each.workload != nullptr && !traits_of(each.ref).runs_to_completion && !may_be_refused_unseen(each) &&
          !may_be_sized_unseen(each))
        rolling[each.ref] = each.workload;
    }
    return rolling;
  }

  // If the object runs, reports it and keeps its pods, unless they are of the kind that ends.
  bool try_to_apply(const AppliedObject& object, std::map<ObjectRef, std::pair<Scenario, Forecast>>& failures) {
    Scenario scenario = scenario_of(object);
    scenario.is_one_of_many = setup_.in_file.size() > several_objects && scenario.takes_shortcuts();
    Forecast forecast = simulate(setup_.scheduler, scenario);
    if (std::exchange(scenario.is_one_of_many, false) && forecast.reached && forecast.has_untried_orders)
      forecast = simulate(setup_.scheduler, scenario);
    if (!forecast.reached) {
      failures.insert_or_assign(object.ref, std::pair(scenario, forecast));
      return false;
    }
    add_entry(object, scenario, forecast);
    if (setup_.in_file.size() > many_objects) forget_pods(object, answer_.entries.back());
    WhatIf& world = setup_.world = forecast.end;
    const ObjectRef& ref = object.ref;
    if (ref.kind == Kind::cron_job || (ref.kind == Kind::job && scenario.subjects.at(ref).new_template))
      end_jobs(world, ref);
    if (const Pod* hook = object.pod != nullptr && is_helm_hook(object.meta()) ? world.pod(ref.ns, ref.name) : nullptr)
      world.remove_pod(*hook);
    return true;
  }

  // The worlds of an entry hold the pods of all the objects before it. Among many that is too much memory, and a plain
  // success shows none of them.
  void forget_pods(const AppliedObject& object, Entry& entry) const {
    Assessment& assessment = entry.assessment;
    if (object.workload == nullptr || !traits_of(object.ref).can_be_scaled || entry.stuck() != false ||
        !is_plain_success(assessment.forecast) || !assessment.held.empty())
      return;
    WhatIf world = before_stage_;
    world.put_workload(object.ref.kind, *entry.workload()->workload);
    std::get<WorkloadFacts>(entry.facts).workload = world.workload(object.ref);
    assessment.forecast.first_placed = nullptr;
    assessment.forecast.before_first_placement.reset();
    assessment.forecast.end = assessment.scenario.world = world;
  }

  // What was found to run may have lost its place to a later object of a higher priority.
  void judge_preempted_again() {
    for (const auto& [ref, world] : preempted_) {
      const auto is_outdated = [&victim = ref](const Entry& entry) {
        return entry.ref == victim && entry.stuck() == false;
      };
      if (ref.kind == Kind::pod) {
        if (setup_.in_file.contains(ref)) answer_.note_unjudged(notice::MayBePreempted{ref});
      } else if (std::erase_if(answer_.entries, is_outdated) > 0) {
        Scenario afterwards = workload_scenario(setup_, ref);
        afterwards.world = world;
        answer_.entries.push_back(workload_entry(setup_, assess(setup_, std::move(afterwards))));
      }
    }
  }

  Scenario scenario_of(const AppliedObject& object) const {
    return object.pod != nullptr ? applying_pod(setup_, *object.pod)
                                 : applying_workload(setup_, object.ref, *object.workload);
  }

  // An unread namespace may enforce any level of Pod Security.
  bool may_be_refused_unseen(const AppliedObject& object) const {
    const PodSpec& spec = object.pod != nullptr ? object.pod->spec : object.workload->spec.pod_template.spec;
    return setup_.world.find<Namespace>({}, object.ref.ns) == nullptr && !setup_.world.knows(Kind::namespace_) &&
           !security_violations(spec, SecurityLevel::baseline, setup_.release.minor).empty();
  }

  // An HPA that we may not read would bring back the replicas that the file takes away.
  bool may_be_sized_unseen(const AppliedObject& object) const {
    const Workload* stored = setup_.world.workload(object.ref);
    return stored != nullptr && object.workload->spec.replicas.value_or(stored->replicas()) < stored->replicas() &&
           !setup_.world.knows(Kind::hpa, object.ref.ns) &&
           setup_.world.cluster().unread_kinds.at(Kind::hpa).cause == UnreadKind::Cause::forbidden;
  }

  void add_entry(const AppliedObject& object, Scenario scenario, Forecast forecast) {
    for (const Displacement& each : forecast.displaced) {
      if (!each.runs_again()) preempted_.insert_or_assign(owner_or_self(forecast.end, *each.pod), forecast.end);
    }
    if (forecast.reached && !forecast.is_idle && may_be_refused_unseen(object))
      forecast.unknowns.insert({Kind::namespace_, {}});
    if (forecast.reached && object.workload != nullptr && may_be_sized_unseen(object))
      forecast.unknowns.insert({Kind::hpa, {}});
    answer_.entries.push_back(object.pod != nullptr
                                  ? written_pod_entry(setup_, std::move(scenario), std::move(forecast))
                                  : workload_entry(setup_, assess(setup_, std::move(scenario), std::move(forecast))));
  }

  Setup setup_;  // Its world has all that was applied so far.
  WhatIf before_stage_ = setup_.world;
  Answer answer_;
  const Cluster& manifest_;
  ApplyOrder order_;
  std::map<ApplyStage, std::vector<AppliedObject>> objects_;
  std::map<ObjectRef, WhatIf> preempted_;  // Each victim, and the world in which it has lost its place.
};

}  // namespace

Answer ask_about_manifest(const Setup& setup, const Cluster& manifest) {
  return ManifestJudge(setup, manifest).judge_all();
}

}  // namespace why
