#include "explain/triage/in_parallel.h"

#include <atomic>
#include <future>
#include <thread>

namespace why {

void in_parallel(const Setup& setup, std::size_t count, const std::function<void(const Setup&, std::size_t)>& task) {
  std::vector<Setup> lanes(std::min(count, lane_count), setup);
  if (lanes.size() > 1) {
    for (Setup& lane : lanes) lane.world = setup.world.for_another_thread();
  }
  std::atomic<std::size_t> next_lane = 0;
  const auto work = [&] {
    for (std::size_t lane = next_lane++; lane < lanes.size(); lane = next_lane++) {
      for (std::size_t index = lane; index < count; index += lane_count) task(lanes[lane], index);
    }
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<std::size_t>(lanes.size(), std::thread::hardware_concurrency()))
    others.push_back(std::async(work));
  work();
  for (std::future<void>& each : others) each.get();
}

}  // namespace why
