#include "explain/autoscalers/karpenter/size_bounds.h"

#include "explain/autoscalers/karpenter/ec2_names.h"
#include "explain/autoscalers/pools.h"

namespace why::scaling {
namespace {

constexpr std::int64_t bytes_per_mib = 1 << 20;
constexpr std::int64_t cpus_counted_singly = 448;
constexpr std::int64_t no_bound = ValueSet::unbounded;

class Bounder {
 public:
  Bounder(const Provider& provider, const Requirements& allowed) : provider_(provider), allowed_(allowed) {}

  bool allows(const StringMap& labels) const {
    return std::ranges::all_of(labels, [&](const auto& label) {
      return !provider_.describes_type(label.first) || allowed_.allows(label.first, label.second);
    });
  }

  // One range for each count of CPUs, and one for all larger types.
  std::vector<SizeRange> by_cpus(Symbol type = {}) const {
    const ValueSet cpus = set("cpu");
    const std::int64_t most_cpus = std::min(cpus.largest(), most_cpus_by_size());
    const std::int64_t mib_per_cpu = most_mib_per_cpu();
    const std::int64_t most_mib = set("memory").largest();
    SizeRange any{type};
    if (most_mib < no_bound / bytes_per_mib) any.most[names::memory] = most_mib * bytes_per_mib - 1;
    if (const std::int64_t gpus = most_gpus(); gpus != no_bound) any.most[nvidia_gpu] = gpus;

    std::vector<SizeRange> ranges;
    // Beyond one CPU, EC2 counts in pairs.
    for (std::int64_t count = 1; count <= std::min(most_cpus, cpus_counted_singly);
         count += provider_.is_ec2 && count > 1 ? 2 : 1) {
      if (!cpus.has_number(count)) continue;
      SizeRange& range = ranges.emplace_back(any);
      range.least[names::cpu] = count * 1000;
      range.most[names::cpu] =
          count * 1000 - (provider_.prefix.empty() ? 0 : 1);  // The known providers keep some back.
      if (mib_per_cpu != no_bound)
        range.most[names::memory] = std::min(count * mib_per_cpu, most_mib) * bytes_per_mib - 1;
    }
    if (most_cpus > cpus_counted_singly) ranges.emplace_back(any).least[names::cpu] = cpus_counted_singly * 1000;
    return ranges;
  }

 private:
  ValueSet set(std::string_view name) const {
    const ValueSet* values = provider_.prefix.empty() ? nullptr : allowed_.find(provider_.key(name));
    return values != nullptr ? *values : ValueSet();
  }

  bool allows_family(std::string_view family) const {
    const std::optional<Ec2Type> parsed = parse_ec2_name(family);
    return !parsed || allows(parsed->labels(provider_.prefix));
  }

  // Nothing if they are not confined.
  std::optional<std::set<Symbol>> categories() const {
    if (!provider_.is_ec2) return std::nullopt;
    const ValueSet families = set("family");
    if (!families.is_finite())
      return set("category").is_finite() ? std::optional(set("category").values()) : std::nullopt;
    std::set<Symbol> found;
    for (const Symbol family : families.values()) {
      const std::optional<Ec2Type> parsed = parse_ec2_name(family);
      if (!parsed) return std::nullopt;
      if (allows_family(family)) found.insert(parsed->category);
    }
    return found;
  }

  std::int64_t most_cpus_by_size() const {
    const std::optional<std::set<Symbol>> confined = categories();
    if (confined && confined->empty()) return 0;
    const ValueSet sizes = set("size");
    if (!provider_.is_ec2 || !sizes.is_finite()) return no_bound;
    std::int64_t most = 0;
    for (const Symbol size : sizes.values()) {
      const std::optional<int> usual = usual_cpus(size);
      if (!usual) return no_bound;
      most = std::max<std::int64_t>(most, *usual);
      if (size == "xlarge" && allows_family("c1")) most = std::max<std::int64_t>(most, 8);
      if (size == "8xlarge" && (allows_family("c4") || allows_family("d2"))) most = std::max<std::int64_t>(most, 36);
    }
    return most;
  }

  std::int64_t most_mib_per_cpu() const {
    const std::optional<std::set<Symbol>> confined = categories();
    if (!confined) return no_bound;
    std::int64_t most = 0;
    for (const Symbol category : *confined) {
      if (category != "c" && category != "m" && category != "r") return no_bound;
      const std::int64_t ratio = category == "c" ? 2765 : category == "r" ? 8192 : allows_family("m2") ? 8806 : 4096;
      most = std::max(most, ratio);
    }
    return most;
  }

  std::int64_t most_gpus() const {
    const std::optional<std::set<Symbol>> confined = categories();
    // A device plugin may offer each GPU several times over, but Karpenter counts the cards.
    return confined && std::ranges::none_of(*confined, has_nvidia_gpus) ? 0 : set("gpu-count").largest();
  }

  const Provider& provider_;
  const Requirements& allowed_;
};

}  // namespace

std::vector<SizeRange> possible_sizes(const Catalogue& catalogue, const NodePool& pool, const Requirements& allowed) {
  const Provider provider = catalogue.provider_of(pool);
  const Bounder bounder(provider, allowed);
  const ValueSet* named = allowed.find(instance_type_label);
  if (named == nullptr || !named->is_finite()) return bounder.by_cpus();

  std::vector<SizeRange> ranges;
  for (const Symbol name : named->values()) {
    const std::optional<Ec2Type> ec2 = provider.is_ec2 ? parse_ec2_name(name) : std::nullopt;
    const StringMap spelled = ec2 ? ec2->labels(provider.prefix) : StringMap();
    const auto seen = std::ranges::find_if(catalogue.seen(), [&](const InstanceType& type) {
      return type.name == name && type.seen_in == pool.meta.name;
    });
    if (!bounder.allows(seen != catalogue.seen().end() ? seen->labels : spelled)) continue;
    if (seen != catalogue.seen().end() && bounder.allows(spelled)) {
      SizeRange& range = ranges.emplace_back(SizeRange{name});
      for (const Symbol resource : {names::cpu, names::memory}) {
        range.least[resource] = amount_of(resource, seen->capacity->get(resource));
        range.most[resource] = amount_of(resource, seen->allocatable->get(resource));
      }
      if (ec2 && ec2->gpus)
        range.most[nvidia_gpu] = std::max<std::int64_t>(*ec2->gpus, seen->allocatable->get(nvidia_gpu).units());
    } else if (seen == catalogue.seen().end()) {
      Requirements narrowed = allowed;
      for (const auto& [key, value] : spelled) narrowed.add(key, ValueSet::only(value));
      for (SizeRange& range : Bounder(provider, narrowed).by_cpus(name)) ranges.push_back(std::move(range));
    }
  }
  return ranges;
}

}  // namespace why::scaling
