#include "explain/simulation/forecast.h"

#include <utility>

#include "explain/simulation/run.h"

namespace why {
namespace {

constexpr std::size_t most_contested_nodes = 3;
constexpr std::size_t orders_for_a_race = 3;
// A large run that fails is repeated only to see whether it must. It is a sample of hundreds of ties by itself.
constexpr std::size_t repeats_of_a_large_failure = 3;
constexpr std::int64_t work_of_a_huge_run = 500'000;  // Such a failure is repeated once.
constexpr std::size_t most_nodes_to_rotate = 40;

// Of two runs that both reach the goal, the one that leaves more pods Pending tells the cost.
auto badness_of(const Forecast& run) {
  const auto is_left = [](const Displacement& each) { return !each.runs_again(); };
  return std::tuple(!run.reached, !run.drain_finished, run.reached ? run.unschedulable_pods.size() : 0,
                    run.reached ? std::ranges::count_if(run.displaced, is_left) : 0,
                    run.reached ? run.new_nodes.size() : 0, run.reached ? run.displaced.size() : 0);
}

// Keeps the worse of the two runs, with what either shows.
void merge(Forecast& worst, Forecast other) {
  const bool varies = other.reached != worst.reached || other.drain_finished != worst.drain_finished;
  if (badness_of(other) > badness_of(worst)) std::swap(worst, other);
  worst.varies = varies;
  worst.work += other.work;
  if (other.fewest_ready)
    worst.fewest_ready = std::min(*other.fewest_ready, worst.fewest_ready.value_or(*other.fewest_ready));
  for (auto& [ref, outcome] : worst.outcomes) {
    if (const auto twin = other.outcomes.find(ref); twin != other.outcomes.end())
      outcome.fewest_ready = std::min(outcome.fewest_ready, twin->second.fewest_ready);
  }
  worst.backing_off.merge(other.backing_off);
  worst.not_requeued.merge(other.not_requeued);
  worst.landed.merge(other.landed);
  worst.unknowns.merge(other.unknowns);
}

bool stops_when_slow(Orders orders) { return orders == Orders::until_slow || orders == Orders::while_cheap; }

bool stops_at_failure(Orders orders) { return orders == Orders::until_failure || stops_when_slow(orders); }

bool has_seen_enough(const Forecast& worst, Orders orders) {
  return orders == Orders::one || worst.varies || worst.is_cut_short || (stops_at_failure(orders) && !worst.reached) ||
         (stops_when_slow(orders) && worst.is_slow()) || (orders == Orders::while_cheap && worst.has_untried_orders);
}

// Commands of different kinds may race the cluster, whatever the margin. Nodes that are added first only widen that.
bool has_races(std::span<const Action> script, bool is_large) {
  const auto adds_nodes = [](const Action& action) {
    return std::holds_alternative<AddNodes>(action) || std::holds_alternative<ChangePool>(action);
  };
  while (is_large && !script.empty() && adds_nodes(script[0])) script = script.subspan(1);
  return std::ranges::any_of(script, [&](const Action& action) { return action.index() != script[0].index(); });
}

// Where room is short, the shortcuts of the scheduler's queue may flatter a run.
bool may_have_met_a_crowd(const Scenario& scenario, const Forecast& run) {
  return scenario.takes_shortcuts() && (run.placed > 32 || scenario.drained.size() + scenario.lost.size() > 1);
}

// Sampling may miss the one tie that hurts. These orders give the nodes of the choosiest pods to others on purpose.
std::vector<Order> hostile_orders(const Forecast& first) {
  std::vector<Order> hostile;
  if (!first.reached || first.placed < 2) return hostile;
  for (const ScarcePlacement& each : first.scarce_placements) {
    if (hostile.size() < most_contested_nodes) hostile.push_back({.contested_node = each.node, .loser = each.workload});
  }
  return hostile;
}

// Orders in which a cloud might take the nodes. Reversal swaps every pair of them.
std::vector<std::vector<Symbol>> other_node_orders(const std::vector<Symbol>& nodes, const Forecast& first,
                                                   bool with_rotations) {
  std::vector<std::vector<Symbol>> orders;
  const auto add = [&](const std::vector<Symbol>& order) {
    if (order != nodes && std::ranges::count(orders, order) == 0) orders.push_back(order);
  };
  add(std::vector<Symbol>(nodes.rbegin(), nodes.rend()));

  // The node that is hardest to empty goes first to find a failure, and last to find a way through.
  Symbol hardest = first.stops_at;
  if (first.reached && !first.scarce_placements.empty()) hardest = first.scarce_placements[0].from;
  std::vector<Symbol> moved = nodes;
  std::stable_partition(moved.begin(), moved.end(), [&](Symbol node) { return (node == hardest) == first.reached; });
  add(moved);

  if (!with_rotations) return orders;
  for (const std::size_t shift : {nodes.size() / 3, nodes.size() / 2, nodes.size() - 1}) {
    std::vector<Symbol> rotated = nodes;
    std::rotate(rotated.begin(), rotated.begin() + static_cast<std::ptrdiff_t>(shift), rotated.end());
    add(rotated);
  }
  return orders;
}

// Takes out of `all` what only the background brought in.
template <class T>
void drop_background(std::set<T>& all, const std::set<T>& baseline, const std::set<T>& alone) {
  std::erase_if(all, [&](const T& each) { return baseline.contains(each) && !alone.contains(each); });
}

// Plays one scenario as often as it takes to know the worst that can come of it.
class Forecaster {
 public:
  Forecaster(const Scheduler& scheduler, Scenario scenario, Orders orders, std::int64_t most_work)
      : scheduler_(scheduler), scenario_(std::move(scenario)), orders_(orders), most_work_(most_work) {}

