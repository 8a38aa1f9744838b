#include "explain/model/display.h"
#include "explain/model/text.h"
#include "explain/triage/advice.h"
#include "explain/triage/context.h"
#include "explain/workloads/claims.h"
#include "explain/workloads/owners/ownership.h"

// Would the objects of a file run?
namespace why {
namespace {

// Classes, budgets, volumes and the like take part as they are written. Claims come last, since they bind.
void add_supporting_objects(TriageContext& context, const Cluster& manifest) {
  WhatIf& world = context.world;
  manifest.for_each_table([&]<class T>(const Table<T>& table) {
    for (const T* object : table.sorted) {
      context.in_file.insert(ref_to(*object));
      if constexpr (std::is_same_v<T, Node>) {
        world.put_node(*object);
      } else if constexpr (!std::is_base_of_v<Workload, T> && !std::is_same_v<T, Pod> &&
                           !std::is_same_v<T, VolumeClaim>) {
        const bool has_state = T::kind == Kind::volume || T::kind == Kind::resource_claim;
        if (!has_state || world.find<T>(object->meta.ns, object->meta.name) == nullptr) world.put(*object);
      }
    }
  });
  for (const VolumeClaim* claim : manifest.all<VolumeClaim>()) {
    if (world.find<VolumeClaim>(claim->meta.ns, claim->meta.name) != nullptr) continue;
    if (world.knows(Kind::storage_class)) submit_claim(world, context.scheduler.behaviours(), *claim);
  }
}

Scenario applying_workload(const TriageContext& context, const ObjectRef& ref, Workload written) {
  const Workload* stored = context.world.workload(ref);
  if (context.question.replicas)
    (ref.kind == Kind::job ? written.spec.parallelism : written.spec.replicas) = context.question.replicas;
  Update update{.new_template = true, .may_mend_release = true};
  written.status = {};
  if (stored != nullptr) {
    if (!written.spec.replicas) written.spec.replicas = stored->spec.replicas;
    written.meta.uid = stored->meta.uid;
    written.status = stored->status;
    update.rescaled = written.replicas() != stored->replicas();
  }
  Scenario scenario = workload_scenario(context, ref, update);
  scenario.world.put_workload(ref.kind, written);
  return scenario;
}

Scenario applying_pod(const TriageContext& context, const Pod& written) {
  Scenario scenario{.world = context.world, .written_pods = {{written.meta, written.spec, {.phase = "Pending"}}}};
  if (const Pod* stored = scenario.world.pod(written.meta.ns, written.meta.name)) scenario.world.remove_pod(*stored);
  Pod& pod = scenario.written_pods[0];
  pod.meta.owners = {};
  pod.meta.deleted = {};
  return scenario;
}

void triage_written_pod(TriageContext& context, Scenario scenario, const Forecast& outlook) {
  Report& report = context.report;
  std::vector<std::size_t> positions = report_held_pods(context, scenario.world, outlook);
  if (outlook.first_placed != nullptr && outlook.before_first_placement) {
    // It is judged before it has preempted anything.
    WhatIf world = scenario.world;
    Pod pod = *outlook.first_placed;
    pod.status = {.phase = "Pending"};
    create_own_claims(world, pod);
    const Pod& added = world.add_pod(std::move(pod));
    report.pods.push_back(diagnose(context, world, added));
    if (outlook.reached) report.pods.back().stuck = false;
    positions = {report.pods.size() - 1};
  } else if (positions.empty()) {  // It names its node.
    const Pod* pod = outlook.end.pod(scenario.written_pods[0].meta.ns, scenario.written_pods[0].meta.name);
    report.pods.push_back({outlook.end, pod, pod, PodReport::Subject::new_pod, PodReport::Verdict::starting, false});
    positions = {report.pods.size() - 1};
  }
  PodReport& entry = report.pods[positions[0]];
  entry.is_named = true;
  const auto can_only_worsen = [](const Doubt& doubt) {
    return doubt.unread == Kind::quota || doubt.unread == Kind::pod;
  };
  if (outlook.reached ? !outlook.doubts.empty() : !std::ranges::all_of(outlook.doubts, can_only_worsen)) {
    entry.verdict = PodReport::Verdict::unknown;
    entry.stuck.reset();
    entry.decision.doubts.insert(outlook.doubts.begin(), outlook.doubts.end());
  }
  scenario.pin = context.question.on_node;
  const Forecast pinned = scenario.pin.empty() ? outlook : forecast(context.scheduler, scenario);
  if (!pinned.reached) entry.remedies = context.search(scenario, pinned);
  add_advice(entry, entry.remedies);
}

// A template is read only in part, so one that looks unchanged may not be.
void warn_of_templates(TriageContext& context, const Cluster& manifest) {
  std::vector<Warning>& warnings = context.report.warnings;
  std::vector<std::string> unchanged;
  const auto has_same_image = [](const Container* left, const Container* right) { return left->image == right->image; };
  manifest.for_each_table([&]<class T>(const Table<T>& table) {
    if constexpr (std::is_base_of_v<Workload, T>) {
      for (const T* written : table.sorted) {
        const ObjectRef ref = ref_to(*written);
        const PodSpec& spec = written->spec.pod_template.spec;
        const Workload* stored = context.world.workload(ref);
        if (stored != nullptr &&
            std::ranges::equal(all_containers(spec), all_containers(stored->spec.pod_template.spec), has_same_image)) {
          unchanged.push_back(ref.str());
        }
        if (const std::string slip = show_memory_slip(spec); !slip.empty()) {
          warnings.push_back({"memory-unit", fmt::format("in {}, {}", ref.str(), slip)});
        }
      }
    }
  });
  if (unchanged.empty()) return;
  warnings.push_back(
      {"rollout-assumed", fmt::format("the file keeps the images of {}; a rollout is assumed, though none "
                                      "starts unless something in the template differs",
                                      some_of(unchanged))});
}

}  // namespace

void triage_manifest(TriageContext& context, const Cluster& manifest) {
  warn_of_templates(context, manifest);
  add_supporting_objects(context, manifest);
  std::vector<std::function<Scenario()>> pending;
  manifest.for_each_table([&]<class T>(const Table<T>& table) {
    for (const T* object : table.sorted) {
      if constexpr (std::is_base_of_v<Workload, T>) {
        pending.emplace_back([&context, object] { return applying_workload(context, ref_to(*object), *object); });
      } else if constexpr (std::is_same_v<T, Pod>) {
        pending.emplace_back([&context, object] { return applying_pod(context, *object); });
      }
    }
  });

  // They share the cluster's room and may depend on one another, so each is judged on top of those that can run.
  const auto judge = [&](const Scenario& scenario, const Forecast& outlook) {
    if (!scenario.workload) return triage_written_pod(context, scenario, outlook);
    WorkloadReport entry = judge_workload(context, scenario, outlook);
    find_workload_fixes(context, scenario, entry);
    context.report.workloads.push_back(std::move(entry));
  };
  const auto runs = [&](const std::function<Scenario()>& make) {
    const Scenario scenario = make();
    const Forecast outlook = forecast(context.scheduler, scenario, Orders::until_failure);
    if (!outlook.reached) return false;
    judge(scenario, outlook);
    context.world = outlook.end;
    return true;
  };
  while (std::erase_if(pending, runs) > 0) continue;
  context.searches_left = pending.size();
  for (const auto& make : pending) {
    const Scenario scenario = make();
    judge(scenario, forecast(context.scheduler, scenario));
  }
}

}  // namespace why
