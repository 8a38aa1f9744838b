"""Replays clusters for which a real Karpenter 1.13, on its kwok provider, launched a node, refused or kept silent."""
import json
from pathlib import Path

from lab.cases import read_cases, snapshot_of

CASES = read_cases(Path(__file__).with_name("karpenter-1.13.jsonl.xz"))


def outlook_for(plugin, case):
    snapshot = snapshot_of(case)
    snapshot["whyPending"]["observedAt"] = case["observedAt"]
    result = plugin.run(case["pod"], "-n", case["namespace"], "--snapshot", "-", "-o", "json",
                        input=json.dumps(snapshot))
    return next(pod for pod in json.loads(result.stdout)["pods"] if pod["name"] == case["pod"])["autoscaler"]


def agrees(ours, real):
    if real["outcome"] != "launches":
        return ours["outlook"] == "will-not"
    # The pool is left out where a heavier one is in doubt.
    return ours["outlook"] == "will-add" and ours["pool"] in (None, real["pool"])


def test_no_outlook_is_wrong_and_four_in_five_are_decided(plugin):
    outlooks = [(case, outlook_for(plugin, case)) for case in CASES]
    decided = [(case, ours) for case, ours in outlooks if ours["outlook"] != "unknown"]
    assert [case["name"] for case, ours in decided if not agrees(ours, case["verdict"])] == []
    assert len(decided) >= 0.8 * len(CASES) > 0
