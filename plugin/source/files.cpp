#include "plugin/source/files.h"

#include <fmt/format.h>

#include "plugin/decode/dump_text.h"
#include "plugin/decode/object_batch.h"
#include "plugin/os/strings.h"
#include "plugin/os/system.h"
#include "plugin/os/user_error.h"
#include "plugin/source/coverage.h"
#include "plugin/source/progress.h"

namespace why {
namespace {

constexpr const char* snapshot_remedy =
    "make a snapshot with `kubectl why-pending --save-snapshot FILE` or `kubectl get nodes,pods -A -o json > FILE`";
constexpr const char* manifest_remedy =
    "-f takes pods and workloads as `kubectl apply -f` does, such as the output of `kubectl get deploy NAME -o yaml`";

std::string shown_path(const std::string& path) { return path == "-" ? "standard input" : path; }

// Skipping a `kind: pod` like any other kind would leave a node looking emptier than it is.
void refuse_misspelt_kind(const ObjectType& type) {
  if (type.api_version.find('.') != std::string::npos || kind_named(type.kind)) return;  // Custom kinds have a domain.
  const std::string spelling = ascii_lower(trim(type.kind));
  for (const KindInfo& kind : kinds) {
    if (spelling != kind.plural && spelling != ascii_lower(kind.name)) continue;
    throw DecodeError(fmt::format("the kind \"{}\" is spelled {}", sanitized(type.kind), kind.name));
  }
}

class FileLoader {
 public:
  FileLoader(Symbol ns, const char* remedy) : ns_(ns), remedy_(remedy) {}

  void read(const std::string& path) {
    source_ = &sources_.emplace_back(Sightings{.path = shown_path(path)});
    std::error_code ignored;
    in_folder_ = path != "-" && std::filesystem::is_directory(path, ignored);
    recognised_ = false;
    if (in_folder_) source_->folder = scan_folder(path);
    for (const std::string& file : in_folder_ ? source_->folder.files : std::vector{path}) read_file(file);
    if (recognised_) return;
    throw UserError(fmt::format("{} {}", source_->path, in_folder_ ? "has no file of Kubernetes objects" : "is empty"),
                    remedy_);
  }

  Cluster finish() {
    Cluster cluster;
    for (const auto& entry : batches_) entry.second->move_into(cluster);
    cluster.finish();
    return cluster;
  }

  const std::vector<Sightings>& sources() const { return sources_; }
  const std::set<std::string>& other_kinds() const { return other_kinds_; }

 private:
  void read_file(const std::string& path) {
    if (path == "-" && stdin_is_terminal())
      throw UserError("standard input is a terminal", "pipe the objects in, or name a file");
    const ObjectHandler handler{
        [this](const ObjectType& type, JsonCursor& cursor) { return take_object(type, cursor); },
        [this](const ListInfo& list) { take_list(list); }};
    const auto counted_source = [this, file = file_source(path)] {
      const std::string_view piece = file();
      progress_.update(bytes_ += piece.size());
      return piece;
    };
    try {
      read_dump_text(counted_source, handler, context_);
    } catch (const DecodeError& error) {
      throw UserError(fmt::format("cannot read {}: {}", shown_path(path), error.describe()), remedy_);
    }
  }

  bool take_object(const ObjectType& type, JsonCursor& cursor) {
    if (type.kind.empty()) {
      if (in_folder_) return false;  // Bundles hold other JSON as well.
      const std::string_view start = cursor.rest();
      cursor.skip();  // A syntax error, or a cut, says more.
      cursor.rewind(start);
      cursor.peek();
      throw DecodeError("this has no `kind`, so it is not a Kubernetes object");
    }
    recognised_ = true;
    const std::optional<Kind> kind = modelled_kind(type);
    if (!kind) {
      refuse_misspelt_kind(type);
      const std::optional<Kind> namesake = kind_named(type.kind);
      if (namesake && type.api_version.starts_with("resource.k8s.io/")) source_->outdated.insert(*namesake);
      if (other_kinds_.size() < 100) other_kinds_.insert(sanitized(type.kind, 60));
      return false;
    }
    std::unique_ptr<ObjectBatch>& batch = batches_[*kind];
    if (!batch) batch = ObjectBatch::of(*kind, context_);
    Metadata& meta = batch->add_json(cursor);
    if (meta.name.empty()) meta.name = meta.generate_name;
    if (meta.name.empty()) throw DecodeError(fmt::format("the {} that ends here has no metadata.name", type.kind));
    if (meta.ns.empty() && info(*kind).namespaced) meta.ns = ns_;
    source_->namespaces[*kind].insert(meta.ns);
    if (*kind == Kind::namespace_) source_->namespace_objects.insert(meta.name);
    return true;
  }

  void take_list(const ListInfo& list) {
    const std::string& name = list.type.kind;
    recognised_ = recognised_ || !name.empty();
    if (!list.snapshot_header.empty()) source_->header = read_snapshot_header(list.snapshot_header);
    if (!name.ends_with("List")) return;
    if (const auto kind = modelled_kind({list.type.api_version, name.substr(0, name.size() - 4)}))
      source_->note_list(*kind, list);
  }

  Symbol ns_;
  const char* remedy_;
  DecodeContext context_;
  Progress progress_{"Reading files"};
  std::uint64_t bytes_ = 0;
  std::map<Kind, std::unique_ptr<ObjectBatch>> batches_;
  std::set<std::string> other_kinds_;
  std::vector<Sightings> sources_;

  // Of the path being read.
  Sightings* source_ = nullptr;
  bool in_folder_ = false;
  bool recognised_ = false;
};

// Says that `wanted` is missing, and what is there instead.
std::string lacking(std::string_view wanted, const FileLoader& loader) {
  std::vector<std::string> paths;
  std::set<std::string> found = loader.other_kinds();
  for (const Sightings& source : loader.sources()) {
    paths.push_back(source.path);
    for (const auto& entry : source.namespaces) found.emplace(info(entry.first).name);
  }
  return fmt::format("there is no {} in {}{}{}", wanted, fmt::join(paths, ", "),
                     found.empty() ? "" : ", only: ", fmt::join(found, ", "));
}

}  // namespace

Cluster read_snapshots(const std::vector<std::string>& paths, Symbol ns) {
  FileLoader loader(ns, snapshot_remedy);
  for (const std::string& path : paths) loader.read(path);
  Cluster cluster = loader.finish();
  const auto is_useful = [](const Sightings& source) { return source.header || !source.namespaces.empty(); };
  if (std::ranges::none_of(loader.sources(), is_useful))
    throw UserError(lacking("node or pod", loader), snapshot_remedy);
  judge_coverage(loader.sources(), cluster);
  return cluster;
}

Cluster read_manifests(const std::vector<std::string>& paths, Symbol ns) {
  FileLoader loader(ns, manifest_remedy);
  for (const std::string& path : paths) loader.read(path);
  Cluster manifest = loader.finish();
  bool has_pods = !manifest.all<Pod>().empty();
  manifest.for_each_table([&]<class T>(const Table<T>& table) {
    has_pods = has_pods || (std::is_base_of_v<Workload, T> && !table.sorted.empty());
  });
  if (!has_pods)
    throw UserError(lacking("Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet or Job", loader), manifest_remedy);
  for (const char* kind : {"CronJob", "DeploymentConfig", "Rollout"}) {
    if (!loader.other_kinds().contains(kind)) continue;
    manifest.warnings.push_back(
        {"not-judged", fmt::format("the {} under -f is not judged: that kind is not modelled", kind)});
  }
  return manifest;
}

}  // namespace why
