#include "explain/fixes/candidates.h"
#include "explain/fixes/ranking.h"
#include "explain/fixes/write_up.h"

namespace why {
namespace {

constexpr std::size_t most_changes = 3;
constexpr std::size_t beam_width = 10;
constexpr std::int64_t cost_of_a_trial = 500;  // On top of its nodes, so that the budget bounds small clusters too.

using Combination = std::vector<Proposal>;

std::set<std::string> identity_of(const Combination& parts) {
  std::set<std::string> identity;
  for (const Proposal& part : parts) identity.insert(part.kind + ' ' + part.summary);
  return identity;
}

Harm harm_of_parts(const Combination& parts) { return std::ranges::max_element(parts, {}, &Proposal::harm)->harm; }

// A combination that does not reach the goal, to be extended from where it got stuck.
struct Lead {
  Trial trial;
  std::shared_ptr<const Survey> previous;
};

class Search {
 public:
  Search(const SearchRequest& request, std::int64_t& budget) : request_(request), budget_(budget) {}

  Remedies run() {
    std::vector<Lead> leads{{Trial{{}, Plan{request_.scenario}, request_.outlook}, nullptr}};
    for (std::size_t size = 1; size <= most_changes && !leads.empty(); ++size) leads = extend(leads, size);
    rank(found_);
    for (Solution& solution : found_) remedies_.fixes.push_back(finish_fix(request_, std::move(solution)));
    if (no_shape_helps_) {
      const bool is_part = std::ranges::any_of(remedies_.fixes, [](const Fix& fix) { return !fix.new_nodes.empty(); });
      remedies_.wont_help.push_back(fmt::format("{}adding nodes like today's, however many", is_part ? "only " : ""));
    }
    if (request_.enough > 1) try_temptations();
    return std::move(remedies_);
  }

 private:
  bool is_spent() {
    remedies_.truncated = remedies_.truncated || budget_ <= 0;
    return remedies_.truncated;
  }

  std::optional<Trial> attempt(Combination parts) {
    std::vector<Change> changes;
    for (const Proposal& part : parts) changes.insert(changes.end(), part.changes.begin(), part.changes.end());
    std::optional<Plan> plan = make_plan(request_.scheduler, request_.scenario, changes, request_.in_file);
    if (!plan) return std::nullopt;
    Forecast outcome = forecast(request_.scheduler, plan->scenario, Orders::until_failure);
    budget_ -= outcome.evaluations + cost_of_a_trial + 50 * static_cast<std::int64_t>(plan->new_nodes.size());
    return Trial{std::move(parts), std::move(*plan), std::move(outcome)};
  }

  static bool works(const std::optional<Trial>& trial) { return trial && trial->outcome.reached; }

  // Tries the last part at its mildest and, if that fails, finds the mildest setting of its dial that works.
  std::optional<Trial> attempt_with_dial(Combination parts) {
    const Proposal dial = parts.back();
    std::optional<Trial> mildest = attempt(parts);
    if (works(mildest) || dial.degrees == 1) return mildest;
    const auto at = [&](int degree) {
      parts.back() = dial.variant(degree);
      return attempt(parts);
    };
    int failing = 0;
    int working = 0;
    std::optional<Trial> best;
    while (!works(best) && working < dial.degrees - 1 && !is_spent()) {
      failing = working;
      working = std::min(dial.degrees - 1, 8 * working + 1);
      best = at(working);
    }
    if (!works(best)) return mildest;
    while (working - failing > 1 && !is_spent()) {
      const int middle = (working + failing) / 2;
      std::optional<Trial> trial = at(middle);
      (works(trial) ? working : failing) = middle;
      if (works(trial)) best = std::move(trial);
    }
    return best;
  }

  // Leaves out whatever is not needed. The last part is known to be.
  Trial pared(Trial trial) {
    for (std::size_t i = 0; i + 1 < trial.parts.size(); ++i) {
      Combination fewer = trial.parts;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (std::optional<Trial> smaller = attempt(std::move(fewer)); works(smaller)) return pared(std::move(*smaller));
    }
    return trial;
  }

