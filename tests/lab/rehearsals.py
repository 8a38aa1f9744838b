"""Holds forecasts of random rollouts and drains against the real controllers, and pastes their proven fixes."""
from __future__ import annotations

import copy
import json
import random
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator

from .api import ApiError, Object, wait_for
from .build import ZONE, apart, budget, deployment, named, node, pod_spec, spread, taint, workload
from .control_plane import ControlPlane
from .plugin import Plugin, paste
from .watching import (cordon, fewest_ready_since, is_rolled_out, pod_list, start_drain,
                       unbound, wait_for_rollout, wait_until_quiet)

_FIRST_BACK_OFFS = 2.5  # Seconds. A cluster that is quiet for this long is not just waiting for the scheduler's retry.


@dataclass
class Tally:
    verdicts: Counter[str] = field(default_factory=Counter)
    pasted: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([*self.failures, f"forecasts: {dict(self.verdicts)}",
                          f"{sum(self.pasted.values())} fixes pasted: {dict(self.pasted)}",
                          f"{len(self.failures)} failed"])


def _random_nodes(dice: random.Random) -> list[Object]:
    nodes = [node(f"n{i}", cpu=dice.choice(["2", "2", "3"]), zone="abc"[i % 3], labels={"pool": dice.choice("ppq")})
             for i in range(dice.randint(2, 4))]
    return nodes + [node("spare", cpu="2", zone="a", taints=[taint("reserved")])] * (dice.random() < 0.25)


def _random_template(dice: random.Random, app: str, image: str, sizes: list[str]) -> Object:
    by_revision = ["pod-template-hash"]
    choices: list[Object] = [
        {}, {}, {"affinity": apart(app)}, {"affinity": apart(app, ZONE)}, {"host_port": 80},
        {"affinity": apart(app, matchLabelKeys=by_revision)}, {"nodeSelector": {"pool": "p"}},
        {"topologySpreadConstraints": spread(app)},
        {"topologySpreadConstraints": spread(app, matchLabelKeys=by_revision)}]
    rules = dice.choice(choices)
    return pod_spec(dice.choice(sizes), image, **rules)


