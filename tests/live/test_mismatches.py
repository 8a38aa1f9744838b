"""Rules of the controllers and of kubectl drain that are easy to model wrongly. Each answer is held against them."""
import contextlib
import json
import subprocess
import time

import pytest

from lab.api import ApiError, wait_for
from lab.build import HOSTNAME, budget, deployment, named, node, owned_by, pod, pod_spec, taint, workload
from lab.control_plane import ControlPlane
from lab.custom_kinds import CustomKind, controlled_by
from lab.kubelet import IGNORE, Kubelet
from lab.plugin import paste
from lab.watching import (UNREACHABLE, cordon, is_ready, is_rolled_out, lose, must, pods_of, start_drain, unbound,
                          wait_for_rollout, wait_until_quiet)

NODES = [node("node-a"), node("node-b"), node("node-c")]
SCALABLE = CustomKind("lab.test/v1", "Herd", "herds", scales=True)
UNSCALABLE = CustomKind("lab.test/v1", "Pet", "pets")
REFUSED = "would violate the pod's disruption budget"


@pytest.fixture(scope="module")
def evicting_cluster(kubernetes):
    with ControlPlane(controllers=True, evicts=True) as running, Kubelet(running):
        SCALABLE.install(running)
        UNSCALABLE.install(running)
        yield running


@pytest.fixture
def cluster(evicting_cluster):
    yield evicting_cluster
    evicting_cluster.wipe()


def near(name, **spec):
    """A pod spec that goes to this node while it can."""
    term = {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [name]}]}
    preferred = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": term}]}
    return pod_spec(affinity={"nodeAffinity": preferred}, **spec)


def set_up(cluster, objects):
    cluster.load(obj for obj in objects if obj["kind"] == "Node")
    cluster.settle()
    cluster.load(obj for obj in objects if obj["kind"] != "Node")
    for obj in objects:
        if obj["kind"] in ("Deployment", "StatefulSet", "DaemonSet"):
            wait_for_rollout(cluster, obj["kind"], obj["metadata"]["name"])


def condition(obj, kind):
    return next((each for each in obj["status"].get("conditions", []) if each["type"] == kind), {})


def wait_for_budget(cluster, name, reason, seconds=60):
    wait_for(lambda: condition(cluster.get("PodDisruptionBudget", name), "DisruptionAllowed").get("reason") == reason,
             f"the budget {name} to show {reason}", seconds)


def wait_for_event(cluster, words):
    wait_for(lambda: any(words in event.get("message", "") for event in cluster.items("Event")), f"the event {words}")


def running_pod(cluster, app):
    return wait_for(lambda: [each for each in pods_of(cluster, app) if is_ready(each)], f"a pod of {app}")[0]


def homes(cluster, app):
    return sorted(each["spec"].get("nodeName", "") for each in pods_of(cluster, app))


def first_complaint(cluster, *nodes):
    """The first error of a real drain, or "" if it ends well. One that would go on retrying is ended there."""
    for name in nodes:
        cordon(cluster, name)
    command = [cluster.bin / "kubectl", "drain", *nodes, "--ignore-daemonsets", "--timeout=60s"]
    with subprocess.Popen(command, env=cluster.env(), text=True, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as drain:
        complaint = next((line for line in drain.stderr if line.startswith("error")), "")
        drain.kill()
    return complaint


def ask_drain(plugin, cluster, *nodes):
    return plugin.ask_report(cluster, "node", *nodes)["drains"][0]


def ask_workload(plugin, cluster, *args):
    return plugin.ask_report(cluster, *args)["workloads"][0]


def ask_file(plugin, cluster, obj):
    return plugin.ask_report(cluster, "-f", "-", input=json.dumps(obj))


def kinds_of(entry):
    return [blocker["kind"] for blocker in entry["blockers"]]


def moved(entry):
    return {move["pod"].removeprefix("default/").partition("-")[0]: move["node"] for move in entry["moves"]}


def minutes_later(plugin, cluster, folder, minutes, *args):
    """The report on the cluster as it is, had nothing changed for that long."""
    file = folder / "snapshot.json"
    plugin.ask(cluster, *args, "--save-snapshot", file)
    saved = json.loads(file.read_text())
    saved["whyPending"]["observedAt"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 60 * minutes))
    return plugin.report(*args, "--snapshot", "-", input=json.dumps(saved))


# Budgets