  std::vector<Lead> extend(const std::vector<Lead>& leads, std::size_t size) {
    std::vector<std::pair<Combination, std::shared_ptr<const Survey>>> queue;
    for (const Lead& lead : leads) {
      const Trial& from = lead.trial;
      if (size > 1 &&
          (!could_make_the_list(found_, from.parts, harm_of_parts(from.parts), request_.enough) || is_spent()))
        continue;
      Candidacy candidacy =
          candidates_at({request_.scheduler, from.plan.scenario, from.outcome, from.outcome.end}, lead.previous.get());
      budget_ -= candidacy.evaluations;
      if (size == 1) no_shape_helps_ = candidacy.no_shape_helps;
      const auto survey = std::make_shared<const Survey>(std::move(candidacy.survey));
      for (Proposal& proposal : candidacy.proposals) {
        Combination parts = from.parts;
        parts.push_back(std::move(proposal));
        std::set<std::string> identity = identity_of(parts);
        if (identity.size() != size) continue;
        // Only the last part's dial is turned, so the same parts in another order may do better.
        if (parts.back().degrees > 1) identity.insert(parts.back().summary);
        if (seen_.insert(identity).second) queue.emplace_back(std::move(parts), survey);
      }
    }
    std::stable_sort(queue.begin(), queue.end(),
                     [](const auto& a, const auto& b) { return harm_of_parts(a.first) < harm_of_parts(b.first); });

    std::vector<Lead> next;
    for (auto& [parts, survey] : queue) {
      if (!could_make_the_list(found_, parts, harm_of_parts(parts), request_.enough) || is_spent()) continue;
      std::optional<Trial> trial = attempt_with_dial(parts);
      if (works(trial)) {
        found_.push_back(write_up(request_, pared(std::move(*trial))));
      } else if (trial) {
        if (size == 1 && !parts[0].temptation.empty() && !is_spent())
          failed_temptations_.push_back(parts[0].temptation);
        next.push_back({std::move(*trial), survey});
      }
    }
    // The beam keeps the mildest leads, but not so many of one kind that others are crowded out.
    std::map<std::string, int> kinds;
    std::stable_partition(next.begin(), next.end(),
                          [&](const Lead& lead) { return ++kinds[lead.trial.parts.back().kind] <= 2; });
    const std::size_t width = found_.empty() ? 3 * beam_width : beam_width;
    if (next.size() > width) next.erase(next.begin() + static_cast<std::ptrdiff_t>(width), next.end());
    return next;
  }

  // Simulates the moves that people try first.
  void try_temptations() {
    const Scenario& base = request_.scenario;
    const auto note_if_vain = [&](const Scenario& scenario, const char* name) {
      if (budget_ <= 0) return;
      const Forecast outcome = forecast(request_.scheduler, scenario, Orders::until_failure);
      budget_ -= outcome.evaluations;
      if (!outcome.reached && !outcome.varies) remedies_.wont_help.emplace_back(name);
    };
    Scenario deleting = base;
    for (const Pod* pod : request_.outlook.stranded) {
      if (base.world.cluster().find<Pod>(pod->meta.ns, pod->meta.name) == pod && pod->meta.controller() != nullptr)
        deleting.deleted.push_back(pod);
    }
    if (!deleting.deleted.empty())
      note_if_vain(deleting, deleting.deleted.size() == 1 ? "deleting the Pending pod" : "deleting the Pending pods");
    const auto played = base.workload ? base.played.find(*base.workload) : base.played.end();
    if (played != base.played.end() && base.goal == Goal::rollout_completes && played->first.kind == Kind::deployment &&
        !played->second.new_template) {
      Scenario restarting = base;
      restarting.played[played->first].new_template = true;
      note_if_vain(restarting, "rollout restart");
    }
    const auto is_budget = [](const Obstacle& obstacle) { return std::holds_alternative<BudgetExhausted>(obstacle); };
    if (std::ranges::any_of(request_.outlook.obstacles, is_budget))
      remedies_.wont_help.emplace_back("drain --force (it respects budgets too)");
    for (const std::string& name : failed_temptations_) {
      if (std::ranges::count(remedies_.wont_help, name) == 0) remedies_.wont_help.push_back(name);
    }
  }

  const SearchRequest& request_;
  std::int64_t& budget_;
  std::set<std::set<std::string>> seen_;
  std::vector<Solution> found_;
  std::vector<std::string> failed_temptations_;
  bool no_shape_helps_ = false;
  Remedies remedies_;
};

}  // namespace

Remedies find_fixes(const SearchRequest& request, std::int64_t& budget) { return Search(request, budget).run(); }

}  // namespace why
