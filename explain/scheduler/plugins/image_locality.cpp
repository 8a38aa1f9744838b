#include "explain/scheduler/plugins/plugins.h"

namespace why {
namespace {

Symbol with_default_tag(Symbol image) {
  const std::string_view name = image;
  const std::string_view last_part = name.substr(name.rfind('/') + 1);
  return last_part.find(':') == std::string_view::npos ? Symbol(fmt::format("{}:latest", name)) : image;
}

}  // namespace

Scores score_image_locality(const Cycle& cycle, Candidates nodes) {
  const PodSpec& spec = cycle.pod.spec;
  std::vector<Symbol> images;
  for (const Container& container : spec.containers) images.push_back(container.image);
  for (const Container& container : spec.init_containers) {
    if (cycle.behaviours.init_images_score) images.push_back(container.image);
  }
  auto counted = static_cast<std::int64_t>(images.size());
  for (const Volume& volume : spec.volumes) {
    if (!volume.source->image || !cycle.behaviours.image_volumes_score) continue;
    images.push_back(volume.source->image->reference);
    counted += cycle.behaviours.image_volumes_widen_range ? 1 : 0;
  }

  constexpr std::int64_t low = std::int64_t{23} << 20;
  const std::int64_t high = std::max<std::int64_t>(counted, 1) * (std::int64_t{1000} << 20);
  std::vector<std::int64_t> sums(nodes.size());
  for (const Symbol image : images) {
    const ImageSpread& spread = cycle.world.image_spread(with_default_tag(image));
    if (spread.nodes.empty()) continue;
    const double share = static_cast<double>(spread.nodes.size()) / static_cast<double>(cycle.world.node_count());
    const auto worth = static_cast<std::int64_t>(std::clamp(static_cast<double>(spread.size) * share, 0.0, 1e15));
    for (std::size_t i = 0; i < nodes.size(); ++i) sums[i] += spread.nodes.contains(nodes[i]->name()) ? worth : 0;
  }
  for (std::int64_t& sum : sums) sum = 100 * (std::clamp(sum, low, high) - low) / (high - low);
  return sums;
}

}  // namespace why
