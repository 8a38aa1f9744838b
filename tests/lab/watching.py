"""Watches real controllers, and does to nodes what kubectl and the node controller do."""
from __future__ import annotations

import json
import subprocess
import time

from .api import Object, wait_for
from .control_plane import ControlPlane
from .kubelet import IGNORE

UNREACHABLE = "node.kubernetes.io/unreachable"
CORDON_TAINT = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


def must(plane: ControlPlane, *args: str) -> None:
    result = plane.kubectl(*args)
    assert result.returncode == 0, result.stderr


def is_ready(pod: Object) -> bool:
    return any(c["type"] == "Ready" and c["status"] == "True" for c in pod["status"].get("conditions", []))


def pods_of(plane: ControlPlane, app: str) -> list[Object]:
    return [pod for pod in plane.items("Pod") if pod["metadata"].get("labels", {}).get("app") == app]


def unbound(plane: ControlPlane) -> list[Object]:
    return [pod for pod in plane.items("Pod") if "nodeName" not in pod["spec"]]


def is_rolled_out(plane: ControlPlane, kind: str, name: str, namespace: str = "default") -> bool:
    """As `kubectl rollout status` decides it."""
    obj = plane.get(kind, name, namespace)
    status = obj["status"]
    if kind == "DaemonSet":
        wanted, fields = status["desiredNumberScheduled"], ["updatedNumberScheduled", "numberAvailable"]
    else:
        wanted, fields = obj["spec"]["replicas"], ["replicas", "updatedReplicas", "readyReplicas"]
    return (status.get("observedGeneration") == obj["metadata"]["generation"]
            and all(status.get(field, 0) == wanted for field in fields))


def wait_for_rollout(plane: ControlPlane, kind: str, name: str, seconds: float = 60) -> None:
    wait_for(lambda: is_rolled_out(plane, kind, name), f"the rollout of {name}", seconds, 0.1)


def wait_until_quiet(plane: ControlPlane, seconds: float = 0.7) -> None:
    """Returns once no pod, workload or budget has changed for `seconds`."""
    def state() -> str:
        kinds = ("Pod", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "PodDisruptionBudget")
        return json.dumps([o["metadata"]["resourceVersion"] for kind in kinds for o in plane.items(kind)])

    def is_quiet() -> bool:
        before = state()
        time.sleep(seconds)
        return state() == before

    wait_for(is_quiet, "the cluster to come to rest", 90, 0)


def pod_list(plane: ControlPlane) -> Object:
    """The pods as they are now, as a list that has its resourceVersion."""
    return plane.request("GET", "api/v1/namespaces/default/pods")


def fewest_ready_since(plane: ControlPlane, app: str, start: Object) -> int:
    """Replays every change to the pods of `app` since `start`, which is from pod_list()."""
    def serves(pod: Object) -> bool:
        meta = pod["metadata"]
        return meta.get("labels", {}).get("app") == app and is_ready(pod) and "deletionTimestamp" not in meta

    ready = {pod["metadata"]["uid"] for pod in start["items"] if serves(pod)}
    fewest = len(ready)
    query = f"watch=1&timeoutSeconds=1&resourceVersion={start['metadata']['resourceVersion']}"
    changes = plane.request("GET", f"api/v1/namespaces/default/pods?{query}", raw=True)
    for change in map(json.loads, changes.splitlines()):
        ready.discard(change["object"]["metadata"]["uid"])
        if change["type"] != "DELETED" and serves(change["object"]):
            ready.add(change["object"]["metadata"]["uid"])
        fewest = min(fewest, len(ready))
    return fewest


def cordon(plane: ControlPlane, name: str) -> None:
    """With the taint that the node controller, which does not run here, would add."""
    node = plane.get("Node", name)
    others = [taint for taint in node["spec"].get("taints", []) if taint["key"] != CORDON_TAINT["key"]]
    plane.patch(node, {"spec": {"unschedulable": True, "taints": [*others, CORDON_TAINT]}})


def lose(plane: ControlPlane, *names: str) -> None:
    """Their kubelets fall silent, and the nodes and their pods are marked as the node controller would."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    pods = [pod for pod in plane.items("Pod") if pod["spec"].get("nodeName") in names]
    for pod in pods:
        plane.patch(pod, {"metadata": {"annotations": {IGNORE: "true"}}})
        conditions = [{**each, "status": "False", "lastTransitionTime": now} if each["type"] == "Ready" else each
                      for each in pod["status"].get("conditions", [])]
        plane.patch(pod, {"status": {"conditions": conditions}}, "/status")
    silence = {"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown", "lastTransitionTime": now}
    for effect in ("NoSchedule", "NoExecute"):
        for name in names:
            node = plane.patch(plane.get("Node", name), {"status": {"conditions": [silence]}}, "/status")
            taint = {"key": UNREACHABLE, "effect": effect, **({"timeAdded": now} if effect == "NoExecute" else {})}
            plane.patch(node, {"spec": {"taints": [*node["spec"].get("taints", []), taint]}})


def sync_cordon_taints(plane: ControlPlane) -> None:
    """Takes the taint off nodes that have been uncordoned, as the node controller does."""
    for node in plane.items("Node"):
        taints = node["spec"].get("taints", [])
        kept = [taint for taint in taints if taint["key"] != CORDON_TAINT["key"]]
        if kept != taints and not node["spec"].get("unschedulable"):
            plane.patch(node, {"spec": {"taints": kept}})


def start_drain(plane: ControlPlane, *nodes: str, timeout: int = 90) -> subprocess.Popen[str]:
    for name in nodes:
        cordon(plane, name)
    return subprocess.Popen([str(plane.bin / "kubectl"), "drain", *nodes, "--ignore-daemonsets",
                             "--delete-emptydir-data", f"--timeout={timeout}s"],
                            env=plane.env(), text=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
