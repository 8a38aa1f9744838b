"""Seeded random clusters that a real API server accepts.

They hold none of the ties on which the real scheduler tosses a coin: start times and volume sizes are all different,
and an image has one size everywhere."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

from ..api import Object
from . import devices, nodes, pods, profiles, storage
from .dice import THEMES, Dice

__all__ = ["THEMES", "Scenario", "random_scenario"]


@dataclass
class Scenario:
    """`objects + target` is a scenario for the oracle, for each of `targets`: a pod, after any objects that it owns."""
    themes: frozenset[str]
    objects: list[Object]
    targets: list[list[Object]]


def random_scenario(seed: int | str, minor: str, targets: int = 10, themes: Iterable[str] | None = None) -> Scenario:
    """The same arguments give the same scenario. `themes` are some of THEMES; by default the seed picks them."""
    dice = Dice(seed, minor, themes)
    machines = nodes.nodes(dice)
    names = [node["metadata"]["name"] for node in machines]
    objects = pods.surroundings(dice) + machines
    residents = pods.residents(dice, names)
    wanted = [[pods.target(dice, f"target-{i}", names)] for i in range(targets)]
    for theme, module in (("volumes", storage), ("devices", devices)):
        if theme in dice.themes:
            objects += module.furnish(dice, machines, residents, wanted)
    if "profile" in dice.themes:
        objects.append(profiles.configuration(dice))
    return Scenario(dice.themes, objects + residents, wanted)