  Forecast forecast() {
    Forecast alone = play_first(scenario_);
    if (alone.reached && first_->has_held_a_rollout() && !first_->has_nodes_to_spare(alone.work)) {
      if (scenario_.is_one_of_many || orders_ == Orders::while_cheap) {
        alone.has_untried_orders = true;
        return alone;
      }
      const std::int64_t work = alone.work;
      scenario_.may_hold_rollouts = false;
      alone = play_first(scenario_);
      alone.work += work;
    }
    background_.in_flight = what_else_matters(alone);
    const bool is_partial = background_.in_flight.is_partial;
    Forecast worst = background_.in_flight.empty() ? worst_from(std::move(alone)) : worst_with_background(alone);
    if (is_partial && worst.reached) worst.has_untried_orders = true;
    return worst;
  }

 private:
  Forecast play_first(const Scenario& scenario) {
    first_.emplace(scheduler_, scenario, background_, orders_to_try[0], most_work_);
    return first_->play();
  }

  // What is in flight and could change how the scenario ends, given how it ends by itself.
  InFlight what_else_matters(Forecast& alone) {
    const bool changes_nothing = alone.reached && alone.is_idle && scenario_.drained.empty();
    if (changes_nothing || alone.is_cut_short || (!alone.reached && stops_at_failure(orders_))) return {};
    if (!is_anything_in_flight(scenario_.world)) return {};
    if (!alone.reached) return in_flight_beside(scenario_, InFlightScope::changing_needs);
    if (first_->has_nodes_to_spare(alone.work)) return in_flight_beside(scenario_, InFlightScope::sharing_a_quota);
    return in_flight_beside(scenario_, InFlightScope::everything);
  }

  Forecast worst_with_background(const Forecast& alone) {
    const Scenario nothing_asked{.world = scenario_.world, .part = scenario_.part, .is_plain = scenario_.is_plain};
    Forecast without = Run(scheduler_, nothing_asked, background_, orders_to_try[0], most_work_).play();
    const Forecast& baseline = background_.baseline.emplace(std::move(without));
    Forecast worst = worst_from(play_first(scenario_));
    worst.work += alone.work + baseline.work;
    if (alone.reached && worst.reached) worst.is_idle = alone.is_idle;
    drop_background(worst.unknowns, baseline.unknowns, alone.unknowns);
    drop_background(worst.assumptions, baseline.assumptions, alone.assumptions);
    drop_background(worst.provisioned_classes, baseline.provisioned_classes, alone.provisioned_classes);
    std::erase_if(worst.autoscaled, [&](const auto& added) {
      const auto anyway = baseline.autoscaled.find(added.first);
      return anyway != baseline.autoscaled.end() && added.second <= anyway->second &&
             !alone.autoscaled.contains(added.first);
    });
    return worst;
  }

