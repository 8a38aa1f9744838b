"""Asks the real kube-scheduler about scenarios, and records each cluster with its verdict.

A scenario is a YAML stream of ordinary objects, status included. Its last Pod is the target; every other pod has a
nodeName, a scheduling gate, or a schedulerName that nothing serves. A KubeSchedulerConfiguration in the stream
configures the scheduler. The target may have a status, and may own claims."""
from __future__ import annotations

import argparse
import json
import re
from pathlib import Path

import yaml

from .api import KINDS, Object, pod_owner, wait_for, with_owner_uids
from .cases import write_cases
from .control_plane import ControlPlane
from .programs import NEWEST, RELEASES

_FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')
_ENDINGS = ("Unable to schedule pod", "Attempting to bind pod", "Error scheduling pod")
_VICTIM = "Pod is a potential preemption victim on node"
_GATE = {"name": "lab/preparing"}

LogEntry = tuple[str, dict[str, str]]


class _TextTimestamps(yaml.SafeLoader):
    """Keeps timestamps as text, as JSON does."""

    yaml_constructors = {**yaml.SafeLoader.yaml_constructors,
                         "tag:yaml.org,2002:timestamp": yaml.SafeLoader.construct_yaml_str}


def read_scenario(path: Path) -> list[Object]:
    return [document for document in yaml.load_all(path.read_text(), _TextTimestamps) if document]


def load(plane: ControlPlane, objects: list[Object]) -> Object:
    """Creates all of a scenario but its target, and returns the target, ready to be created."""
    target = [o for o in objects if o["kind"] == "Pod"][-1]
    return with_owner_uids(target, plane.load(o for o in objects if o is not target))


def _observing(profile: Object) -> Object:
    """The same decisions, but about every node rather than a sample, and with no volume or device set aside."""
    off = {"disabled": [{"name": "*"}]}
    everywhere = {"name": "DefaultPreemption", "args": {"minCandidateNodesPercentage": 100}}
    arguments = [entry for entry in profile.get("pluginConfig", []) if entry["name"] != "DefaultPreemption"]
    return {**profile, "percentageOfNodesToScore": 100, "pluginConfig": arguments + [everywhere],
            "plugins": {**profile.get("plugins", {}), "reserve": off, "preBind": off}}


