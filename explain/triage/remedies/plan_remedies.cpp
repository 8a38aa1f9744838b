#include "explain/triage/remedies/plan_remedies.h"

#include "explain/fixes/advice/advice.h"
#include "explain/fixes/advice/root_causes.h"
#include "explain/fixes/large_search.h"
#include "explain/triage/remedies/fix_scenario.h"

namespace why {
namespace {

constexpr std::int64_t work_of_all_searches = 16'000'000;  // In nodes looked at.
constexpr std::int64_t work_of_all_large_searches = 16'000'000;
constexpr std::int64_t share_of_a_later_large_search = 4;  // One part in this many.
// A search gets an equal share of the work that is left, but no less than one part in this many.
constexpr std::size_t smallest_share = 8;
constexpr std::size_t smallest_share_of_a_group = 2;
// Past these, an answer about many entries has room for the best fix of each, but not for alternatives.
constexpr std::size_t many_entries = 30;
constexpr std::size_t nodes_of_a_long_answer = 200;
constexpr std::size_t most_collected_fixes = 20;

struct FixGroup {
  std::vector<const Entry*> members;
  std::vector<std::size_t> positions;  // Of the members among all entries.
  std::int64_t size = 0;               // The pods that a fix would help; 0 if the members are not stuck.
};

bool needs_a_repair(const Entry& entry) {
  const Assessment& assessment = entry.assessment;
  return assessment.cause.kind == Cause::Kind::dependency && ends_outside_the_simulation(assessment.chain);
}

std::vector<FixGroup> group_by_cause(const Setup& setup, const std::vector<const Entry*>& entries) {
  std::vector<FixGroup> groups;
  std::map<std::pair<std::vector<Symbol>, Cause>, std::size_t> by_cause;  // And by the nodes that are lost.
  Cause latest;
  for (std::size_t position = 0; position < entries.size(); ++position) {
    const Entry& entry = *entries[position];
    const PodDiagnosis* held = entry.assessment.first_held();
    // A large loss leaves most of its workloads undiagnosed. They are tried with the last one that was diagnosed.
    const Cause cause = held != nullptr ? held->cause : (entry.assessment.scenario.lost.empty() ? Cause{} : latest);
    std::size_t index = groups.size();
    if (needs_a_repair(entry)) {
      index = by_cause.try_emplace({entry.assessment.scenario.lost, entry.assessment.cause}, index).first->second;
    } else if (cause != Cause{} && can_share_a_fix(setup, entry)) {
      index = by_cause.try_emplace({entry.assessment.scenario.lost, cause}, index).first->second;
      latest = cause;
    }
    FixGroup& group = index == groups.size() ? groups.emplace_back() : groups[index];
    group.members.push_back(&entry);
    group.positions.push_back(position);
    const bool is_counted_already = entry.workload() != nullptr && entry.workload()->is_equivalent;
    if (entry.stuck() != false && !is_counted_already) group.size += std::max<std::int64_t>(entry.held_count(), 1);
  }
  std::ranges::stable_sort(groups, std::greater<>{}, &FixGroup::size);
  return groups;
}

// The workloads that a large loss or release leaves short in one part of the cluster compete for the same room,
// whatever stops each of them first.
std::vector<FixGroup> group_by_large_disruption(const Setup& setup, const std::vector<const Entry*>& entries) {
  std::vector<FixGroup> groups;
  const Scenario* last = nullptr;
  bool is_large = false;
  const auto are_alike = [](const Scenario& one, const Scenario& other) {
    return one.part.identity() == other.part.identity() && one.lost == other.lost &&
           one.subjects.size() == other.subjects.size();
  };
  for (std::size_t position = 0; position < entries.size(); ++position) {
    const Entry& entry = *entries[position];
    const Scenario& scenario = entry.assessment.scenario;
    if (needs_a_repair(entry) || !can_share_a_fix(setup, entry)) continue;
    if (last == nullptr || !are_alike(*last, scenario)) is_large = is_large_disruption(scenario);
    last = &scenario;
    if (!is_large) continue;
    const auto own = std::ranges::find_if(
        groups, [&](const FixGroup& group) { return are_alike(group.members[0]->assessment.scenario, scenario); });
    FixGroup& group = own != groups.end() ? *own : groups.emplace_back();
    group.members.push_back(&entry);
    group.positions.push_back(position);
    ++group.size;
  }
  std::ranges::stable_sort(groups, std::greater<>{}, &FixGroup::size);
  return groups;
}

// A reason that no default plugin gives shows a rule that we cannot run, and so cannot prove anything against.
Caveats unknown_rules(const std::vector<const Entry*>& entries) {
  Caveats caveats;
  for (const Entry* entry : entries) {
    const PodDiagnosis* held = entry->assessment.first_held();
    if (const std::string rule = held != nullptr ? unknown_rule(*held) : ""; !rule.empty())
      caveats.insert({Caveat::Kind::unknown_rule, rule});
  }
  return caveats;
}

// The entries of a large disruption are shares of one run, which is too costly to play again.
Forecast common_forecast(const std::vector<const Entry*>& entries) {
  Forecast all = entries[0]->assessment.forecast;
  for (const Entry* entry : std::span(entries).subspan(1)) {
    const Forecast& share = entry->assessment.forecast;
    std::ranges::copy_if(share.unschedulable_pods, std::back_inserter(all.unschedulable_pods),
                         [&](const Pod* pod) { return all.end.pod(pod->meta.ns, pod->meta.name) == pod; });
    all.outcomes.insert(share.outcomes.begin(), share.outcomes.end());
  }
  return all;
}

// Hands out the work. `later` is the number of searches that may follow.
class Planner {
 public:
  Planner(const Setup& setup, bool best_only)
      : setup_(setup),
        best_only_(best_only),
        work_left_(scaled_to(setup.world, work_of_all_searches)),
        large_work_left_(scaled_to(setup.world, work_of_all_large_searches)) {}