def finished_job_beside_api(cluster, **limit):
    migration = workload("Job", "migrate", near("node-c", restartPolicy="Never"))
    migration["spec"]["template"]["metadata"]["labels"] = {"app": "api"}
    set_up(cluster, NODES + [migration])
    cluster.patch(running_pod(cluster, "api"), {"status": {"phase": "Succeeded", "conditions": []}}, "/status")
    set_up(cluster, [deployment("api", 2, near("node-a")), budget("api", **limit)])


@pytest.mark.parametrize("limit", [{"maxUnavailable": 2}, {"minAvailable": "0%"}], ids=["count", "percentage"])
def test_a_finished_job_pod_breaks_a_budget_that_needs_a_scale(plugin, cluster, limit):
    finished_job_beside_api(cluster, **limit)
    wait_for_budget(cluster, "api", "SyncFailed")
    entry = ask_drain(plugin, cluster, "node-a")
    # A budget that has never synced tells clients to retry, which kubectl does for 100 seconds before it says a word.
    leaving = running_pod(cluster, "api")
    with pytest.raises(ApiError, match="429.*disruption budget"):
        cluster.request("POST", cluster.path(leaving) + "/eviction", {
            "apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": leaving["metadata"]["name"]}})
    assert entry["verdict"] == "blocked" and "migrate" in json.dumps(entry["blockers"])
    assert entry["fixes"][0]["proven"]
    paste(cluster, entry["fixes"][0])
    wait_for_budget(cluster, "api", "SufficientPods")
    assert start_drain(cluster, "node-a", timeout=30).wait() == 0


def test_a_whole_number_of_available_pods_needs_no_scale(plugin, cluster):
    finished_job_beside_api(cluster, minAvailable=0)
    wait_for_budget(cluster, "api", "SufficientPods")
    assert ask_drain(plugin, cluster, "node-a")["verdict"] == "clean"
    assert first_complaint(cluster, "node-a") == ""


def test_a_budget_whose_counts_went_stale_when_its_sync_failed(plugin, cluster):
    set_up(cluster, NODES + [deployment("api", 2, near("node-a")), budget("api", maxUnavailable=2)])
    wait_for_budget(cluster, "api", "SufficientPods")
    owner = UNSCALABLE.create(cluster, "rex")
    cluster.create(pod("rex", labels={"app": "api"}, on="node-c", ownerReferences=controlled_by(owner)))
    wait_for_budget(cluster, "api", "SyncFailed")
    assert ask_drain(plugin, cluster, "node-a")["verdict"] == "blocked"
    assert REFUSED in first_complaint(cluster, "node-a")


def test_a_replica_set_under_a_custom_owner_counts_by_its_own_replicas(plugin, cluster):
    replica_set = workload("ReplicaSet", "api", near("node-a"), replicas=2)
    replica_set["metadata"]["ownerReferences"] = controlled_by(UNSCALABLE.create(cluster, "keeper"))
    set_up(cluster, NODES + [replica_set, budget("api", maxUnavailable=2)])
    wait_for(lambda: cluster.get("PodDisruptionBudget", "api")["status"]["disruptionsAllowed"] == 2, "the budget")
    assert ask_drain(plugin, cluster, "node-a")["verdict"] == "clean"
    assert first_complaint(cluster, "node-a") == ""


# Drains

@pytest.mark.parametrize("order, free_ends_on", [(["node-a", "node-b"], "node-b"), (["node-b", "node-a"], "node-c")])
def test_a_refusing_budget_keeps_later_nodes_from_starting(plugin, cluster, order, free_ends_on):
    set_up(cluster, NODES + [deployment("held", 1, near("node-a")), budget("held", minAvailable=1),
                             deployment("free", 1, near("node-b"))])
    wait_for_budget(cluster, "held", "InsufficientPods")
    entry = ask_drain(plugin, cluster, *order)
    assert REFUSED in first_complaint(cluster, *order)
    wait_for(lambda: homes(cluster, "free") == [free_ends_on], "the pod without a budget")
    assert (entry["verdict"], entry["nodes"]) == ("blocked", order)
    assert moved(entry).get("free", "node-b") == free_ends_on


