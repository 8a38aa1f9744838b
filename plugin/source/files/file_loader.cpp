#include "plugin/source/files/file_loader.h"

#include <algorithm>
#include <filesystem>

#include "explain/model/values/text.h"
#include "plugin/decode/custom_decoder.h"
#include "plugin/decode/dump_text.h"
#include "plugin/os/strings.h"
#include "plugin/os/terminal.h"
#include "plugin/os/user_error.h"

namespace why {
namespace {

// Whether `spelling`, in lower case, is meant for `kind`. A longer name leaves room for a slip of one or two letters.
bool is_meant_for(std::string_view spelling, const KindInfo& kind) {
  const std::string name = ascii_lower(kind.name);
  const std::size_t most_edits = std::min<std::size_t>(name.size() / 5, 2);
  if (spelling == kind.plural) return true;
  return spelling.size() <= name.size() + most_edits && edit_distance(spelling, name) <= most_edits;
}

// Skipping a `kind: pod` like any other kind would leave a node looking emptier than it is, or a manifest unjudged.
void refuse_misspelt_kind(const ObjectType& type) {
  if (type.api_version.find('.') != std::string::npos || kind_named(type.kind)) return;  // Custom kinds have a domain.
  const std::string spelling = ascii_lower(trim(type.kind));
  for (const KindInfo& kind : kinds) {
    if (kind.tier == KindTier::add_on || !is_meant_for(spelling, kind)) continue;
    throw DecodeError(fmt::format("the kind \"{}\" is spelled {}", sanitized(type.kind), kind.name));
  }
  if (!type.api_version.empty() &&
      spelling.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos) {
    throw DecodeError(
        fmt::format("the kind \"{}\" has other characters than ASCII letters and digits", sanitized(type.kind, 60)));
  }
}

[[noreturn]] void refuse_kindless(JsonCursor& cursor) {
  const std::string_view start = cursor.rest();
  cursor.skip();  // A syntax error, or a cut, says more.
  cursor.rewind(start);
  cursor.peek();
  throw DecodeError("this has no `kind`, so it is not a Kubernetes object");
}

}  // namespace

bool FileLoader::read(const std::string& path, const ObjectHandler& handler) {
  if (path == "-" && stdin_is_terminal())
    throw UserError("standard input is a terminal", "pipe the objects in, or name a file");
  const auto counted_source = [this, file = file_source(path)] {
    const std::string_view piece = file();
    progress_.update(bytes_ += piece.size());
    return piece;
  };
  return read_dump_text(counted_source, handler, context_);
}

Metadata* FileLoader::add(const ObjectType& type, JsonCursor& cursor) {
  if (type.kind.empty()) refuse_kindless(cursor);
  std::optional<Kind> kind = modelled_kind(type);
  if (kinds_seen_.size() < 100 && !kinds_seen_.contains(type.kind)) kinds_seen_.insert(sanitized(type.kind, 60));
  if (!kind) refuse_misspelt_kind(type);
  if (kind && is_config_map(*kind)) kind = config_map_kind(cursor);
  if (!kind) return nullptr;
  std::unique_ptr<ObjectBatch>& batch = batches_[*kind];
  if (!batch) batch = ObjectBatch::of(*kind, context_);
  Metadata& meta = batch->add_json(cursor);
  if (meta.name.empty()) meta.name = meta.generate_name;
  if (meta.name.empty()) throw DecodeError(fmt::format("the {} that ends here has no metadata.name", type.kind));
  if (meta.ns.empty() && info(*kind).namespaced) meta.ns = ns_;
  return &meta;
}

const CustomObject* FileLoader::add_custom(const ObjectType& type, JsonCursor& cursor) {
  std::optional<CustomObject> object = decode_custom(type, cursor.skip(), context_);
  if (!object) return nullptr;
  // Only a file that is yet to be applied may leave out the namespace; elsewhere the kind has none.
  if (object->meta.ns.empty() && context_.validation() == Validation::manifest) object->meta.ns = ns_;
  const ObjectRef ref = object->ref();
  return &custom_objects_.insert_or_assign(ref, std::move(*object)).first->second;
}

Cluster FileLoader::take() {
  Cluster cluster;
  cluster.custom_objects = std::move(custom_objects_);
  for (const auto& entry : batches_) entry.second->move_into(cluster);
  return cluster;
}

std::string FileLoader::lacking(std::string_view wanted, const std::vector<std::string>& paths) const {
  std::vector<std::string> shown;
  std::ranges::transform(paths, std::back_inserter(shown), shown_path);
  return fmt::format("there is no {} in {}{}{}", wanted, fmt::join(shown, ", "),
                     kinds_seen_.empty() ? "" : ", only: ", fmt::join(kinds_seen_, ", "));
}

bool is_custom(const ObjectType& type) {
  return !type.kind.empty() && !is_built_in_group(group_and_version(type.api_version).first) && !modelled_kind(type);
}

std::string shown_path(const std::string& path) { return path == "-" ? "standard input" : path; }

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_directory(path, ignored);
}

}  // namespace why