  Shared<Remedies> for_one(const Entry& entry, std::size_t later) {
    const std::optional<Scenario> scenario = scenario_to_fix(setup_, entry);
    Remedies found = scenario ? search(*scenario, {&entry}, std::min(later + 1, smallest_share)) : Remedies{};
    // With --on-node the question is how to get there, and waiting does not answer it.
    if (entry.as<PodFacts>() != nullptr && !setup_.question.on_node.empty()) return found;
    return completed(std::move(found), entry.assessment);
  }

  // Nothing if no sensible fix is known to work for all of them together.
  std::optional<Shared<Remedies>> for_all(const std::vector<const Entry*>& entries, std::size_t later) {
    if (needs_a_repair(*entries[0])) return shared(*for_one(closest_to_the_root(entries), later));
    Remedies found = search(joint_scenario(setup_, entries), entries, std::min(later + 1, smallest_share_of_a_group));
    if (found.fixes.empty() || found.fixes[0].is_discouraged()) return std::nullopt;
    // A node's repair is the same for all. Where there was no work left to try every order, there is none for a search
    // of each entry either.
    const auto holds_for_all = [](const Caveat& caveat) {
      return caveat.kind == Caveat::Kind::node_recovers || caveat.kind == Caveat::Kind::untried_orders;
    };
    if (!std::ranges::all_of(found.fixes[0].caveats, holds_for_all)) return std::nullopt;
    return shared(completed(std::move(found), entries[0]->assessment));
  }

  // There is no work for a search of each entry, so whatever this one finds is their answer.
  Shared<Remedies> for_large_group(const std::vector<const Entry*>& entries) {
    Remedies found = search_large(joint_scenario(setup_, entries), common_forecast(entries), entries);
    return shared(completed(std::move(found), entries[0]->assessment));
  }

 private:
  Shared<Remedies> shared(Remedies remedies) {
    remedies.shared = ++shared_searches_;
    return remedies;
  }