def test_an_error_on_one_node_moves_the_drain_on_to_the_next(plugin, cluster):
    set_up(cluster, NODES + [pod("loose", on="node-a"), deployment("beside", 1, near("node-a")),
                             deployment("free", 1, near("node-b"))])
    entry = ask_drain(plugin, cluster, "node-a", "node-b")
    assert start_drain(cluster, "node-a", "node-b").wait() != 0
    wait_for(lambda: homes(cluster, "free") == ["node-c"], "the pod of the second node")
    assert homes(cluster, "beside") == ["node-a"]
    assert (entry["verdict"], moved(entry)) == ("blocked", {"free": "node-c"})


def test_an_evicted_job_pod_is_a_failure(plugin, cluster):
    def on_disruption(action):
        return {"rules": [{"action": action, "onPodConditions": [{"type": "DisruptionTarget"}]}]}

    jobs = {"strict": {"backoffLimit": 0},
            "lenient": {"backoffLimit": 1},
            "ignoring": {"backoffLimit": 0, "podFailurePolicy": on_disruption("Ignore")},
            "counting": {"backoffLimit": 0, "podFailurePolicy": on_disruption("Count")},
            "failing": {"podFailurePolicy": on_disruption("FailJob")},
            "indexed": {"completionMode": "Indexed", "completions": 1, "backoffLimitPerIndex": 0}}
    set_up(cluster, NODES + [workload("Job", name, near("node-a", restartPolicy="Never"), **spec)
                             for name, spec in jobs.items()])
    pods = [running_pod(cluster, name) for name in jobs]
    entry = ask_drain(plugin, cluster, "node-a")
    with start_drain(cluster, "node-a") as drain:
        for each in pods:
            stop_once_evicted(cluster, each)
        assert drain.wait() == 0

    # The controller records the failure before it lets the pod go.
    failed = {name for name in jobs if condition(cluster.get("Job", name), "FailureTarget")}
    assert failed == {"strict", "counting", "failing", "indexed"}
    assert entry["stuck"]
    assert {each["evidence"]["job"].rpartition("/")[2] for each in entry["blockers"]} == failed


def stop_once_evicted(cluster, running):
    with contextlib.suppress(ApiError):  # A Job without a policy does not wait for its pod to stop.
        wait_for(lambda: "deletionTimestamp" in cluster.get("Pod", running["metadata"]["name"])["metadata"], "eviction")
        cluster.patch(running, {"status": {"phase": "Failed"}}, "/status")


def test_the_pod_of_another_groups_daemon_set_is_evicted(plugin, cluster):
    owners = [{**owned_by("DaemonSet", "kruise")[0], "apiVersion": "apps.kruise.io/v1alpha1"}]
    set_up(cluster, NODES + [workload("DaemonSet", "agent"), budget("kruise", minAvailable=1),
                             pod("kruise", labels={"app": "kruise"}, on="node-a", ownerReferences=owners)])
    running_pod(cluster, "kruise")
    wait_for(lambda: cluster.get("PodDisruptionBudget", "kruise")["status"]["currentHealthy"], "the budget")
    entry = ask_drain(plugin, cluster, "node-a")
    assert REFUSED in first_complaint(cluster, "node-a")
    assert (entry["verdict"], kinds_of(entry)) == ("blocked", ["budget"])


def test_a_pod_whose_daemon_set_is_gone_fails_the_drain_before_any_eviction(plugin, cluster):
    set_up(cluster, NODES + [deployment("api", 1, near("node-a")), pod(
        "agent", on="node-a", ownerReferences=owned_by("DaemonSet", "agent"), annotations={IGNORE: "true"})])
    entry = ask_drain(plugin, cluster, "node-a")
    assert "not found" in first_complaint(cluster, "node-a")
    assert homes(cluster, "api") == ["node-a"]
    assert (entry["verdict"], entry["moves"]) == ("blocked", [])


@pytest.mark.parametrize("strategy, verdict, home", [
    ({"type": "OnDelete"}, "strands", ""),
    ({"type": "RollingUpdate", "rollingUpdate": {"partition": 1}}, "clean", "node-b"),
], ids=["on-delete", "below-the-partition"])
def test_the_revision_at_which_a_stateful_pod_returns(plugin, cluster, strategy, verdict, home):
    set_up(cluster, NODES[:2] + [workload("StatefulSet", "db", near("node-a"), replicas=1, updateStrategy=strategy)])
    cluster.patch(cluster.get("StatefulSet", "db"), {"spec": {"template": {"spec": pod_spec("64")}}})
    wait_for(lambda: cluster.get("StatefulSet", "db")["status"]["observedGeneration"] == 2, "the new revision")
    entry = ask_drain(plugin, cluster, "node-a")
    assert first_complaint(cluster, "node-a") == ""
    wait_for(lambda: pods_of(cluster, "db"), "the replacement")
    cluster.settle()
    wait_for(lambda: homes(cluster, "db") == [home], "the replacement's node")
    assert entry["verdict"] == verdict


