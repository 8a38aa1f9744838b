#include "plugin/source/live.h"

#include "plugin/decode/limits.h"
#include "plugin/kube/settings.h"
#include "plugin/os/strings.h"
#include "plugin/os/user_error.h"
#include "plugin/source/list_read.h"
#include "plugin/source/pod_read.h"
#include "plugin/source/progress.h"

namespace why {
namespace {

class LiveReader {
 public:
  LiveReader(ApiClient& client, const Question& question, Cluster& cluster)
      : client_(client), question_(question), namespaces_(namespaces_in_question(question)), cluster_(cluster) {}

  void read(Extent extent) {
    for (const KindInfo& kind : kinds) cluster_.gaps[kind.kind].cause = Gap::Cause::not_needed;
    read_version();
    run(first_needs(question_, extent));
    run(further_needs(question_, extent, cluster_));
  }

  void run(const std::vector<Need>& needs) {
    for (const Need& need : needs) need.everywhere ? read_everywhere({need.kind}) : read_in_namespaces(need.kind);
    client_.run([this] { progress_.update(client_.bytes_received()); });
  }

 private:
  void read_version() {
    const auto told = [this](std::string version) {
      if (version.starts_with('v')) version.erase(0, 1);
      cluster_.kubernetes_version = version;
      pods_->note_server_version(version);
      return true;
    };
    const auto open = [told](bool) {
      const auto body = std::make_shared<std::string>();
      const auto feed = [body](std::string_view bytes) {
        if (body->append(bytes).size() > limits::mebibyte) throw OverLimit("the reply is too long for a version");
      };
      const auto finish = [body, told] {
        try {
          told(Settings::parse(*body, "/version").text("gitVersion"));
        } catch (const UserError&) {
          throw DecodeError("the reply is not JSON; it may be a login page");
        }
      };
      return BodyReader{feed, finish};
    };
    client_.get({.path = "/version",
                 .what = "its version",
                 .open = open,
                 .handle_refusal = [told](int status, const std::string&) {
                   return (status == 403 || status == 404) && told("");
                 }});
  }

  void read_everywhere(const ListRead::Scope& scope) {
    const Kind kind = scope.kind;
    const auto list = ListRead::create(client_, context_, scope);
    list->on_done = [this, kind](ListRead& done) {
      done.objects().move_into(cluster_);
      cluster_.gaps.erase(kind);
    };
    list->on_refused = [this, scope](int status) {
      return status == 404 ? note_not_served(scope) : note_forbidden(scope.kind);
    };
    if (kind == Kind::pod) {
      pods_.emplace(client_, context_, question_, list);
    } else {
      list->read_all();
    }
  }

  bool note_not_served(ListRead::Scope scope) {
    if (scope.kind == Kind::pod || scope.kind == Kind::node) return false;
    cluster_.gaps[scope.kind].cause = Gap::Cause::not_served;
    if (info(scope.kind).api_version == "resource.k8s.io/v1" && scope.api_version.empty()) {
      scope.api_version = "resource.k8s.io/v1beta2";  // Kubernetes 1.33 has the same shape under this name.
      read_everywhere(scope);
    }
    return true;
  }

  bool note_forbidden(Kind kind) {
    if (kind == Kind::pod && question_.all_namespaces) return false;
    cluster_.gaps[kind].cause = Gap::Cause::forbidden;
    info(kind).namespaced ? read_in_namespaces(kind) : read_named(kind);
    return true;
  }

  void read_in_namespaces(Kind kind) {
    for (const Symbol ns : namespaces_) {
      const auto list = ListRead::create(client_, context_, {kind, ns});
      list->on_done = [this, kind, ns](ListRead& done) {
        done.objects().move_into(cluster_);
        cluster_.gaps[kind].known_namespaces.insert(ns);
      };
      list->on_refused = [this, kind, ns](int status) {
        cluster_.gaps[kind].cause = status == 403 ? Gap::Cause::forbidden : Gap::Cause::not_served;
        if (ns == question_.ns) read_named(kind);
        return kind != Kind::pod || !question_.targets.empty() || question_.manifest.has_value();
      };
      list->read_all();
    }
  }

  // For a user who may get what was named, but not list its kind.
  void read_named(Kind kind) {
    for (const Target& target : question_.targets) {
      if (target.kind != kind) continue;
      const Symbol ns = info(kind).namespaced ? question_.ns : Symbol();
      const auto object = ListRead::create(client_, context_, {kind, ns});
      object->on_done = [this](ListRead& done) { done.objects().move_into(cluster_); };
      object->on_refused = [](int status) { return status == 404; };
      object->read_object(target.name);
    }
  }

  ApiClient& client_;
  const Question& question_;
  std::set<Symbol> namespaces_;
  Cluster& cluster_;
  DecodeContext context_;
  std::optional<PodRead> pods_;
  Progress progress_{"Reading the cluster"};
};

}  // namespace

Cluster read_live(ApiClient& client, const Question& question, Extent extent) {
  Cluster cluster;
  LiveReader(client, question, cluster).read(extent);
  cluster.observed_at = {client.server_time()};
  cluster.finish();
  return cluster;
}

bool read_skipped(ApiClient& client, const Question& question, const std::set<Kind>& missed, Cluster& cluster) {
  const std::vector<Need> needs = late_needs(missed, cluster);
  if (needs.empty()) return false;
  LiveReader(client, question, cluster).run(needs);
  cluster.finish();
  return true;
}

}  // namespace why
