"""Random scheduler configurations."""
from __future__ import annotations

from ..api import Object
from . import placement
from .dice import GPU, HOSTNAME, ZONE, Dice

_FILTERS = ("NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodePorts", "NodeResourcesFit",
            "PodTopologySpread", "InterPodAffinity", "VolumeZone")
_SCORERS = ("TaintToleration", "NodeAffinity", "NodeResourcesFit", "PodTopologySpread", "InterPodAffinity",
            "NodeResourcesBalancedAllocation", "ImageLocality")


def configuration(dice: Dice) -> Object:
    arguments = [{"name": name, "args": args} for name, args in _arguments(dice).items() if dice.chance(0.45)]
    return {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "profiles": [{"schedulerName": "default-scheduler", "plugins": _plugins(dice), "pluginConfig": arguments}]}


def _plugins(dice: Dice) -> Object:
    def named(names: list[str]) -> list[Object]:
        return [{"name": name} for name in names]

    def weighted(names: list[str]) -> list[Object]:
        return [{"name": name, **dice.maybe(0.8, weight=dice.randint(0, 7))} for name in names]

    # NodeResourcesFit stays: it refuses the pod by which the lab tells that the scheduler has caught up.
    optional = [name for name in _FILTERS if name != "NodeResourcesFit"]
    return {"multiPoint": {**dice.maybe(0.3, disabled=named(dice.some([*optional, "DefaultPreemption"]))),
                           **dice.maybe(0.3, enabled=weighted(dice.some(_SCORERS)))},
            "filter": {**dice.maybe(0.2, disabled=named(dice.some(optional))),
                       **dice.maybe(0.3, enabled=named(["NodeResourcesFit"]))},
            "score": {**dice.maybe(0.3, disabled=named(dice.some([*_SCORERS, "*"]))),
                      **dice.maybe(0.3, enabled=weighted(dice.some(["NodeResourcesFit", "ImageLocality"])))}}


def _arguments(dice: Dice) -> dict[str, Object]:
    resources = ["cpu", "memory", GPU, "ephemeral-storage"]
    strategy: Object = {"type": dice.one("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"),
                        "resources": [{"name": r, "weight": dice.randint(0, 5)} for r in dice.some(resources, 1, 4)]}
    if strategy["type"] == "RequestedToCapacityRatio":
        strategy["requestedToCapacityRatio"] = {"shape": [
            {"utilization": u, "score": dice.randint(0, 10)} for u in sorted(dice.some(range(101), 1, 4))]}
    spread = [{"topologyKey": key, "maxSkew": dice.randint(1, 3),
               "whenUnsatisfiable": dice.one("DoNotSchedule", "ScheduleAnyway")}
              for key in dice.some([HOSTNAME, ZONE, "rack"], 0, 2)]
    return {
        "NodeResourcesFit": {"scoringStrategy": strategy, **dice.maybe(0.2, ignoredResources=[GPU, "cpu"]),
                             **dice.maybe(0.2, ignoredResourceGroups=["example.com"])},
        "NodeResourcesBalancedAllocation": {"resources": [{"name": r} for r in dice.some(resources, 1, 4)]},
        "NodeAffinity": {"addedAffinity": placement.node_affinity(dice, [])},
        "PodTopologySpread": {"defaultingType": "List", "defaultConstraints": spread},
        "InterPodAffinity": {"hardPodAffinityWeight": dice.one(0, 1, 50),
                             "ignorePreferredTermsOfExistingPods": dice.chance(0.5)}}
