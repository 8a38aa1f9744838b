#include "explain/workloads/controller.h"
#include "explain/workloads/owners/ownership.h"

namespace why {
namespace {

// Plays one Job, or all those of a CronJob. A CronJob that has none under way is judged by its next.
class JobController final : public Controller {
 public:
  JobController(ControlPlane& plane, const ObjectRef& ref) : Controller(plane, ref) {
    const Symbol manager = workload().spec.managed_by;
    is_managed_elsewhere_ = plane.behaviours().jobs_may_be_managed_elsewhere && !manager.empty() &&
                            manager != "kubernetes.io/job-controller";
    if (is_managed_elsewhere_) plane.note_unknown(Unknown::of(Unmodelled::job_managed_elsewhere, manager));
  }

  int desired() const override {
    std::int64_t sum = 0;
    const std::vector<ObjectRef> all = jobs();
    for (const ObjectRef& job : all) sum += wanted_by(job, *world().workload(job));
    if (all.empty() && is_due()) sum = wanted_by(ref(), workload());
    return static_cast<int>(std::min<std::int64_t>(sum, std::numeric_limits<int>::max()));
  }

  bool act() override {
    if (is_managed_elsewhere_) return false;
    const std::vector<ObjectRef> all = jobs();
    if (all.empty() && is_due()) return start_next_job();
    bool changed = false;
    for (const ObjectRef& each : all) {
      if (!has_ended(*world().workload(each)) && !plane().passes_queue(each)) continue;
      const Workload& job = *world().workload(each);
      const std::vector<const Pod*> pods = world().pods_controlled_by(each);
      const bool awaits_the_stopping = job.spec.failure_policy || job.spec.replacement_policy == "Failed";
      const std::int64_t stopping =
          awaits_the_stopping ? std::ssize(pods) - std::ranges::count_if(pods, &Pod::is_active) : 0;
      PodFactory& own =
          factories_.try_emplace(each, world(), plane().behaviours(), each, each, job.spec.pod_template).first->second;
      const std::int64_t active = std::ranges::count_if(pods, &Pod::is_active);
      const std::int64_t wanted = wanted_by(each, job);
      changed = keep_replicas(each, own, std::max(wanted - stopping, std::min(wanted, active))) || changed;
    }
    return changed;
  }

  bool notice_disruption(const Pod& pod, Disruption cause) override {
    const ObjectRef job = *controller_of(pod.meta);
    if (world().workload(job) == nullptr || failed_.contains(job)) return false;
    const WorkloadSpec& spec = world().workload(job)->spec;
    const Symbol action = action_on(spec, cause);
    if (action == "Ignore") return true;
    const int limit = spec.backoff_limit_per_index.value_or(spec.backoff_limit.value_or(6));
    const std::int64_t failures =
        spec.backoff_limit_per_index ? 1 : std::int64_t{world().workload(job)->status.failed} + ++disruptions_[job];
    if (action == "Count" && failures <= limit) return true;
    failed_.emplace(job, JobFails{job, &pod, action == "Count" ? std::optional(limit) : std::nullopt});
    return false;
  }

  std::vector<Obstacle> failures() const override {
    std::vector<Obstacle> all;
    for (const auto& entry : failed_) all.emplace_back(entry.second);
    return all;
  }

 private:
  // A Job's template changes only by its being made anew.
  void on_update(const Update& update) override {
    if (!update.new_template || ref().kind != Kind::job) return;
    factories_.clear();
    disruptions_.clear();
    failed_.clear();
  }

  // The first rule that matches decides. Only an eviction or a preemption marks the pod as a DisruptionTarget.
  static Symbol action_on(const WorkloadSpec& spec, Disruption cause) {
    const auto matches = [&](const PodConditionPattern& pattern) {
      return cause != Disruption::deleted && pattern.type == "DisruptionTarget" &&
             (pattern.status.empty() || pattern.status == "True");
    };
    for (const PodFailureRule& rule : spec.failure_policy.value_or(PodFailurePolicy{}).rules) {
      if (std::ranges::any_of(rule.conditions, matches)) return rule.action;
    }
    return "Count";
  }

  bool is_due() const { return ref().kind == Kind::cron_job && !workload().spec.suspend && failed_.empty(); }

  std::vector<ObjectRef> jobs() const {
    std::vector<ObjectRef> all = ref().kind == Kind::job ? std::vector{ref()} : world().children_of(ref());
    std::erase_if(all,
                  [&](const ObjectRef& job) { return ref().kind != Kind::job && has_ended(*world().workload(job)); });
    return all;
  }

  std::int64_t wanted_by(const ObjectRef& name, const Workload& job) const {
    const WorkloadSpec& spec = job.spec;
    if (has_ended(job) || (spec.suspend && !plane().is_queued(name)) || failed_.contains(name)) return 0;
    const std::int64_t parallelism = std::max(spec.parallelism.value_or(1), 0);
    if (spec.completions)
      return std::clamp<std::int64_t>(std::int64_t{*spec.completions} - job.status.succeeded, 0, parallelism);
    return job.status.succeeded > 0 ? headcount(name).active : parallelism;
  }

  bool start_next_job() {
    const PodTemplate& wanted = workload().spec.pod_template;
    if (!plane().may_create(Kind::job, ref(), Pod{wanted.meta, wanted.spec})) return false;
    Job job{{{.name = plane().fresh_name(ref().name), .ns = ref().ns, .created = world().now()}, workload().spec}};
    job.meta.owners = std::vector<OwnerReference>{{"CronJob", ref().name, workload().meta.uid, "batch/v1", true}};
    job.meta.labels = world().find<CronJob>(ref().ns, ref().name)->schedule.job_template.meta.labels;
    // Kueue's webhook suspends it.
    if (job.meta.labels->contains("kueue.x-k8s.io/queue-name") && !world().list<ClusterQueue>().empty())
      job.spec.suspend = true;
    world().put(std::move(job));
    return true;
  }

  bool is_managed_elsewhere_ = false;
  std::map<ObjectRef, PodFactory> factories_;
  std::map<ObjectRef, int> disruptions_;
  std::map<ObjectRef, JobFails> failed_;
};

}  // namespace

bool has_ended(const Workload& job) {
  return std::ranges::any_of(job.status.conditions, [](const Condition& condition) {
    return condition.status == "True" && (condition.type == "Complete" || condition.type == "Failed" ||
                                          condition.type == "FailureTarget" || condition.type == "SuccessCriteriaMet");
  });
}

std::unique_ptr<Controller> make_job_controller(ControlPlane& plane, const ObjectRef& ref) {
  return std::make_unique<JobController>(plane, ref);
}

}  // namespace why