class Oracle:
    """Replaces a cluster's contents with `objects`, and answers for any number of targets, each on its own."""

    def __init__(self, plane: ControlPlane, objects: list[Object]):
        self._plane = plane
        self._config = next((o for o in objects if o["kind"] == "KubeSchedulerConfiguration"), None)
        self._sources = {plane.path(o): o for o in objects if o["kind"] in ("Pod", "ResourceClaim")}
        plane.stop("kube-scheduler")
        plane.wipe()
        plane.load(objects)
        plane.start_scheduler([_observing(p) for p in (self._config["profiles"] if self._config else [{}])])
        for obj in self._sources.values():
            if "nominatedNodeName" in obj.get("status", {}):  # A gated pod's nomination registers only on an update.
                plane.patch(obj, {"metadata": {"annotations": {"lab/touched": "true"}}})
        plane.settle()
        self._items = plane.dump()

    def ask(self, name: str, target: list[Object]) -> Object:
        """The case for a pod, given after the objects that it owns. The cluster is then put back as it was."""
        start = self._plane.scheduler_log_size()
        pod, owned = self._submit(target[-1], target[:-1])
        case = {"name": name, "kubernetes": RELEASES[self._plane.minor], "namespace": pod["metadata"]["namespace"],
                "pod": pod["metadata"]["name"], "verdict": self._verdict(pod, start),
                "cluster": {"apiVersion": "v1", "kind": "List", "items": self._items + owned + [pod]}}
        for obj in [pod] + owned:
            self._plane.delete(obj)
        self._restore()
        return {**case, "schedulerConfig": self._config} if self._config else case

    def _submit(self, pod: Object, owned: list[Object]) -> tuple[Object, list[Object]]:
        """Returns the objects as the scheduler first sees them. A gate holds the pod until it has all that it owns."""
        plane, gates = self._plane, pod["spec"].get("schedulingGates", [])
        pod = with_owner_uids(pod, self._items)
        if owned or "status" in pod:
            pod = plane.create({**pod, "spec": {**pod["spec"], "schedulingGates": gates + [_GATE]}})
            owned = [plane.create(with_owner_uids(obj, [pod])) for obj in owned]
            plane.settle()
            pod = plane.patch(pod, {"spec": {"schedulingGates": gates}})
        else:
            pod = plane.create(pod)
        return pod, owned

    def _restore(self) -> None:
        """Makes anew whatever the attempt touched: victims, pods that lost their nomination, released claims."""
        plane = self._plane
        now = {plane.path(o): o for kind in ("Pod", "ResourceClaim") for o in plane.items(kind)}
        for index, before in enumerate(self._items):
            if (path := plane.path(before)) in self._sources and now.get(path) != before:
                plane.delete(before)
                self._items[index] = plane.create(with_owner_uids(self._sources[path], self._items))
        for index, before in enumerate(self._items):
            if pod_owner(before) and (after := with_owner_uids(before, self._items)) != before:
                self._items[index] = plane.request("PUT", plane.path(after), after)
        plane.settle()

    def _attempt(self, key: str, start: int) -> list[LogEntry] | None:
        """The log of the pod's first attempt, once that has ended."""
        entries = []
        for line in self._plane.scheduler_log(start).split("\n")[:-1]:
            if (f'"{key}"' in line or _VICTIM in line) and (head := re.search(r'] "(.*?)"', line)):
                fields = {k: json.loads(v) if v[0] == '"' else v for k, v in _FIELD.findall(line[head.end():])}
                entries.append((head[1], fields))
                if head[1].startswith(_ENDINGS):
                    return entries
        return None

    def _verdict(self, pod: Object, start: int) -> Object:
        key = f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"
        try:
            entries = wait_for(lambda: self._attempt(key, start), "a scheduling attempt", 1, 0.01)
        except TimeoutError:
            self._plane.settle()
            self._plane.settle()  # The first may have overtaken a pod of negative priority.
            if not (entries := self._attempt(key, start) or []):
                return {"outcome": "gated"}
        ending, last = entries[-1]
        if ending.startswith("Error"):
            return {"outcome": "error", "message": last["err"]}
        if ending.startswith("Unable"):
            message = last.get("err", "no nodes available to schedule pods").rstrip()
            candidates = [fields for text, fields in entries if text == _VICTIM]
            if not candidates:
                return {"outcome": "unschedulable", "message": message}
            return {"outcome": "preempts", "message": message, **self._preemption(pod, candidates)}
        scores: dict[str, dict[str, int]] = {}
        for text, fields in entries:
            if text == "Plugin scored node for pod":
                scores.setdefault(fields["node"], {})[fields["plugin"]] = int(fields["score"])
        verdict = {"outcome": "fits", "feasible": sorted(scores) or [last["node"]]}
        return {**verdict, "scores": scores} if scores else verdict

    def _preemption(self, pod: Object, candidates: list[dict[str, str]]) -> Object:
        """The node that was chosen and its victims, once they have been told to go."""
        def nominated() -> str | None:
            status = self._plane.request("GET", self._plane.path(pod))["status"]
            tried = any(c.get("reason") != "SchedulingGated" for c in status.get("conditions", []))
            return status.get("nominatedNodeName") if tried else None

        def staying() -> set[str]:
            return {f"{p['metadata']['namespace']}/{p['metadata']['name']}" for p in self._plane.items("Pod")
                    if "deletionTimestamp" not in p["metadata"]}

        node = wait_for(nominated, "a nomination", 10, 0.01)
        victims = sorted({fields["pod"] for fields in candidates if fields["node"] == node})
        wait_for(lambda: staying().isdisjoint(victims), "the victims' eviction", 10, 0.01)
        return {"node": node, "victims": victims}


def record(plane: ControlPlane, name: str, objects: list[Object]) -> Object:
    """Replaces the cluster's contents with a scenario, and returns the case."""
    pod = [o for o in objects if o["kind"] == "Pod"][-1]
    target = [o for o in objects if o["kind"] in KINDS and pod_owner(o) == pod["metadata"]["name"]] + [pod]
    return Oracle(plane, [o for o in objects if o not in target]).ask(name, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=NEWEST, choices=RELEASES)
    parser.add_argument("--out", type=Path, help="a .jsonl.xz file to write the cases to")
    parser.add_argument("scenarios", nargs="+", type=Path)
    args = parser.parse_args()
    cases = []
    with ControlPlane(args.version, scheduler=False) as plane:
        for path in args.scenarios:
            cases.append(record(plane, path.stem, read_scenario(path)))
            print(path.stem, json.dumps(cases[-1]["verdict"]), flush=True)
    if args.out:
        write_cases(args.out, cases)


if __name__ == "__main__":
    main()