def _random_workload(dice: random.Random) -> Object:
    kind = dice.choice(["Deployment"] * 4 + ["StatefulSet", "DaemonSet"])
    template = _random_template(dice, "w", "app:1", ["300m", "700m", "1100m"])
    spec: Object = {} if kind == "DaemonSet" else {"replicas": dice.randint(1, 4)}
    surge, unavailable = dice.choice([("25%", "25%"), (1, 0), (0, 1), ("50%", "50%"), (2, 0)])
    if kind == "Deployment":
        rolling = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
        spec["strategy"] = {"type": "Recreate"} if dice.random() < 0.15 else rolling
    elif kind == "StatefulSet":
        spec["podManagementPolicy"] = dice.choice(["OrderedReady", "Parallel"])
    elif dice.random() < 0.5 and "ports" not in template["containers"][0]:
        spec["updateStrategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    return workload(kind, "w", template, **spec)


def _random_update(dice: random.Random, before: Object) -> Object:
    after = copy.deepcopy(before)
    template = _random_template(dice, "w", "app:2", ["300m", "1100m", "1100m", "1900m", "3100m"])
    if dice.random() < 0.7 or "updateStrategy" in before["spec"]:  # Most releases keep their rules.
        [old], [new] = before["spec"]["template"]["spec"]["containers"], template["containers"]
        container = {**old, "image": new["image"], "resources": new["resources"]}
        template = {**before["spec"]["template"]["spec"], "containers": [container]}
    after["spec"]["template"]["spec"] = template
    if "replicas" in after["spec"] and dice.random() < 0.2:
        after["spec"]["replicas"] += 1
    return after


class Rehearsal:
    """`plane` runs the controllers and the stand-in for the kubelets. Up to `fixes` of each answer are pasted."""

    def __init__(self, plane: ControlPlane, plugin: Plugin, fixes: int, keep: Path | None = None):
        self._plane, self._plugin, self._fixes, self._keep = plane, plugin, fixes, keep
        self.tally = Tally()

    def rollout(self, seed: int) -> None:
        with self._recording(f"rollout-{seed}"):
            update = self._before_rollout(seed)
            [predicted] = self._ask("-f", "-", input=json.dumps(update))["workloads"]
            self.tally.verdicts[predicted["verdict"]] += 1
            self._apply(update)
            if predicted["verdict"] == "unknown":
                assert "break ties" in predicted["summary"], predicted["summary"]
            elif predicted["verdict"] == "stuck":
                wait_until_quiet(self._plane, _FIRST_BACK_OFFS)
                assert not is_rolled_out(self._plane, update["kind"], "w"), "it was to stall, and finished"
                self._each_fix(lambda: self._stall(seed), lambda: self._ask(f"{update['kind']}/w")["workloads"][0],
                               lambda fix: self._mend_rollout(update["kind"], fix))
            elif "five minutes" not in predicted["summary"]:
                wait_for_rollout(self._plane, update["kind"], "w")

    def drain(self, seed: int) -> None:
        with self._recording(f"drain-{seed}"):
            nodes = self._before_drain(seed)
            targets = [f"node/{name}" for name in nodes]
            [predicted] = self._ask(*targets)["drains"]
            self.tally.verdicts[predicted["verdict"]] += 1
            real = self._drain(nodes, 7 if predicted["verdict"] == "blocked" else 60)
            assert predicted["verdict"] in ("unknown", real), f"it was to be {predicted['verdict']}, and was {real}"
            if predicted["stuck"] and self._fixes:
                self._before_drain(seed)
                self._each_fix(lambda: self._before_drain(seed), lambda: self._ask(*targets)["drains"][0],
                               lambda fix: self._mend_drain(nodes, fix))

    @contextmanager
    def _recording(self, name: str) -> Iterator[None]:
        try:
            yield
        except (AssertionError, TimeoutError, ApiError) as error:
            self.tally.failures.append(f"{name}: {error}")
            if self._keep:
                (self._keep / "last.json").rename(self._keep / f"{name}.json")
                self._ask("-A")
                (self._keep / "last.json").rename(self._keep / f"{name}.after.json")

    def _ask(self, *words: str, **options: str) -> Object:
        saving = ["--save-snapshot", str(self._keep / "last.json")] if self._keep else []
        return self._plugin.ask_report(self._plane, *words, *saving, **options)

    def _each_fix(self, set_up: Callable[[], object], ask: Callable[[], Object],
                  mend: Callable[[Object], None]) -> None:
        """Generated names differ in each copy of the cluster, so the question is put again for each fix."""
        for index in range(self._fixes):
            if index > 0:
                set_up()
            proven = [fix for fix in ask()["fixes"] if fix["proven"]]
            if index < len(proven):
                self.tally.pasted["+".join(proven[index]["kinds"])] += 1
                try:
                    mend(proven[index])
                except (AssertionError, TimeoutError) as error:
                    raise AssertionError(f"{proven[index]['summary']} {error}") from error
            if index + 1 >= len(proven):
                return

    def _load(self, *stages: list[Object]) -> None:
        self._plane.wipe()
        for objects in stages:
            self._plane.load(objects)
            wait_for(lambda: all(quota["status"].get("used") for quota in self._plane.items("ResourceQuota")),
                     "the quotas to take effect")
            wait_until_quiet(self._plane, 0.3)

    def _before_rollout(self, seed: int) -> Object:
        """Returns the update that is to come."""
        dice = random.Random(seed)
        nodes, before = _random_nodes(dice), _random_workload(dice)
        neighbours = [deployment("other", dice.randint(1, 2), pod_spec("600m"))] * (dice.random() < 0.4)
        quotas = [named("ResourceQuota", "team", spec={"hard": {"requests.cpu": "4"}})] * (dice.random() < 0.2)
        self._load(nodes + [named("PriorityClass", "high", value=100)] + neighbours, [before], quotas)
        if dice.random() < 0.2:
            cordon(self._plane, "n0")
        return _random_update(dice, before)

    def _apply(self, update: Object) -> None:
        result = self._plane.kubectl("replace", "-f", "-", input=json.dumps(update))
        assert result.returncode == 0, result.stderr

    def _stall(self, seed: int) -> None:
        self._apply(self._before_rollout(seed))
        wait_until_quiet(self._plane, _FIRST_BACK_OFFS)

    def _mend_rollout(self, kind: str, fix: Object) -> None:
        start = pod_list(self._plane)
        paste(self._plane, fix)
        wait_for_rollout(self._plane, kind, "w")
        fewest = fewest_ready_since(self._plane, "w", start)
        assert fewest >= fix["fewestReady"], f"only {fewest} stayed ready"

    def _before_drain(self, seed: int) -> list[str]:
        """Returns the nodes to drain."""
        dice = random.Random(seed)
        nodes, stages = _random_nodes(dice), []
        for name in ("x", "y"):
            template = _random_template(dice, name, "app:1", ["300m", "900m"])
            kind = dice.choice(["Deployment", "Deployment", "StatefulSet"])
            limits: list[Object] = [{}, {"maxUnavailable": 1}, {"minAvailable": 2}, {"minAvailable": "50%"}]
            limit = dice.choice(limits)
            budgets = [budget(name, **limit)] if limit else []
            stages.append([workload(kind, name, template, replicas=dice.randint(1, 3)), *budgets])
        self._load(nodes, *stages)
        return ["n0", "n1"] if len(nodes) > 3 and dice.random() < 0.4 else ["n0"]

    def _drain(self, nodes: list[str], timeout: int) -> str:
        """The verdict that the drain deserved."""
        waiting = {pod["metadata"]["uid"] for pod in unbound(self._plane)}
        if start_drain(self._plane, *nodes, timeout=timeout).wait() != 0:
            return "blocked"
        wait_until_quiet(self._plane, 1.2)
        return "strands" if {pod["metadata"]["uid"] for pod in unbound(self._plane)} - waiting else "clean"

    def _mend_drain(self, nodes: list[str], fix: Object) -> None:
        paste(self._plane, fix)
        real = self._drain(nodes, 60)
        assert real == "clean" or (real, fix["goal"]) == ("strands", "drain-finishes"), f"the drain was {real}"