def test_a_replacement_lacks_the_toleration_that_was_added_to_the_pod(plugin, cluster):
    set_up(cluster, [node("node-a"), node("node-b", taints=[taint("gpu")]), deployment("api", 1)])
    running = running_pod(cluster, "api")
    tolerations = [*running["spec"]["tolerations"], {"key": "gpu", "operator": "Exists"}]
    cluster.patch(running, {"spec": {"tolerations": tolerations}})
    entry = ask_drain(plugin, cluster, "node-a")
    assert first_complaint(cluster, "node-a") == ""
    wait_for(lambda: [each for each in unbound(cluster) if condition(each, "PodScheduled")], "the scheduler's refusal")
    assert entry["verdict"] == "strands"


def test_a_replacement_is_as_big_as_its_template_again(plugin, cluster):
    set_up(cluster, [node("node-a"), node("node-b", "1"), deployment("api", 1, pod_spec("2"))])
    smaller = {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "500m"}}}]}}
    running = running_pod(cluster, "api")
    resizable = {**running["status"]["containerStatuses"][0], "resources": {"requests": {"cpu": "2"}}}
    cluster.patch(running, {"status": {"containerStatuses": [resizable]}}, "/status")
    cluster.request("PATCH", cluster.path(running) + "/resize", smaller, "application/strategic-merge-patch+json")
    entry = ask_drain(plugin, cluster, "node-a")
    assert first_complaint(cluster, "node-a") == ""
    wait_for(lambda: [each for each in unbound(cluster) if condition(each, "PodScheduled")], "the scheduler's refusal")
    assert entry["verdict"] == "strands"


# Admission

def set_quota(cluster, key, hard, used):
    cluster.create(named("ResourceQuota", "limits", spec={"hard": {key: hard}}))
    wait_for(lambda: cluster.get("ResourceQuota", "limits")["status"].get("used") == {key: used}, "the quota's count")


@pytest.mark.parametrize("key, used, refuses", [("count/pods", "2", True), ("pods", "1", False)])
def test_which_quota_charges_a_finished_pod(plugin, cluster, key, used, refuses):
    finished = {**pod("done", on="node-a", annotations={IGNORE: "true"}), "status": {"phase": "Succeeded"}}
    set_up(cluster, NODES + [finished, deployment("api", 1)])
    set_quota(cluster, key, "2", used)
    assert ask_workload(plugin, cluster, "deploy/api", "--replicas", "2")["stuck"] == refuses
    must(cluster, "scale", "deploy/api", "--replicas=2")
    if refuses:
        wait_for(lambda: condition(cluster.get("Deployment", "api"), "ReplicaFailure"), "the refusal")
        entry = ask_workload(plugin, cluster, "deploy/api")
        assert entry["stuck"] and entry["fixes"][0]["proven"]
        paste(cluster, entry["fixes"][0])
    wait_for_rollout(cluster, "Deployment", "api", 30)


def test_a_quota_on_replica_sets_stops_a_rollout_before_its_first_pod(plugin, cluster):
    set_up(cluster, NODES + [deployment("api", 1)])
    set_quota(cluster, "count/replicasets.apps", "1", "1")
    assert ask_file(plugin, cluster, deployment("api", 1, pod_spec(image="app:2")))["workloads"][0]["stuck"]
    must(cluster, "set", "image", "deploy/api", "main=app:2")
    wait_for(lambda: condition(cluster.get("Deployment", "api"), "Progressing")["reason"] == "ReplicaSetCreateError",
             "the refusal")
    entry = ask_workload(plugin, cluster, "deploy/api")
    assert entry["stuck"] and "count/replicasets.apps" in entry["summary"]
    paste(cluster, entry["fixes"][0])
    wait_for_rollout(cluster, "Deployment", "api", 30)


def claim_spec(size="1Gi", **spec):
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, **spec}


def storage_class(provisioner):
    return named("StorageClass", "disks", provisioner=provisioner, volumeBindingMode="WaitForFirstConsumer")


