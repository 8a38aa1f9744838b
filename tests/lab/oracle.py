"""Asks the real kube-scheduler about scenarios, and records each cluster with its verdict.

A scenario is a YAML stream of ordinary objects, status included. Its last Pod is the target; every other pod has a
nodeName, a scheduling gate, or a schedulerName that nothing serves. A KubeSchedulerConfiguration in the stream
configures the scheduler."""
from __future__ import annotations

import argparse
import json
import re
import time
from pathlib import Path

import yaml

from .api import Object, wait_for, with_owner_uids
from .cases import write_cases
from .control_plane import ControlPlane
from .programs import NEWEST, RELEASES

_FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')
_ENDINGS = ("Unable to schedule pod", "Attempting to bind pod", "AssumePodVolumes", "Error scheduling pod")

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


def _log_entries(plane: ControlPlane, start: int, pod: str) -> list[LogEntry]:
    entries = []
    for line in plane.scheduler_log(start).split("\n")[:-1]:
        if f'"{pod}"' in line and (head := re.search(r'\] "([^"]*)"', line)):
            fields = {k: json.loads(v) if v[0] == '"' else v for k, v in _FIELD.findall(line[head.end():])}
            entries.append((head[1], fields))
    return entries


def ask(plane: ControlPlane, target: Object) -> tuple[Object, Object]:
    """Creates the target; returns it as the scheduler first saw it, and the verdict of that attempt."""
    start = plane.scheduler_log_size()
    created = plane.create(target)
    created["metadata"].pop("managedFields", None)
    key = f"{created['metadata']['namespace']}/{created['metadata']['name']}"
    if created["spec"].get("schedulingGates"):
        return created, {"outcome": "gated"}

    def first_attempt() -> list[LogEntry] | None:
        entries = _log_entries(plane, start, key)
        ends = [i for i, (text, _) in enumerate(entries) if text.startswith(_ENDINGS)]
        return entries[:ends[0] + 1] if ends else None

    try:
        entries = wait_for(first_attempt, "a scheduling attempt", 8, 0.02)
    except TimeoutError:
        return created, {"outcome": "gated"}  # Held before the queue.
    text, last = entries[-1]
    if text.startswith("Error"):
        return created, {"outcome": "error", "message": last.get("err", "")}
    if text.startswith("Unable"):
        message = last.get("err", "no nodes available to schedule pods").rstrip()
        status: Object = wait_for(lambda: (s := plane.request("GET", plane.path(created))["status"]).get("conditions")
                                  and s, "the PodScheduled condition", 10)
        if "preemption:" in message or "no nodes" in message or not status.get("nominatedNodeName"):
            return created, {"outcome": "unschedulable", "message": message}
        wait_for(lambda: "preempted victim" in plane.scheduler_log(start), "a victim", 10)
        time.sleep(1)
        node = status["nominatedNodeName"]
        victims = {f["victim"] for t, f in _log_entries(plane, start, key)
                   if "preempted victim" in t and f["node"] == node}
        return created, {"outcome": "preempts", "message": message, "node": node, "victims": sorted(victims)}
    scores: dict[str, dict[str, int]] = {}
    for text, fields in entries:
        if text == "Plugin scored node for pod":
            scores.setdefault(fields["node"], {})[fields["plugin"]] = int(fields["score"])
    verdict = {"outcome": "fits", "feasible": sorted(scores) or [n for n in [last.get("node")] if n]}
    return created, {**verdict, "scores": scores} if scores else verdict


def record(plane: ControlPlane, name: str, objects: list[Object]) -> Object:
    """Replaces the cluster's contents with a scenario, and returns the case."""
    config = next((o for o in objects if o["kind"] == "KubeSchedulerConfiguration"), None)
    plane.stop("kube-scheduler")
    plane.wipe()
    target = load(plane, objects)
    plane.start_scheduler(config["profiles"] if config else None)
    items = plane.dump()
    pod, verdict = ask(plane, target)
    case = {"name": name, "kubernetes": RELEASES[plane.minor], "namespace": pod["metadata"]["namespace"],
            "pod": pod["metadata"]["name"], "verdict": verdict,
            "cluster": {"apiVersion": "v1", "kind": "List", "items": items + [pod]}}
    return {**case, "schedulerConfig": config} if config else case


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
