#pragma once

#include "explain/fixes/change.h"

namespace why {

enum class Risk { low, medium, high };

// What a change costs; fixes are ranked by this first.
enum class Harm {
  none,          // Waiting will do.
  slip,          // It corrects an evident mistake.
  keeps_intent,  // What the user asked for still holds.
  gives_up,      // A smaller request, a weaker rule, an eviction.
  last_resort,
};

struct Fix {
  std::string kind;
  std::string summary;   // What to do, as an order without a full stop.
  std::string effect;    // What the simulation showed: "the pod runs on node-a".
  std::string tradeoff;  // Whole sentences.
  Harm harm = Harm::keeps_intent;
  Risk risk = Risk::low;
  Goal goal = Goal::pod_scheduled;
  bool proven = false;
  std::vector<std::string> assumptions;
  std::optional<int> fewest_ready;
  std::vector<Step> steps;
  std::vector<Node> new_nodes;
  std::vector<Symbol> unlocks;
  std::vector<std::string> parts;  // The kinds that it combines.
};

struct Remedies {
  std::vector<Fix> fixes;  // Best first.
  std::vector<std::string> wont_help;
  bool truncated = false;
};

inline constexpr std::size_t most_fixes_shown = 5;

struct SearchRequest {
  const Scheduler& scheduler;
  const Scenario& scenario;
  const Forecast& outlook;  // Of the scenario as it is, which must not reach its goal.
  const std::set<ObjectRef>& in_file;
  std::size_t enough = most_fixes_shown;  // Alternatives to look for.
};

// Looks for the least harmful changes, up to three at once, with which the scenario reaches its goal. Takes the node
// evaluations that it uses from `budget`.
Remedies find_fixes(const SearchRequest& request, std::int64_t& budget);

// What an unread kind or an unmodelled feature leaves open, as a phrase: "PersistentVolumes were not read".
std::string describe(const Doubt& doubt);

}  // namespace why
