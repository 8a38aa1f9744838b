"""Questions about a seeded fleet that is just large enough for the shortcuts. The plain path is their judge."""
import json
import os
import random
from dataclasses import replace

import pytest

from bench.fleet import GENERAL, HOSTNAME, NODE_GROUP, NOW, SPOT, ZONE, ZONES, Fleet
from lab.plugin import report_of


@pytest.fixture
def fleet(ask, plugin):
    def of(seed, fill=0.75, rollouts=False):
        made = Fleet(120, seed, fill, rollouts)

        def report(*words, more=()):
            snapshot = ask.file([*made.items, *more], format=2, observedAt=NOW)
            return report_of(plugin.run(*words, "--snapshot", snapshot, "-o", "json"))

        return made, report
    return of


def test_a_loss_among_many_is_no_more_harmless_than_on_its_own(fleet):
    made, report = fleet(2, 0.85, rollouts=True)
    harmful = {node for loss in report("-A", "--lose", HOSTNAME)["losses"] if loss["stuck"] is not False
               for node in loss["nodes"]}
    harmless = [node.name for node in made.nodes[GENERAL] if node.name not in harmful]
    for name in random.Random(2).sample(harmless, 2):
        assert report("-A", "--lose", f"node/{name}")["losses"][0]["stuck"] is False


def test_the_nodes_of_a_large_fix_let_the_drain_through_once_they_exist(fleet):
    _, report = fleet(1)
    zone = ("node", "-l", f"{NODE_GROUP}=general,{ZONE}={ZONES[0]}")
    [drain] = report(*zone)["drains"]
    fix = drain["fixes"][0]
    assert drain["verdict"] == "blocked"
    assert (fix["kinds"], fix["goal"], fix["proven"]) == (["add-nodes"], "drain-clean", True)
    assert len(fix["newNodes"]) < len(drain["nodes"])  # The other zones have room to spare.
    assert report(*(f"node/{name}" for name in drain["nodes"]), more=fix["newNodes"])["drains"][0]["verdict"] == "clean"


def test_one_fix_serves_every_workload_that_a_lost_zone_leaves_short_of_room(fleet):
    _, report = fleet(1)
    fix = report("-A", "--lose", f"{ZONE}={ZONES[0]}")["losses"][0]["fixes"][0]
    assert fix["proven"] and {"honor-taints", "add-nodes"} <= set(fix["kinds"])
    assert ZONES[0] not in {node["metadata"]["labels"][ZONE] for node in fix["newNodes"]}


def test_the_jobs_that_an_upgrade_would_fail_get_a_higher_limit(fleet):
    _, report = fleet(1)
    fix = report("node", "-l", f"{SPOT.label}=spot", "--upgrade")["drains"][0]["fixes"][0]
    assert (fix["kinds"], fix["proven"]) == (["raise-backoff-limit"], True)


def test_a_full_pool_that_is_replaced_one_node_at_a_time_keeps_every_pod(fleet):
    _, report = fleet(1, 0.92)
    assert report("node", "-l", f"{NODE_GROUP}=general", "--upgrade")["drains"][0]["verdict"] == "clean"


def test_each_pool_of_a_lost_zone_gets_a_fix_of_its_own(fleet):
    _, report = fleet(1, 0.92)
    fixes = report("-A", "--lose", f"{ZONE}={ZONES[0]}")["losses"][0]["fixes"]
    pools = [{node["metadata"]["labels"].get(NODE_GROUP) for node in fix.get("newNodes", [])} for fix in fixes]
    assert {"general"} in pools and {"gpu"} in pools


def test_one_core_gives_the_answer_of_all(fleet):
    _, report = fleet(3)
    on_all = report("-A", "--lose", HOSTNAME)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert report("-A", "--lose", HOSTNAME) == on_all
    finally:
        os.sched_setaffinity(0, cores)


def test_a_large_release_that_lacks_room_gets_one_fix_for_all_its_workloads(fleet, tmp_path):
    made, report = fleet(1, 0.92)
    apps = [replace(app, version=2, cpu=app.cpu * 3 // 2) for app in made.apps if app.pool is GENERAL][:60]
    release = tmp_path / "release.json"
    release.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [app.workload() for app in apps]}))
    stuck = [each for each in report("-f", release)["workloads"] if each["stuck"]]
    fix = stuck[0]["fixes"][0]
    assert fix["proven"] and fix["kinds"] == ["add-nodes"]
    assert not any(each["stuck"] for each in report("-f", release, more=fix["newNodes"])["workloads"])
