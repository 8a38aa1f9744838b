"""Random nodes."""
from __future__ import annotations

from ..api import Object
from .dice import GPU, HOSTNAME, IMAGES, ZONE, ZONES, Dice, make

TAINTS = ({"key": "dedicated", "value": "batch", "effect": "NoSchedule"},
          {"key": "gpu", "effect": "NoSchedule"},
          {"key": "maintenance", "value": "soon", "effect": "NoExecute"},
          {"key": "spot", "value": "true", "effect": "PreferNoSchedule"},
          {"key": "old", "effect": "PreferNoSchedule"})


def nodes(dice: Dice) -> list[Object]:
    count = dice.randint(101, 140) if "large" in dice.themes else dice.randint(2, 7)
    return [_node(dice, f"n{i}") for i in range(count)]


def _node(dice: Dice, name: str) -> Object:
    labels = {HOSTNAME: name if dice.chance(0.95) else "twin", "pool": dice.one("general", "general", "batch")}
    for key, share, values in ((ZONE, 0.9, ZONES), ("rack", 0.75, ("r1", "r2", "")), ("cores", 0.7, ("2", "8", "x"))):
        if dice.chance(share):
            labels[key] = dice.choice(values)
    sizes = slice(2 if "crowded" in dice.themes else None)
    allocatable = {"cpu": dice.choice(("2", "2900m", "4", "8")[sizes]),
                   "memory": dice.choice(("4Gi", "7800Mi", "8G", "16Gi")[sizes]),
                   "pods": dice.one("110", "110", "110", "110", "4")}
    for resource, share, amounts in ((GPU, 0.4, ("0", "1", "4")), ("ephemeral-storage", 0.8, ("10Gi", "50G")),
                                     ("hugepages-2Mi", 0.3, ("64Mi", "1Gi"))):
        if dice.chance(share):
            allocatable[resource] = dice.choice(amounts)
    images = [{"names": [image], "sizeBytes": IMAGES[image]} for image in dice.some(list(IMAGES), 0, 3)]
    return make("Node", name, metadata={"labels": labels},
                spec={**dice.maybe(0.25, taints=dice.some(TAINTS)), **dice.maybe(0.07, unschedulable=True)},
                status={"allocatable": allocatable, "images": images,
                        "conditions": [{"type": "Ready", "status": "True"}]})
