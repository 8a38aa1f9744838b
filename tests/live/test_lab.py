"""The lab keeps the promises that other live tests lean on."""
import subprocess

from lab.api import wait_for


def deployment(name, image):
    return {"kind": "Deployment", "metadata": {"name": name}, "spec": {
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "c", "image": image}]}}}}


def test_the_kubelet_stand_in_starts_fails_and_removes_pods(cluster):
    cluster.load([{"kind": "Node", "metadata": {"name": "a"}, "status": {"allocatable": {"pods": "9"}}},
                  deployment("good", "app:1"), deployment("bad", "app:does-not-exist")])

    def states():
        return {pod["metadata"]["labels"]["app"]: list(status["state"])
                for pod in cluster.items("Pod") for status in pod["status"].get("containerStatuses", [])}

    wait_for(lambda: states() == {"good": ["running"], "bad": ["waiting"]}, "both pods to be reported")
    assert cluster.kubectl("rollout", "status", "deploy/good", "--timeout=60s").returncode == 0
    assert cluster.kubectl("delete", "deploy/good", "--cascade=foreground", "--timeout=60s").returncode == 0
    assert list(states()) == ["bad"]


def test_users_have_only_the_rights_they_were_given(plane):
    def may(kubeconfig, verb, resource):
        return subprocess.run(["kubectl", "auth", "can-i", "-q", verb, resource],
                              env=plane.env(kubeconfig)).returncode == 0

    assert may(plane.viewer, "list", "pods")
    assert not may(plane.viewer, "watch", "pods")
    assert not may(plane.viewer, "get", "secrets")
    narrow = plane.user("narrow", ["Pod"], namespace="default")
    assert may(narrow, "list", "pods")
    assert not may(narrow, "list", "services")