def test_a_limit_range_refuses_the_claim_of_a_stateful_set(plugin, cluster):
    limit = {"type": "PersistentVolumeClaim", "max": {"storage": "2Gi"}}
    set_up(cluster, NODES + [storage_class("disks.lab.test"), named("LimitRange", "sizes", spec={"limits": [limit]})])
    database = workload("StatefulSet", "db", replicas=1, volumeClaimTemplates=[
        {"metadata": {"name": "data"}, "spec": claim_spec("5Gi", storageClassName="disks")}])
    foreseen = ask_file(plugin, cluster, database)["workloads"][0]
    cluster.create(database)
    words = "maximum storage usage per PersistentVolumeClaim is 2Gi"
    wait_for_event(cluster, words)
    assert pods_of(cluster, "db") == []
    for entry in (foreseen, ask_workload(plugin, cluster, "sts/db")):
        assert entry["stuck"] and "2Gi" in entry["summary"]


# Controllers

def test_what_becomes_of_the_pods_of_a_lost_node(plugin, cluster):
    def tolerating(**seconds):
        return near("node-a", tolerations=[{**taint(UNREACHABLE, effect="NoExecute"), **seconds}])

    set_up(cluster, NODES + [deployment("web", 1, tolerating(tolerationSeconds=2)), budget("web", minAvailable=1),
                             deployment("clinging", 1, tolerating()),
                             workload("StatefulSet", "db", tolerating(tolerationSeconds=2), replicas=1)])
    lose(cluster, "node-a")
    report = plugin.ask_report(cluster, "deploy/web", "deploy/clinging", "sts/db")
    assert running_pod(cluster, "web")["spec"]["nodeName"] != "node-a"
    wait_for(lambda: "deletionTimestamp" in cluster.get("Pod", "db-0")["metadata"], "the eviction of db-0")
    wait_until_quiet(cluster, 0.3)
    assert homes(cluster, "clinging") == homes(cluster, "db") == ["node-a"]
    assert {each["name"]: each["stuck"] for each in report["workloads"]} == {"web": False, "clinging": True, "db": True}


def test_a_job_that_another_controller_manages_gets_no_pod_here(plugin, cluster):
    spec = pod_spec("64", restartPolicy="Never")
    set_up(cluster, NODES + [workload("Job", "remote", spec, managedBy="kueue.x-k8s.io/multikueue"),
                             workload("Job", "local", spec, managedBy="kubernetes.io/job-controller")])
    wait_for(lambda: pods_of(cluster, "local"), "the pod of the Job that came second")
    report = plugin.ask_report(cluster, "job/remote", "job/local")
    assert pods_of(cluster, "remote") == []
    assert {each["name"]: each["verdict"] for each in report["workloads"]} == {"remote": "unknown", "local": "stuck"}
    assert [each["owner"]["name"] for each in report["pods"]] == ["local"]


def test_a_rolling_update_takes_a_daemon_pod_off_a_node_that_was_tainted_later(plugin, cluster):
    set_up(cluster, NODES + [workload("DaemonSet", "agent")])
    must(cluster, "taint", "node", "node-a", "gpu:NoSchedule")
    report = ask_file(plugin, cluster, workload("DaemonSet", "agent", pod_spec(image="app:2")))
    assert homes(cluster, "agent") == ["node-a", "node-b", "node-c"]
    must(cluster, "set", "image", "ds/agent", "main=app:2")
    wait_for_rollout(cluster, "DaemonSet", "agent")
    wait_for(lambda: homes(cluster, "agent") == ["node-b", "node-c"], "the tainted node to lose its pod")
    assert report["workloads"][0]["stuck"] is False
    assert [(each["code"], "node-a" in each["message"]) for each in report["warnings"]] == [
        ("daemon-leaves-node", True)]


