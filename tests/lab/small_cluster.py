"""A cluster whose answer depends on all of it having been read, for tests of reading rather than of scheduling."""
from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .api import Object
from .plugin import Result, report_of

ASK = ["api", "-n", "shop", "-o", "json"]


def node(name: str, cpu: str = "2", **spec: object) -> Object:
    room = {"cpu": cpu, "memory": "4Gi", "pods": "110"}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}},
            "spec": spec, "status": {"capacity": room, "allocatable": dict(room)}}


def pod(namespace: str, name: str, cpu: str, **spec: object) -> Object:
    container = {"name": "main", "image": "app:1", "env": [{"name": "PASSWORD", "value": "hunter2"}],
                 "resources": {"requests": {"cpu": cpu}}}
    return {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container], **spec},
            "metadata": {"name": name, "namespace": namespace, "labels": {"app": name},
                         "annotations": {"note": "hunter2 café"}},
            "status": {"phase": "Running" if "nodeName" in spec else "Pending"}}


def objects() -> list[Object]:
    """shop/api wants 1 cpu. node-a is tainted. node-b has 2, of which warehouse/db, the last pod in a list, has 1.5."""
    return [*({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in ("shop", "warehouse")),
            node("node-a", taints=[{"key": "gpu", "effect": "NoSchedule"}]), node("node-b"),
            pod("shop", "api", "1"), pod("shop", "web", "100m", nodeName="node-a"),
            pod("warehouse", "db", "1500m", nodeName="node-b")]


def assert_right_answer(result: Result) -> None:
    answer = report_of(result)["pods"][0]
    blockers = {each["name"]: [blocker["plugin"] for blocker in each["blockers"]] for each in answer["nodes"]}
    assert (result.returncode, answer["verdict"]) == (1, "unschedulable"), result.stdout
    assert blockers == {"node-a": ["TaintToleration"], "node-b": ["NodeResourcesFit"]}
    assert answer["nodes"][1]["blockers"][0]["evidence"]["free"] == "500m"


def assert_error(result: Result, *mentions: str) -> None:
    """A fatal error: exit status 3, no report, and a cause and a remedy that have these words."""
    assert (result.returncode, result.stdout) == (3, ""), result.stderr
    assert "error: " in result.stderr and "help: " in result.stderr, result.stderr
    for words in mentions:
        assert words in result.stderr


def saved_items(path: Path, *kinds: str) -> list[Any]:
    return [item for item in json.loads(path.read_text())["items"] if not kinds or item["kind"] in kinds]
