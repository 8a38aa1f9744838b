"""With thousands of pods the server's cache is read, but never believed when it is behind."""
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab import small_cluster
from lab.fault_proxy import FaultProxy, Reply, Request
from lab.plugin import report_of
from lab.small_cluster import ASK, assert_right_answer


@pytest.fixture(scope="module")
def large(small_plane):
    def filler(number):
        return {"kind": "Pod", "metadata": {"name": f"filler-{number}"},
                "spec": {"nodeName": "elsewhere", "containers": [{"name": "c", "image": "i"}]}}

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(small_plane.create, map(filler, range(3100))))
    return small_plane


def from_cache(request):
    return request.path == "/api/v1/pods" and request.query.get("resourceVersion") == "0"


def ask(plugin, plane, rule=lambda _: None, words=ASK):
    """The result, and whether the cache and whether further pages were read."""
    with FaultProxy(plane, rule) as proxy:
        result = plugin.run(*words, "--kubeconfig", proxy.kubeconfig())
    return result, any(map(from_cache, proxy.requests)), any("continue" in each.query for each in proxy.requests)


def frozen_cache(plane):
    """A rule under which the cache stays as it is now."""
    old = Request(plane, "/api/v1/pods?resourceVersion=0", {"authorization": "Bearer viewer-token",
                                                            "accept": "application/vnd.kubernetes.protobuf"}).forward()
    return lambda request: old if from_cache(request) else None


def test_a_current_cache_is_used_although_other_kinds_have_changed(plugin, large):
    large.patch(large.get("Node", "node-a"), {"metadata": {"labels": {"touched": "yes"}}})
    result, cached, paged = ask(plugin, large)
    assert_right_answer(result)
    assert (cached, paged) == (True, False)


def test_an_older_server_is_paged(plugin, large):
    old = Reply(200, json.dumps({"gitVersion": "v1.32.3-eks-1"}).encode())
    result, cached, paged = ask(plugin, large, lambda request: old if request.path == "/version" else None)
    assert_right_answer(result)
    assert (cached, paged) == (False, True)


def test_if_the_one_big_reply_keeps_breaking_pages_are_read(plugin, large):
    result, cached, paged = ask(plugin, large, lambda request: request.forward("cut") if from_cache(request) else None)
    assert_right_answer(result)
    assert (cached, paged) == (True, True)


def test_a_cache_that_still_has_a_deleted_pod_is_not_believed(plugin, large):
    hog = large.create(small_cluster.pod("warehouse", "hog", "400m", nodeName="node-b"))
    rule = frozen_cache(large)
    large.delete(hog)
    assert_right_answer(ask(plugin, large, rule)[0])


@pytest.mark.parametrize("words", [["late"], ["-l", "app=late"]])
def test_a_cache_that_lacks_an_edit_to_the_pod_is_not_believed(plugin, large, words):
    late = large.create(small_cluster.pod("shop", "late", "5", schedulingGates=[{"name": "example.com/hold"}]))
    rule = frozen_cache(large)
    large.patch(late, {"spec": {"schedulingGates": None}})
    result = ask(plugin, large, rule, [*words, "-n", "shop", "-o", "json"])[0]
    large.delete(late)
    assert report_of(result)["pods"][0]["verdict"] == "unschedulable"
