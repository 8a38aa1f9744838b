"""Random devices (dynamic resource allocation): classes, slices and claims."""
from __future__ import annotations

from ..api import Object
from .dice import HOSTNAME, ZONE, ZONES, Dice, make, nodes_where, owned_by

GPUS, NICS = "gpu.example.com", "nic.example.com"
_ATTRIBUTE, _MEMORY = f'device.attributes["{GPUS}"]', f'device.capacity["{GPUS}"].memory'
_GPU_SELECTORS = (
    f'{_ATTRIBUTE}.model == "a100"',
    f"{_ATTRIBUTE}.model in ['l4', 't4'] && {_ATTRIBUTE}.numa < 1",
    f'{_ATTRIBUTE}.model.startsWith("a") || {_ATTRIBUTE}.model.upperAscii().endsWith("L4")',
    f'{_ATTRIBUTE}.model.matches("^[a-l][0-9]+$")',
    f'{_MEMORY}.compareTo(quantity("40Gi")) >= 0',
    f'{_MEMORY}.isLessThan(quantity("64G")) ? {_ATTRIBUTE}.numa == 0 : true',
    f'{_ATTRIBUTE}.driverVersion.isGreaterThan(semver("1.2.0"))',
    f'{_ATTRIBUTE}.driverVersion.major() + {_ATTRIBUTE}.numa != 2',
    f'has({_ATTRIBUTE}.ecc) && {_ATTRIBUTE}.ecc',
    f'!("ecc" in {_ATTRIBUTE})',
    f'{_ATTRIBUTE}.ecc || {_ATTRIBUTE}.numa >= 0',
    f'{_ATTRIBUTE}.?ecc.orValue(true)',
    f'cel.bind(gpu, {_ATTRIBUTE}, ["a100", "t4"].exists(m, m == gpu.model))')


