"""Random pods: those already on nodes, those nominated to them, and the ones to ask about."""
from __future__ import annotations

from ..api import Object
from . import placement
from .dice import APPS, GPU, IMAGES, ZONE, ZONES, Dice, make, owned_by

PRIORITIES = {"scavenger": -10, "low": 10, "medium": 100, "high": 1000}
_CONTROLLERS = {"api": "ReplicaSet", "db": "StatefulSet", "web": "ReplicationController"}


def surroundings(dice: Dice) -> list[Object]:
    """Namespaces, priority classes, and the Services, controllers and budgets that select pods."""
    objects = [make("Namespace", "shop", metadata={"labels": {"team": "blue"}}),
               make("Namespace", "lab", metadata={"labels": {"team": "red"}}),
               make("PriorityClass", "patient", value=1000, preemptionPolicy="Never"),
               make("RuntimeClass", "sandbox", handler="sandbox",
                    overhead={"podFixed": {"cpu": "250m", "memory": "120Mi"}})]
    objects += [make("PriorityClass", name, value=value) for name, value in PRIORITIES.items()]
    for app, kind in _CONTROLLERS.items():
        labels: Object = {"app": app}
        template: Object = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": "app:1"}]}}
        if dice.chance(0.6):
            selector = labels if kind == "ReplicationController" else {"matchLabels": labels}
            objects.append(make(kind, app, "shop", spec={"selector": selector, "template": template}))
        if dice.chance(0.3):
            objects.append(make("Service", app, "shop",
                                spec={"selector": dice.one(labels, {"rev": "1"}), "clusterIP": "None"}))
    for i in range(dice.randint(0, 3) if "crowded" in dice.themes else 0):
        disrupted = {f"p{dice.randint(0, 9)}": "2026-01-02T00:00:00Z"}
        objects.append(make("PodDisruptionBudget", f"budget-{i}", "shop",
                            spec={"selector": placement.label_selector(dice), "maxUnavailable": 1},
                            status={"disruptionsAllowed": dice.one(0, 0, 1, 2), "observedGeneration": 1,
                                    **dice.maybe(0.2, disruptedPods=disrupted)}))
    return objects


def _requests(dice: Dice, heavy: bool) -> dict[str, str]:
    cpu = ("500m", "1", "1500m", "2") if heavy else ("0", "50m", "100m", "250m", "0.5", "1001u")
    memory = ("512Mi", "1Gi", "2G", "3Gi") if heavy else ("0", "64Mi", "200M", "1e8", "1500m")
    return {**dice.maybe(0.85, cpu=dice.choice(cpu)), **dice.maybe(0.75, memory=dice.choice(memory))}


def _container(dice: Dice, name: str, heavy: bool = False) -> Object:
    requests = _requests(dice, heavy)
    limits = dice.maybe(0.08, **{GPU: dice.one("1", "2")})
    limits |= dice.maybe(0.08, **{"ephemeral-storage": dice.one("1Gi", "20Gi")})
    if "memory" in requests:
        limits |= dice.maybe(0.04, **{"hugepages-2Mi": dice.one("32Mi", "128Mi")})
    port = {"containerPort": 80, "hostPort": dice.one(80, 443), **dice.maybe(0.2, protocol="UDP"),
            **dice.maybe(0.4, hostIP=dice.one("0.0.0.0", "127.0.0.1", "127.0.0.2"))}
    return {"name": name, "image": dice.one(*IMAGES, "registry.example:5000/tool", "other:3"),
            "resources": {"requests": requests, "limits": limits},
            **dice.maybe(0.15 * (name in ("c0", "init0")), ports=[port])}


def _pod(dice: Dice, name: str, required_rules: float) -> Object:
    crowded, app = "crowded" in dice.themes, dice.choice(APPS)
    spec: Object = {"containers": [_container(dice, f"c{i}", heavy=i == 0 and dice.chance(0.9 if crowded else 0.25))
                                   for i in range(dice.one(1, 1, 1, 2))]}
    if dice.chance(0.2):
        spec["initContainers"] = [{**_container(dice, f"init{i}", dice.chance(0.3)),
                                   **dice.maybe(0.5, restartPolicy="Always")} for i in range(dice.randint(1, 3))]
    if dice.minor >= 34 and dice.chance(0.07):  # Pod-level requests may not be less than the containers'.
        for container in spec["containers"] + spec.get("initContainers", []):
            container["resources"] = dice.maybe(0.5, requests=dice.one({"cpu": "50m"}, {"memory": "64Mi"}))
        spec["resources"] = {"requests": dice.one({"cpu": "1"}, {"memory": "1Gi"}, {"cpu": "2", "memory": "2Gi"})}
    spec |= dice.maybe(0.06, runtimeClassName="sandbox")
    if "topology" in dice.themes:
        spec["affinity"] = placement.pod_affinity(dice, required_rules)
    metadata = {**dice.maybe(0.95, labels={"app": app, **dice.maybe(0.8, rev=dice.one("1", "2"))}),
                **dice.maybe(0.5, **owned_by(_CONTROLLERS[app], app))}
    return make("Pod", name, dice.one("shop", "shop", "shop", "shop", "lab"), metadata, spec=spec)


