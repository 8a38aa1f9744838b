"""Random placement rules for a pod."""
from __future__ import annotations

from ..api import Object
from .dice import APPS, HOSTNAME, ZONE, ZONES, Dice, requirement
from .nodes import TAINTS

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def tolerations(dice: Dice) -> list[Object]:
    def toleration(taint: dict[str, str]) -> Object:
        return dice.one(taint, taint, {"key": taint["key"], "operator": "Exists"}, {"operator": "Exists"},
                        {**taint, "value": "other"}, {**taint, "effect": "NoExecute"},
                        {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"})
    return [toleration(taint) for taint in dice.some(TAINTS, 1, 3)]


def label_selector(dice: Dice) -> Object:
    app = dice.choice(APPS)
    options: list[Object] = [{"matchLabels": {"app": app}}, {"matchLabels": {"app": app, "rev": "1"}},
                             {"matchExpressions": [requirement("app", "In", *dice.some(APPS))]},
                             {"matchExpressions": [requirement("app", "NotIn", app)]},
                             {"matchExpressions": [requirement("app", "Exists")]}, {}]
    return dice.choices(options, [8, 1, 3, 1, 2, 1])[0]


def node_term(dice: Dice, names: list[str], preferred: bool = False) -> Object:
    if names and dice.chance(0.3):
        return {"matchFields": [requirement("metadata.name", dice.one("In", "In", "In", "NotIn"), name)
                                for name in dice.some(names + ["absent"], 1, dice.one(1, 1, 2))]}
    options = [requirement(ZONE, "In", *dice.some(ZONES)), requirement("pool", "NotIn", "batch"),
               requirement("rack", "Exists"), requirement("rack", "DoesNotExist"),
               requirement("cores", "Gt", "4"), requirement("cores", "Lt", "4")]
    return {} if not preferred and dice.chance(0.03) else {"matchExpressions": dice.some(options, 1, dice.one(1, 2))}


def node_affinity(dice: Dice, names: list[str]) -> Object:
    required = {"nodeSelectorTerms": [node_term(dice, names) for _ in range(dice.randint(1, 2))]}
    preferred = [{"weight": dice.randint(1, 100), "preference": node_term(dice, names, preferred=True)}
                 for _ in range(dice.randint(1, 3))]
    return {**dice.maybe(0.55, **{REQUIRED: required}), **dice.maybe(0.6, **{PREFERRED: preferred})}


def _selector_with_keys(dice: Dice, *fields: str) -> Object:
    if dice.chance(0.03):
        return {}
    selector = label_selector(dice)
    keys = {} if "rev" in selector.get("matchLabels", {}) else dice.maybe(0.2, **{dice.choice(fields): ["rev"]})
    return {"labelSelector": selector, **keys}


def _pod_term(dice: Dice) -> Object:
    spaces = dice.one({}, {"matchLabels": {"team": "blue"}},
                      {"matchExpressions": [requirement("team", "NotIn", "red")]})
    return {"topologyKey": dice.one(HOSTNAME, HOSTNAME, ZONE, ZONE, "rack"),
            **_selector_with_keys(dice, "matchLabelKeys", "mismatchLabelKeys"),
            **dice.maybe(0.12, namespaces=dice.some(["shop", "lab"])), **dice.maybe(0.15, namespaceSelector=spaces)}


def pod_affinity(dice: Dice, required: float) -> Object:
    def rules(share: float) -> Object:
        count = dice.one(1, 1, 2)
        preferred = [{"weight": dice.randint(1, 100), "podAffinityTerm": _pod_term(dice)} for _ in range(count)]
        return {**dice.maybe(share, **{REQUIRED: [_pod_term(dice) for _ in range(count)]}),
                **dice.maybe(0.25, **{PREFERRED: preferred})}
    return {"podAffinity": rules(required * 0.7), "podAntiAffinity": rules(required)}


def spread_constraints(dice: Dice) -> list[Object]:
    def constraint(key: str, when: str) -> Object:
        return {"topologyKey": key, "whenUnsatisfiable": when, "maxSkew": dice.one(1, 1, 1, 2, 3),
                **_selector_with_keys(dice, "matchLabelKeys"),
                **dice.maybe(0.2 * (when == "DoNotSchedule"), minDomains=dice.randint(1, 5)),
                **dice.maybe(0.25, nodeTaintsPolicy=dice.one("Honor", "Ignore")),
                **dice.maybe(0.25, nodeAffinityPolicy=dice.one("Honor", "Ignore"))}
    pairs = [(key, when) for key in (HOSTNAME, ZONE, "rack") for when in ("DoNotSchedule", "ScheduleAnyway")]
    return [constraint(*pair) for pair in dice.some(pairs, 1, 3)]