def furnish(dice: Dice, nodes: list[Object], residents: list[Object], targets: list[list[Object]]) -> list[Object]:
    """Gives claims to the targets, and returns the classes, slices and claims that exist beforehand."""
    objects = [make("DeviceClass", name, spec={"selectors": [_cel(f'device.driver == "{driver}"')]})
               for name, driver in (("gpu", GPUS), ("nic", NICS))]
    slices = [s for node in nodes[:12] if dice.chance(0.85) for s in _gpu_pool(dice, node["metadata"]["name"])]
    reach = dice.one({"allNodes": True}, {"nodeSelector": nodes_where(ZONE, *dice.some(ZONES))})
    slices.append(_slice("fabric", NICS, {"name": "fabric", "generation": 1, "resourceSliceCount": 1}, reach,
                         [{"name": f"nic-{i}", "attributes": {f"{GPUS}/numa": {"int": i % 2}}} for i in range(3)]))
    free = [(s["spec"], device["name"]) for s in slices for device in s["spec"]["devices"]]
    held = [_allocated_claim(dice, f"held-{i}", *device) for i, device in enumerate(dice.some(free, 1, len(free) // 2))]
    for target in targets:
        objects += _give_claims(dice, target, [claim["metadata"]["name"] for claim in held])
    return objects + slices + held


def _cel(expression: str) -> Object:
    return {"cel": {"expression": expression}}


def _slice(name: str, driver: str, pool: Object, reach: Object, devices: list[Object]) -> Object:
    return make("ResourceSlice", name, spec={"driver": driver, "pool": pool, **reach, "devices": devices})


def _gpu_pool(dice: Dice, node: str) -> list[Object]:
    def gpu(index: int) -> Object:
        return {"name": f"gpu-{index}", "capacity": {"memory": {"value": dice.one("16Gi", "40Gi", "80Gi")}},
                "attributes": {"model": {"string": dice.one("a100", "l4", "t4")}, "numa": {"int": dice.one(0, 1)},
                               "driverVersion": {"version": dice.one("1.2.0", "1.10.0-rc.1", "2.0.0")},
                               **dice.maybe(0.6, ecc={"bool": dice.chance(0.6)})}}
    parts = dice.one(1, 1, 2)
    pool = {"name": node, "generation": 2, "resourceSliceCount": parts}
    slices = [_slice(f"{node}-{part}", GPUS, pool, {"nodeName": node},
                     [gpu(4 * part + i) for i in range(dice.randint(1, 3))]) for part in range(parts)]
    if dice.chance(0.2):
        slices.append(_slice(f"{node}-stale", GPUS, {**pool, "generation": 1}, {"nodeName": node}, [gpu(0), gpu(9)]))
    return slices


def _allocated_claim(dice: Dice, name: str, source: Object, device: str) -> Object:
    result = {"request": "r0", "driver": source["driver"], "pool": source["pool"]["name"], "device": device}
    allocation: Object = {"devices": {"results": [result]}}
    if "nodeName" in source:
        allocation["nodeSelector"] = nodes_where(HOSTNAME, source["nodeName"])
    user = {"resource": "pods", "name": "someone", "uid": "00000000-0000-0000-0000-000000000001"}
    return make("ResourceClaim", name, "shop",
                spec={"devices": {"requests": [{"name": "r0", "exactly": {"deviceClassName": "gpu"}}]}},
                status={"allocation": allocation, **dice.maybe(0.6, reservedFor=[user])})


def _request(dice: Dice, may_take_all: bool) -> Object:
    device_class = dice.choices(["gpu", "nic", "absent"], [30, 6, 0.5])[0]
    selectors = [_cel(text) for text in dice.some(_GPU_SELECTORS, 1, dice.one(1, 1, 2))]
    amount: Object = {"count": dice.one(1, 1, 1, 2, 3)}
    if may_take_all and dice.chance(0.2):
        amount = {"allocationMode": "All"}
    return {"deviceClassName": device_class, **amount,
            **dice.maybe(0.55 * (device_class == "gpu"), selectors=selectors)}


def _claim_spec(dice: Dice) -> Object:
    constrained = dice.chance(0.3)

    def request(name: str) -> Object:
        if dice.chance(0.25):
            # The scheduler mishandles All in a later alternative, in a way that hangs on the order of its slices.
            return {"name": name, "firstAvailable": [{"name": "s0", **_request(dice, not constrained)},
                                                     {"name": "s1", **_request(dice, False)}]}
        return {"name": name, "exactly": _request(dice, not constrained)}
    requests = [request(f"r{i}") for i in range(dice.one(1, 1, 2))]
    scope = [r["name"] + (dice.one("", "/s0") if "firstAvailable" in r else "") for r in dice.some(requests)]
    constraint = {"matchAttribute": f"{GPUS}/{dice.one('numa', 'model', 'ecc', 'driverVersion')}",
                  **dice.maybe(0.4, requests=scope)}
    return {"devices": {"requests": requests, "constraints": [constraint] if constrained else []}}


def _give_claims(dice: Dice, target: list[Object], allocated: list[str]) -> list[Object]:
    """Adds claims to the target's pod. Those made from a template join the target; the others are returned."""
    pod, standalone = target[-1], []
    name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
    for entry in ("a", "b")[:dice.one(0, 1, 1, 1, 1, 1, 2)]:
        claim = make("ResourceClaim", f"{name}-{entry}", namespace, spec=_claim_spec(dice))
        reference = {"name": entry, "resourceClaimName": claim["metadata"]["name"]}
        if entry == "a" and namespace == "shop" and dice.chance(0.2):
            reference["resourceClaimName"] = dice.choice(allocated)
        elif dice.chance(0.25):
            pod.setdefault("status", {}).setdefault("resourceClaimStatuses", []).append(reference)
            reference = {"name": entry, "resourceClaimTemplateName": "template"}
            claim["metadata"] |= owned_by("Pod", name if dice.chance(0.95) else "stranger")
            target.insert(0, claim)
        elif dice.chance(0.98):
            standalone.append(claim)
        pod["spec"].setdefault("resourceClaims", []).append(reference)
    return standalone
