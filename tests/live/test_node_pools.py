"""A fix for a Karpenter NodePool is pasted into a real API server. Karpenter itself does not run."""
import pytest

from lab.build import node, pod, pod_spec
from lab.custom_kinds import CustomKind
from lab.plugin import paste

NODE_POOL = CustomKind("karpenter.sh/v1", "NodePool", "nodepools", namespaced=False)
NODE_CLAIM = CustomKind("karpenter.sh/v1", "NodeClaim", "nodeclaims", namespaced=False)
INSTANCE_TYPE = "node.kubernetes.io/instance-type"


@pytest.fixture
def karpenter(plane):
    NODE_POOL.install(plane)
    NODE_CLAIM.install(plane)
    yield plane
    NODE_CLAIM.uninstall(plane)
    NODE_POOL.uninstall(plane)


def test_the_limit_of_a_full_pool_is_raised_and_nothing_else_changes(plugin, karpenter):
    spec = {"limits": {"cpu": 4, "memory": "1000Gi"}, "disruption": {"consolidateAfter": "1m"}, "template": {"spec": {
        "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"},
        "requirements": [{"key": INSTANCE_TYPE, "operator": "In", "values": ["m6i.xlarge"]}]}}}
    NODE_POOL.create(karpenter, "general", spec=spec, status={"conditions": [{"type": "Ready", "status": "True"}]})
    member = node("a", zone="eu-west-1a", labels={"karpenter.sh/nodepool": "general", INSTANCE_TYPE: "m6i.xlarge"})
    karpenter.load([member, pod("first", pod_spec("3"), on="a"), pod("second", pod_spec("3"))])
    karpenter.settle()

    def ask():
        return plugin.ask_report(karpenter, "second", kubeconfig=karpenter.kubeconfig)["pods"][0]

    entry = ask()
    assert [each["kind"] for each in entry["autoscaler"]["pools"][0]["blockers"]] == ["limit-reached"]
    paste(karpenter, {"commands": entry["fixes"][0]["commands"]})
    stored = karpenter.request("GET", NODE_POOL.path("general"))["spec"]
    assert stored == {**spec, "limits": {"cpu": "8", "memory": "1000Gi"}}  # Two nodes of 4 cpu.
    assert ask()["autoscaler"]["outlook"] == "will-add"
