#include "plugin/cli/watch.h"

#include "plugin/cli/targets.h"
#include "plugin/cli/watch_output.h"
#include "plugin/os/system.h"
#include "plugin/source/follower.h"

namespace why {
namespace {

using namespace std::chrono_literals;
using WatchClock = std::chrono::steady_clock;

// Changes are judged once they have paused, or have gone on for too long.
constexpr auto settling_pause = 250ms;
constexpr auto longest_unsettled = 1s;
// Verdicts also change with time alone, as when something becomes overdue.
constexpr auto idle_interval = 15s;

bool is_being_drained(const Cluster& cluster, Symbol name) {
  const Node* node = cluster.find<Node>({}, name);
  return node != nullptr && node->spec.unschedulable && std::ranges::any_of(cluster.all<Pod>(), [&](const Pod* pod) {
           return pod->spec.node_name == name && !pod->is_finished() && !pod->is_mirror() &&
                  !pod->is_controlled_by(Kind::daemon_set);
         });
}

// Whether something that was asked about is on its way. A survey or a supposition has no end to wait for.
bool is_under_way(const Report& report, const Question& question) {
  if (question.manifest || question.replicas || question.lose || question.surge) return false;
  const auto is_draining = [&](const DrainReport& drain) {
    return std::ranges::any_of(drain.nodes, [&](Symbol node) { return is_being_drained(*report.cluster, node); });
  };
  const auto is_open = [&](const Target& target) {
    if (target.kind == Kind::pod) return report.cluster->find<Pod>(question.ns, target.name)->is_pending();
    return target.kind != Kind::hpa && std::ranges::any_of(report.workloads, [&](const WorkloadReport& entry) {
             return entry.ref.kind == target.kind && entry.ref.name == target.name &&
                    entry.verdict != WorkloadReport::Verdict::complete;
           });
  };
  return std::ranges::any_of(report.drains, is_draining) || std::ranges::any_of(question.targets, is_open);
}

class Watch {
 public:
  Watch(Inputs& inputs, const Options& options)
      : inputs_(inputs), options_(options), follower_(*inputs.live), output_(options.output) {}

  ExitStatus run() {
    const bool has_timeout = options_.timeout.value_or(0ms) != 0ms;
    const auto deadline = has_timeout ? WatchClock::now() + *options_.timeout : WatchClock::time_point::max();
    judge(true);
    while (!is_over() && WatchClock::now() < deadline) step();
    if (!is_over() && first_news_) take_news();
    output_.finish();
    if (is_over()) return status_;
    if (!trouble_.empty())
      throw UserError("the time is up, and the last answer is stale: " + trouble_,
                      "check that the API server can be reached");
    write_stderr("the time is up\n");
    return status_ == nothing_stuck ? something_stuck : status_;
  }

 private:
  bool is_over() const { return reader_left_ || (is_complete_ && trouble_.empty()); }

  void step() {
    const bool has_news = follower_.poll(first_news_ ? 50ms : 200ms);
    const auto now = WatchClock::now();
    if (has_news) {
      last_news_ = now;
      first_news_ = first_news_.value_or(now);
    }
    // Lists come back one by one, and nothing is judged until all have.
    const bool was_in_touch = trouble_.empty();
    trouble_ = follower_.trouble();
    if (!trouble_.empty()) return note_trouble(was_in_touch);
    if (std::exchange(told_of_trouble_, false)) output_.note("back in touch with the cluster\n");
    if (first_news_) {
      const bool is_settled = now - last_news_ >= settling_pause || now - *first_news_ >= longest_unsettled;
      if (is_settled && now - judged_ >= judging_time_) take_news();
    }
    if (now - judged_ >= std::max<WatchClock::duration>(idle_interval, 100 * judging_time_)) judge(output_.redraws());
  }

  void note_trouble(bool is_new) {
    if (is_new) troubled_since_ = WatchClock::now();
    if (WatchClock::now() - troubled_since_ < 2s || std::exchange(told_of_trouble_, true)) return;
    output_.note(warning_line({"", "out of touch with the cluster, and trying again: " + trouble_}));
  }

  void take_news() {
    first_news_.reset();
    if (!trouble_.empty() || !follower_.apply(inputs_.cluster)) return;
    std::vector<Target>& targets = inputs_.question.targets;
    const auto was_removed = [&](const Target& target) {
      return target.kind == Kind::node && inputs_.cluster.find<Node>({}, target.name) == nullptr;
    };
    if (std::erase_if(targets, was_removed) != 0 && targets.empty()) {
      output_.note("the nodes are gone\n");
      status_ = nothing_stuck;
      is_complete_ = true;
      return;
    }
    require_targets(inputs_.cluster, inputs_.question);
    judge(output_.redraws() || differs_from_shown());
  }

  // Ages grow in every answer, so the two are compared as of the same moment.
  bool differs_from_shown() {
    inputs_.cluster.observed_at = shown_at_;
    return rendered(report_on(inputs_), inputs_, options_) != shown_;
  }

  // A change of the outcome is always shown.
  void judge(bool is_shown) {
    const auto started = WatchClock::now();
    inputs_.cluster.observed_at = {inputs_.live->client.server_time()};
    const Report report = report_on(inputs_);
    const ExitStatus status = exit_status(report, inputs_, options_);
    const bool is_complete = report.stuck() == false && !is_under_way(report, inputs_.question);
    for (const Warning& warning : report.warnings) {
      if (warned_.insert(warning).second) output_.note(warning_line(warning));
    }
    if (is_shown || status != status_ || is_complete != is_complete_) {
      shown_ = rendered(report, inputs_, options_);
      shown_at_ = inputs_.cluster.observed_at;
      reader_left_ = !output_.show(shown_, shown_at_);
    }
    status_ = status;
    is_complete_ = is_complete;
    judged_ = WatchClock::now();
    judging_time_ = judged_ - started;
  }

  Inputs& inputs_;
  const Options& options_;
  Follower follower_;
  WatchOutput output_;

  std::optional<WatchClock::time_point> first_news_;  // Of those that have not been judged.
  WatchClock::time_point last_news_;
  std::string trouble_;
  WatchClock::time_point troubled_since_;
  bool told_of_trouble_ = false;

  WatchClock::time_point judged_;
  WatchClock::duration judging_time_{};
  ExitStatus status_ = nothing_stuck;
  bool is_complete_ = false;
  std::set<Warning> warned_;
  std::string shown_;
  Time shown_at_;
  bool reader_left_ = false;
};

}  // namespace

ExitStatus answer_until_complete(Inputs& inputs, const Options& options) { return Watch(inputs, options).run(); }

}  // namespace why