  Remedies search(const Scenario& scenario, const std::vector<const Entry*>& entries, std::size_t shares) {
    if (is_large_disruption(scenario)) {
      // A large loss is not played again for the sake of one workload among many.
      if (!scenario.lost.empty() && best_only_) return {.truncated = true};
      if (!scenario.drained.empty()) return search_large(scenario, entries[0]->assessment.forecast, entries);
      const Forecast forecast = simulate(setup_.scheduler, scenario, Orders::until_failure);
      large_work_left_ -= forecast.work;
      return forecast.reached ? Remedies{} : search_large(scenario, forecast, entries);
    }
    const std::int64_t share = work_left_ / static_cast<std::int64_t>(shares);
    if (share < 10 * static_cast<std::int64_t>(setup_.world.node_count())) return {.truncated = true};
    const Forecast forecast = simulate(setup_.scheduler, scenario, Orders::until_failure);
    if (forecast.reached) return {};
    std::int64_t unspent = share;
    Remedies found = find_fixes({setup_.scheduler, scenario, forecast, setup_.in_file, unknown_rules(entries),
                                 best_only_ ? 1 : most_fixes_shown},
                                unspent);
    work_left_ -= share - unspent + forecast.work;
    // Too many pods move for the full search to get far, even in a small cluster.
    const bool is_lost_in_choices = found.truncated && std::ranges::none_of(found.fixes, &Fix::proven);
    if (is_lost_in_choices && !scenario.drained.empty()) {
      for (Fix& fix : search_large(scenario, forecast, entries).fixes)
        found.fixes.insert(found.fixes.begin(), std::move(fix));
    }
    return found;
  }

  Remedies search_large(const Scenario& scenario, const Forecast& forecast, const std::vector<const Entry*>& entries) {
    if (large_work_left_ <= 0) return {.truncated = true};
    const std::int64_t all = scaled_to(setup_.world, work_of_all_large_searches);
    const std::int64_t share =
        std::min(large_work_left_, large_searches_++ == 0 ? all : all / share_of_a_later_large_search);
    std::int64_t unspent = share;
    std::optional<Fix> fix =
        build_up_a_fix({setup_.scheduler, scenario, forecast, setup_.in_file, unknown_rules(entries)}, unspent);
    large_work_left_ -= share - unspent;
    return fix ? Remedies{.fixes = {std::move(*fix)}} : Remedies{.truncated = true};
  }

  const Setup& setup_;
  bool best_only_;
  std::int64_t work_left_;
  std::int64_t large_work_left_;
  int large_searches_ = 0;
  int shared_searches_ = 0;
};

}  // namespace

std::vector<Shared<Remedies>> plan_remedies(const Setup& setup, const std::vector<const Entry*>& entries) {
  const std::vector<FixGroup> groups = group_by_cause(setup, entries);
  const bool is_overview = setup.question.targets.empty() && (entries.size() > 1 || setup.question.manifest);
  Planner planner(setup,
                  is_overview && (entries.size() > many_entries || setup.world.node_count() > nodes_of_a_long_answer));
  std::vector<Shared<Remedies>> plan(entries.size());
  for (const FixGroup& group : group_by_large_disruption(setup, entries)) {
    const Shared<Remedies> shared = planner.for_large_group(group.members);
    for (const std::size_t position : group.positions) plan[position] = shared;
  }
  std::size_t later = std::ranges::count_if(groups, [](const FixGroup& group) { return group.size > 0; });
  for (const FixGroup& group : groups) {
    later -= group.size > 0 ? 1 : 0;
    if (plan[group.positions[0]].is_set()) continue;
    const std::optional<Shared<Remedies>> shared =
        group.members.size() > 1 ? planner.for_all(group.members, later) : std::nullopt;
    for (std::size_t i = 0; i < group.members.size(); ++i)
      plan[group.positions[i]] =
          shared ? *shared : planner.for_one(*group.members[i], later + group.members.size() - i - 1);
  }
  return plan;
}

const Entry& closest_to_the_root(const std::vector<const Entry*>& entries) {
  return **std::ranges::min_element(entries, {},
                                    [](const Entry* entry) { return entry->assessment.chain.links.size(); });
}

Remedies first_fixes_of(const std::vector<const Entry*>& entries) {
  Remedies all;
  std::set<const void*> seen;
  for (const Entry* entry : entries) {
    const Remedies& own = *entry->remedies;
    all.truncated = all.truncated || own.truncated;
    if (own.fixes.empty() || own.fixes[0].is_discouraged() || !seen.insert(entry->remedies.identity()).second) continue;
    if (all.fixes.size() < most_collected_fixes) all.fixes.push_back(own.fixes[0]);
  }
  return all;
}

}  // namespace why