  Forecast worst_from(Forecast first) {
    Forecast worst = worst_order_of_events(scenario_, std::move(first), orders_);
    if (scenario_.surge) try_node_orders(worst);
    return worst;
  }

  // `worst` is what `first_` made of the scenario.
  Forecast worst_order_of_events(const Scenario& scenario, Forecast worst, Orders orders) {
    const bool is_settled = has_seen_enough(worst, orders);
    const bool is_open = !is_settled && first_->is_open_to_chance(worst.work);
    const bool is_large = first_->is_large();
    first_.reset();
    if (is_settled || (!is_open && !has_races(scenario.script, is_large))) return worst;
    if (is_open && !is_large && worst.reached && may_have_met_a_crowd(scenario, worst)) {
      Scenario plain = scenario;
      plain.is_plain = true;
      Forecast closer = worst_order_of_events(plain, play_first(plain), orders);
      closer.work += worst.work;
      return closer;
    }
    // Whether a closer look is worth its cost is for the caller to say.
    if (is_open && is_large && (scenario.is_one_of_many || orders == Orders::while_cheap)) {
      worst.has_untried_orders = true;
      if (worst.reached) return worst;
    }
    std::vector<Order> others = is_open ? hostile_orders(worst) : std::vector<Order>();
    const std::size_t sampled = is_open ? orders_to_try.size() : orders_for_a_race;
    // Among hundreds of ties, the orders that change them all are the likelier to find a failure.
    others.insert(is_large ? others.begin() : others.end(), orders_to_try.begin() + 1,
                  orders_to_try.begin() + static_cast<std::ptrdiff_t>(sampled));
    if (is_large && !worst.reached)
      others.resize(std::min(others.size(), worst.work > work_of_a_huge_run ? 1 : repeats_of_a_large_failure));
    const std::int64_t work_of_a_run = worst.work;
    // A success stays in doubt unless every order is tried.
    if (worst.reached && is_open && work_of_a_run > most_work_ / (std::ssize(others) + 1)) {
      worst.has_untried_orders = true;
      return worst;
    }
    for (const Order& order : others) {
      if (has_seen_enough(worst, orders)) break;
      std::optional<Forecast> other;
      if (worst.work + work_of_a_run <= most_work_)
        other = Run(scheduler_, scenario, background_, order, most_work_ - worst.work).play();
      if (!other || other->is_cut_short) {
        worst.has_untried_orders = true;
        worst.work += other ? other->work : 0;
        break;
      }
      merge(worst, std::move(*other));
    }
    return worst;
  }

  // A cloud takes the nodes of an upgrade in an order of its own. `worst` becomes the forecast of the worst one tried.
  void try_node_orders(Forecast& worst) {
    const std::vector<Symbol>& nodes = scenario_.drained;
    worst.played_node_order = nodes;
    if (worst.reached) worst.node_order = nodes;
    if (nodes.size() < 2 || has_seen_enough(worst, orders_)) return;
    const bool is_thorough = orders_ == Orders::all && nodes.size() <= most_nodes_to_rotate;
    for (const std::vector<Symbol>& order : other_node_orders(nodes, worst, is_thorough)) {
      Scenario reordered = scenario_;
      reordered.drained = order;
      Forecast other =
          worst_order_of_events(reordered, play_first(reordered), is_thorough ? Orders::until_failure : Orders::one);
      worst.work += other.work;
      if (other.is_cut_short && worst.reached) worst.has_untried_orders = true;
      if (other.is_cut_short || other.reached == worst.reached) continue;
      if (worst.reached) {
        other.work = worst.work;
        worst = std::move(other);
        worst.played_node_order = order;
        worst.node_order = nodes;
      } else {
        worst.node_order = order;
      }
      worst.node_order_matters = true;
      return;
    }
  }

  const Scheduler& scheduler_;
  Scenario scenario_;
  Orders orders_;
  std::int64_t most_work_;
  Background background_;
  std::optional<Run> first_;  // The latest run in the first order, kept until its margin has been asked.
};

}  // namespace

Forecast simulate(const Scheduler& scheduler, const Scenario& scenario, Orders orders,
                  std::optional<std::int64_t> most_work) {
  const std::int64_t limit = most_work.value_or(scaled_to(scenario.world, work_of_a_forecast));
  return Forecaster(scheduler, scenario, orders, limit).forecast();
}

}  // namespace why
