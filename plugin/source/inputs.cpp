#include "plugin/source/inputs.h"

#include <algorithm>
#include <new>

#include "plugin/kube/api_client.h"
#include "plugin/source/files.h"
#include "plugin/source/live.h"
#include "plugin/source/scheduler_config_file.h"
#include "plugin/source/snapshot_format.h"
#include "plugin/user_error.h"

namespace why {
namespace {

std::vector<std::string> pinning_flags(const KubeFlags& flags, const Connection& connection) {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--kubeconfig", flags.kubeconfig);
  add("--context", connection.context);
  add("--cluster", flags.cluster);
  add("--user", flags.user);
  add("--server", flags.server.empty() ? "" : connection.endpoint.url.shown());
  add("--tls-server-name", flags.tls_server_name);
  add("--certificate-authority", flags.certificate_authority);
  if (flags.insecure_skip_tls_verify) words.emplace_back("--insecure-skip-tls-verify");
  add("--as", flags.as);
  add("--as-uid", flags.as_uid);
  for (const std::string& group : flags.as_groups) add("--as-group", group);
  for (const std::string& extra : flags.as_user_extra) add("--as-user-extra", extra);
  return words;
}

Question ask(const Options& options, Symbol ns) {
  Question question{.targets = options.targets,
                    .ns = ns,
                    .all_namespaces = options.all_namespaces,
                    .selector = options.selector,
                    .on_node = options.on_node,
                    .replicas = options.replicas};
  if (options.manifests.empty()) return question;
  const Cluster& manifest = question.manifest.emplace(read_manifests(options.manifests, ns));
  const std::size_t scalable = manifest.all<Deployment>().size() + manifest.all<StatefulSet>().size() +
                               manifest.all<ReplicaSet>().size() + manifest.all<Job>().size();
  if (options.replicas && scalable != 1) {
    throw UsageError(
        fmt::format("--replicas needs one Deployment, StatefulSet, ReplicaSet or Job, and -f has {}", scalable),
        "write the number into the file instead");
  }
  return question;
}

void load_from_files(const Options& options, Inputs& inputs) {
  const std::string& flag = options.kube.namespace_name;
  inputs.question = ask(options, flag.empty() ? "default" : flag);
  inputs.cluster = read_snapshots(options.snapshots, inputs.question.ns);
}

void load_from_server(const Options& options, Inputs& inputs) {
  const Connection connection = resolve_connection(options.kube);
  inputs.question = ask(options, connection.namespace_name);
  inputs.context = connection.context;
  inputs.kubectl_flags = pinning_flags(options.kube, connection);

  const bool stdin_is_free = std::ranges::count(options.manifests, "-") == 0 && options.scheduler_config != "-";
  inputs.client = std::make_shared<ApiClient>(connection, credential_source(connection, options.kube, stdin_is_free),
                                              options.kube.verbosity);
  // A snapshot may be asked other questions later, so it gets every kind.
  inputs.cluster =
      read_live(*inputs.client, inputs.question, options.save_snapshot.empty() ? Extent::needed : Extent::everything);
}

}  // namespace

bool Inputs::read_more(const std::set<Kind>& missed) {
  return client != nullptr && read_skipped(*client, question, missed, cluster);
}

bool Inputs::server_warned() const { return client != nullptr && client->server_warned(); }

Inputs load_inputs(const Options& options) try {
  Inputs inputs;
  if (!options.scheduler_config.empty())
    inputs.scheduler_configuration = read_scheduler_config(options.scheduler_config);
  options.snapshots.empty() ? load_from_server(options, inputs) : load_from_files(options, inputs);
  if (!options.kubernetes_version.empty()) inputs.cluster.kubernetes_version = options.kubernetes_version;
  if (!options.save_snapshot.empty()) save_snapshot(inputs.cluster, options.save_snapshot);
  if (const auto& manifest = inputs.question.manifest) {
    inputs.cluster.warnings.insert(inputs.cluster.warnings.end(), manifest->warnings.begin(), manifest->warnings.end());
  }
  return inputs;
} catch (const std::bad_alloc&) {
  throw UserError("ran out of memory while reading", "raise the memory limit; 5,000 nodes need about 300 MB");
}

}  // namespace why
