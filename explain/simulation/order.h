#pragma once

#include <array>
#include <cstddef>

namespace why {

// One way in which ties can fall and concurrent events can follow each other.
struct Order {
  enum class Queue { oldest_first, newest_first, shuffled };
  enum class Stopping {
    between_rounds,  // Terminating pods go once every waiting pod has been tried.
    at_once,
    last,  // Only when nothing else can happen. Controllers then also act between any two placements.
  };

  std::size_t tie_seed = 0;  // As in PlacementOptions.
  Queue queue = Queue::oldest_first;
  Stopping stopping = Stopping::between_rounds;
  bool evicts_in_reverse = false;
  bool drain_waits_for_fix = false;   // A fix may be pasted before the drain begins, or during it.
  bool scheduler_goes_first = false;  // Pods that wait already may take new room before a controller replaces them.
  bool cordons_early = false;         // While the drain waits for the fix, its nodes are cordoned already.
};

// A large simulation has time only for the first few, so those differ the most.
inline constexpr auto orders_to_try = std::to_array<Order>({
    {0},
    {1, Order::Queue::newest_first, Order::Stopping::at_once, false, true},
    {2, Order::Queue::oldest_first, Order::Stopping::last, true, false, true},
    {3, Order::Queue::newest_first, Order::Stopping::between_rounds, true, true, true},
    {4, Order::Queue::oldest_first, Order::Stopping::at_once, true, false},
    {5, Order::Queue::newest_first, Order::Stopping::last, false, true},
    {6, Order::Queue::newest_first, Order::Stopping::at_once, true, false},
    {7, Order::Queue::shuffled, Order::Stopping::between_rounds, false, true},
    {8, Order::Queue::shuffled, Order::Stopping::last, false, false},
    {9, Order::Queue::shuffled, Order::Stopping::at_once, true, true, true},
    {10, Order::Queue::oldest_first, Order::Stopping::last, true, true},
    {11, Order::Queue::shuffled, Order::Stopping::at_once, false, false},
    {0, Order::Queue::oldest_first, Order::Stopping::at_once, false, true, true, true},
    {1, Order::Queue::newest_first, Order::Stopping::last, true, true, false, true},
});

}  // namespace why
