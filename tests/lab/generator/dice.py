"""The source of chance for one scenario, and the small vocabulary that makes its objects meet each other."""
from __future__ import annotations

import random
from typing import Any, Iterable, Sequence, TypeVar

from ..api import Object

T = TypeVar("T")

# Each with the share of scenarios that have it.
THEMES = {"crowded": 0.45, "topology": 0.55, "nominated": 0.3, "resize": 0.25, "volumes": 0.35, "devices": 0.35,
          "profile": 0.25, "large": 0.04}

HOSTNAME, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
ZONES = ("eu-west1-a", "eu-west1-b", "eu-west1-c")
APPS = ("api", "db", "web")
IMAGES = {"app:1": 300 << 20, "model:2": 1900 << 20, "registry.example:5000/tool:latest": 700 << 20, "tiny:1": 5 << 20}
GPU = "example.com/gpu"


class Dice(random.Random):
    def __init__(self, seed: int | str, minor: str, themes: Iterable[str] | None):
        super().__init__(f"{seed}/{minor}")
        self.minor = int(minor.split(".")[1])
        chosen = {t for t, share in THEMES.items() if self.chance(share)} if themes is None else set(themes)
        self.themes = frozenset(chosen if self.minor >= 34 else chosen - {"devices"})
        self._serial = self.sample(range(3600), 3600)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def one(self, *options: Any) -> Any:
        return self.choice(options)

    def some(self, options: Sequence[T], least: int = 1, most: int = 2) -> list[T]:
        return self.sample(options, min(len(options), self.randint(least, most)))

    def maybe(self, probability: float, **fields: Any) -> Object:
        """The fields or nothing, to be spread into an object."""
        return fields if self.chance(probability) else {}

    def unique(self) -> int:
        """A number below 3600 that has not come up before."""
        return self._serial.pop()


def make(kind: str, name: str, namespace: str | None = None, metadata: Object | None = None, **fields: Any) -> Object:
    scope = {"namespace": namespace} if namespace else {}
    return {"kind": kind, "metadata": {"name": name, **scope, **(metadata or {})}, **fields}


def owned_by(kind: str, name: str) -> Object:
    """Metadata that names a controller. The loader fills in its uid."""
    version = "v1" if kind in ("Pod", "ReplicationController") else "apps/v1"
    return {"ownerReferences": [{"apiVersion": version, "kind": kind, "name": name, "controller": True}]}


def requirement(key: str, operator: str, *values: str) -> Object:
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


def nodes_where(key: str, *values: str) -> Object:
    return {"nodeSelectorTerms": [{"matchExpressions": [requirement(key, "In", *values)]}]}