def test_an_unready_daemon_pod_on_a_node_that_was_tainted_later_holds_the_rollout(plugin, cluster):
    set_up(cluster, NODES + [workload("DaemonSet", "agent", updateStrategy={"type": "OnDelete"})])

    def on_node_a():
        return [each for each in pods_of(cluster, "agent") if is_ready(each) and each["spec"]["nodeName"] == "node-a"]

    must(cluster, "set", "image", "ds/agent", "main=app:2")
    wait_for(lambda: cluster.get("DaemonSet", "agent")["status"]["observedGeneration"] == 2, "the new revision")
    cluster.delete(on_node_a()[0])
    [updated] = wait_for(on_node_a, "the updated pod")
    crashing = {**updated["status"]["containerStatuses"][0], "ready": False, "started": False, "restartCount": 5,
                "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
    cluster.patch(updated, {"status": {"conditions": [{"type": "Ready", "status": "False"}],
                                       "containerStatuses": [crashing]}}, "/status")
    must(cluster, "taint", "node", "node-a", "gpu:NoSchedule")
    cluster.patch(named("DaemonSet", "agent"), {"spec": {"updateStrategy": {"type": "RollingUpdate"}}})
    wait_until_quiet(cluster)
    assert not is_rolled_out(cluster, "DaemonSet", "agent")
    assert ask_workload(plugin, cluster, "ds/agent")["stuck"]


# Volumes

def claim_and_its_pod():
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    return [named("PersistentVolumeClaim", "data", spec=claim_spec(storageClassName="disks")),
            pod("db", pod_spec(volumes=volumes), {"app": "db"})]


def reserved_volume(mode, **reference):
    return named("PersistentVolume", "disk", spec={
        "capacity": {"storage": "1Gi"}, "accessModes": [mode], "storageClassName": "disks",
        "csi": {"driver": "disks.lab.test", "volumeHandle": "disk"},
        "claimRef": {"namespace": "default", "name": "data", **reference}})


def test_a_pod_that_awaits_its_provisioner_is_not_blamed_on_the_scheduler(plugin, cluster, tmp_path):
    set_up(cluster, NODES + [storage_class("disks.lab.test")] + claim_and_its_pod())
    wait_for_event(cluster, "external provisioner")
    claim = cluster.get("PersistentVolumeClaim", "data")
    chosen = claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"]
    assert "conditions" not in cluster.get("Pod", "db")["status"]
    assert plugin.ask_report(cluster, "db")["pods"][0]["stuck"] is False
    [entry] = minutes_later(plugin, cluster, tmp_path, 8, "db")["pods"]
    assert entry["stuck"] and entry["verdict"] != "no-scheduler"
    assert [(each["kind"], each["evidence"]["node"], each["evidence"]["provisioner"])
            for each in entry["blockers"]] == [("awaits-binding", chosen, "disks.lab.test")]
    cluster.create(reserved_volume("ReadWriteOnce", uid=claim["metadata"]["uid"]))
    assert running_pod(cluster, "db")["spec"]["nodeName"] == chosen


def test_a_reserved_volume_without_the_claims_access_mode_never_binds(plugin, cluster):
    claim, user = claim_and_its_pod()
    set_up(cluster, NODES + [storage_class("kubernetes.io/no-provisioner"), reserved_volume("ReadOnlyMany"), claim])
    foreseen = ask_file(plugin, cluster, user)["pods"][0]
    cluster.create(user)
    cluster.settle()
    wait_until_quiet(cluster)
    seen = plugin.ask_report(cluster, "db")["pods"][0]
    assert cluster.get("PersistentVolumeClaim", "data")["status"]["phase"] == "Pending"
    assert homes(cluster, "db") == [""]
    for entry in (foreseen, seen):
        assert entry["stuck"] and "ReadWriteOnce" in entry["summary"]
    must(cluster, "patch", "pv/disk", "-p", '{"spec":{"accessModes":["ReadWriteOnce"]}}')
    cluster.patch(claim, {"metadata": {"annotations": {"lab/retry": "now"}}})
    running_pod(cluster, "db")


# Last, since the controllers learn of a new kind only every 30 seconds.

def test_a_custom_owner_counts_by_its_scale(plugin, cluster):
    owners = controlled_by(SCALABLE.create(cluster, "herd", spec={"replicas": 3}))
    set_up(cluster, NODES + [pod(f"herd-{i}", labels={"app": "herd"}, on=name, ownerReferences=owners)
                             for i, name in enumerate(["node-a", "node-b"])])
    wait_for(lambda: all(map(is_ready, pods_of(cluster, "herd"))), "the pods")
    guard = cluster.create(budget("herd", maxUnavailable=1))

    def has_synced():
        cluster.patch(guard, {"metadata": {"annotations": {"lab/retry": str(time.time())}}})
        return cluster.get("PodDisruptionBudget", "herd")["status"]["expectedPods"] == 3

    wait_for(has_synced, "the budget", 60, 0.2)
    entry = ask_drain(plugin, cluster, "node-a")
    assert REFUSED in first_complaint(cluster, "node-a")
    assert (entry["verdict"], entry["blockers"][0]["evidence"]["expected"]) == ("blocked", 3)
