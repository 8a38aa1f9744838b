#include "explain/autoscalers/karpenter/ec2_names.h"

#include <array>
#include <charconv>

#include "explain/autoscalers/karpenter/requirements.h"
#include "explain/autoscalers/pools.h"

namespace why::scaling {
namespace {

// Takes the number of at most three digits that `text` starts with; 0 if there is none.
int take_number(std::string_view& text) {
  unsigned number = 0;
  const char* end = std::from_chars(text.data(), text.data() + std::min<std::size_t>(text.size(), 3), number).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return static_cast<int>(number);
}

bool is_common_gpu_family(Symbol family) { return family == "g4dn" || family == "g5" || family == "g6"; }

std::optional<int> gib_per_cpu(const Ec2Type& type) {
  if (is_common_gpu_family(type.family) || (type.category == "t" && type.generation >= 2)) return 4;
  if (type.generation < 5 || type.family == "c5n") return std::nullopt;
  if (type.category == "c") return 2;
  if (type.category == "m") return 4;
  return type.category == "r" ? std::optional(8) : std::nullopt;
}

}  // namespace

std::optional<int> usual_cpus(std::string_view size) {
  if (size == "nano" || size == "micro" || size == "small" || size == "medium" || size == "large") return 2;
  if (size == "xlarge") return 4;
  if (size.starts_with("metal-")) size.remove_prefix(std::string_view("metal-").size());
  const int multiple = take_number(size);
  return multiple > 0 && (size == "xlarge" || size == "xl") ? std::optional(4 * multiple) : std::nullopt;
}

bool has_nvidia_gpus(Symbol category) { return category == "g" || category == "gr" || category == "p"; }

std::optional<Ec2Type> parse_ec2_name(std::string_view name) {
  const std::string_view family = name.substr(0, name.find('.'));
  const std::size_t letters = family.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (letters == 0 || letters == std::string_view::npos) return std::nullopt;
  std::string_view suffix = family.substr(letters);
  Ec2Type type{family, family.substr(0, letters), take_number(suffix),
               name.substr(std::min(family.size() + 1, name.size()))};
  if (type.generation == 0) return std::nullopt;
  const bool is_regular =
      type.category.view().size() == 1 && std::string_view("cmrtg").find(type.category) != std::string_view::npos;
  if (is_regular) type.arch = suffix.starts_with('g') ? "arm64" : "amd64";
  if (!has_nvidia_gpus(type.category)) type.gpus = 0;

  const bool is_irregular =
      family == "c1" || family == "c4" || family == "d2" || family == "m2" || type.category == "hpc";
  if (!is_irregular && type.size.view().ends_with("large")) type.cpus = usual_cpus(type.size);
  if (const std::optional<int> ratio = gib_per_cpu(type); ratio && type.cpus)
    type.memory_mib = *type.cpus * *ratio * 1024;
  if (const int cpus = type.cpus.value_or(0); cpus > 0 && is_common_gpu_family(type.family))
    type.gpus = cpus == 192 ? 8 : cpus == 48 || cpus == 96 ? 4 : 1;
  return type;
}

StringMap Ec2Type::labels(std::string_view prefix) const {
  StringMap labels;
  const auto set = [&](std::string_view name, Symbol value) { labels[fmt::format("{}{}", prefix, name)] = value; };
  set("category", category);
  set("generation", std::to_string(generation));
  set("family", family);
  if (!size.empty()) set("size", size);
  if (!size.empty()) labels[instance_type_label] = fmt::format("{}.{}", family, size);
  if (!arch.empty()) labels[arch_label] = arch;
  if (cpus) set("cpu", std::to_string(*cpus));
  if (memory_mib) set("memory", std::to_string(*memory_mib));
  if (gpus && *gpus > 0) set("gpu-count", std::to_string(*gpus));
  if (gpus && *gpus > 0) set("gpu-manufacturer", "nvidia");
  return labels;
}

std::span<const std::string_view> common_families() {
  static constexpr auto families =
      std::to_array<std::string_view>({"c6i", "c6a", "c7i", "c7g", "c6g", "m6i", "m5",  "m6a", "m7i",  "m7g",
                                       "m6g", "r6i", "r5",  "r6a", "r7i", "r7g", "r6g", "g5",  "g4dn", "g6"});
  return families;
}

std::span<const std::string_view> common_sizes() {
  static constexpr auto sizes =
      std::to_array<std::string_view>({"large", "xlarge", "2xlarge", "4xlarge", "8xlarge", "12xlarge", "16xlarge"});
  return sizes;
}

}  // namespace why::scaling