def _resize_status(dice: Dice, spec: Object) -> Object:
    def status(container: Object) -> Object:
        return {"name": container["name"], "image": container["image"], "imageID": "", "ready": True, "restartCount": 0,
                **dice.maybe(0.85, resources={"requests": _requests(dice, dice.chance(0.5))}),
                **dice.maybe(0.7, allocatedResources=_requests(dice, dice.chance(0.5)))}
    pending = {"type": "PodResizePending", "status": "True", "reason": dice.one("Infeasible", "Deferred")}
    return {"containerStatuses": [status(c) for c in spec["containers"]],
            "initContainerStatuses": [status(c) for c in spec.get("initContainers", [])],
            **dice.maybe(0.5, conditions=[pending])}


def _resident(dice: Dice, name: str, node: str) -> Object:
    pod = _pod(dice, name, required_rules=0.1)
    pod["spec"] |= {"nodeName": node, **dice.maybe(0.75, priorityClassName=dice.choice(list(PRIORITIES)))}
    minutes, seconds = divmod(dice.unique(), 60)
    pod["status"] = {"phase": dice.choices(["Running", "Pending", "Succeeded", "Failed"], [30, 2, 1, 1])[0],
                     "startTime": f"2026-01-01T00:{minutes:02}:{seconds:02}Z"}
    if "resize" in dice.themes and dice.chance(0.6):
        pod["status"] |= _resize_status(dice, pod["spec"])
    if dice.chance(0.08):
        pod["metadata"]["deletionTimestamp"] = "2026-01-02T00:00:00Z"
        if dice.chance(0.6):
            pod["status"]["conditions"] = [
                {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]
    return pod


def _nominee(dice: Dice, name: str, node: str) -> Object:
    """The gate keeps it waiting, so that it holds its nomination while other pods are tried."""
    pod = _pod(dice, name, required_rules=0.25)
    pod["spec"] |= {"schedulingGates": [{"name": "example.com/hold"}], "priorityClassName": dice.one("medium", "high"),
                    **dice.maybe(0.1, schedulerName="another")}
    return {**pod, "status": {"nominatedNodeName": node}}


def residents(dice: Dice, nodes: list[str]) -> list[Object]:
    hosts = [node for node in nodes for _ in range(dice.randint(*(2, 4) if "crowded" in dice.themes else (0, 3)))]
    pods = [_resident(dice, f"p{i}", node if dice.chance(0.98) else "absent") for i, node in enumerate(hosts)]
    nominees = dice.randint(1, 4) if "nominated" in dice.themes else 0
    return pods + [_nominee(dice, f"nominee-{i}", dice.choice(nodes)) for i in range(nominees)]


def target(dice: Dice, name: str, nodes: list[str]) -> Object:
    pod = _pod(dice, name, required_rules=0.3)
    spec = pod["spec"]
    spec |= dice.maybe(0.85 if "crowded" in dice.themes else 0.4,
                       priorityClassName=dice.one("low", "medium", "medium", "high", "high", "high", "patient"))
    spec |= dice.maybe(0.4, tolerations=placement.tolerations(dice))
    spec |= dice.maybe(0.12, nodeSelector=dice.one({"pool": "general"}, {"pool": "batch"}, {ZONE: dice.choice(ZONES)}))
    spec |= dice.maybe(0.01, schedulingGates=[{"name": "example.com/hold"}])
    if dice.chance(0.3):
        spec.setdefault("affinity", {})["nodeAffinity"] = placement.node_affinity(dice, nodes)
    if "topology" in dice.themes and dice.chance(0.55):
        spec["topologySpreadConstraints"] = placement.spread_constraints(dice)
    if "nominated" in dice.themes and "schedulingGates" not in spec and dice.chance(0.35):
        pod["status"] = {"nominatedNodeName": dice.choice(nodes + ["absent"])}
    return pod
