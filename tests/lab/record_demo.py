"""Records docs/demo/stuck-rollout.json: a restart that finds no room in a full pool of three zones."""
from __future__ import annotations

import functools
import json
import time

from .api import Object, wait_for
from .build import deployment, named, node, pod_spec, taint
from .control_plane import ControlPlane
from .kubelet import Kubelet
from .picture import QUESTION, SNAPSHOT
from .plugin import Plugin
from .watching import is_rolled_out, must, wait_until_quiet

# Nodes, the cpu of each, and taints.
POOLS: dict[str, tuple[int, str, list[Object]]] = {
    "web": (6, "4", []), "db": (3, "8", [taint("dedicated", "db")]), "batch": (4, "8", [taint("batch")])}
# Replicas, and the cpu of each.
WORKLOADS = {"api": (3, "1500m"), "search": (3, "1900m"), "cart": (6, "800m"), "mail": (5, "450m")}


def nodes() -> list[Object]:
    return [node(f"{pool}-{i + 1}", cpu, f"us-east-2{'abc'[i % 3]}", taints=taints,
                 labels={"eks.amazonaws.com/nodegroup": pool, "alpha.eksctl.io/cluster-name": "shop"})
            for pool, (count, cpu, taints) in POOLS.items() for i in range(count)]


def autoscaler_status() -> str:
    """A stand-in for cluster-autoscaler's, with every group at its maximum."""
    groups = [{"name": f"eks-{pool}-a2c4e6f8-1b3d-5f70-9a2c-4e6f81b3d5f7", "scaleUp": {"status": "NoActivity"},
               "health": {"status": "Healthy", "minSize": 1, "maxSize": count, "cloudProviderTarget": count}}
              for pool, (count, _, _) in POOLS.items()]
    now = time.strftime("%Y-%m-%d %H:%M:%S.0 +0000 UTC", time.gmtime())
    return f"time: {now}\nautoscalerStatus: Running\nnodeGroups: {json.dumps(groups)}\n"


def main() -> None:
    with ControlPlane(controllers=True) as plane, Kubelet(plane):
        plane.load([named("Namespace", "shop"), *nodes()])
        plane.load([deployment("cluster-autoscaler", 1, pod_spec(tolerations=[{"key": "batch", "operator": "Exists"}]),
                               namespace="kube-system")])
        for name, (replicas, cpu) in WORKLOADS.items():
            plane.load([deployment(name, replicas, pod_spec(cpu, f"shop/{name}:4.2"), namespace="shop")])
            wait_for(functools.partial(is_rolled_out, plane, "Deployment", name, "shop"), f"the rollout of {name}")
        must(plane, "-n", "shop", "rollout", "restart", "deploy/api")
        wait_until_quiet(plane)
        must(plane, "-n", "kube-system", "create", "configmap", "cluster-autoscaler-status",
             f"--from-literal=status={autoscaler_status()}")
        result = Plugin().ask(plane, *QUESTION, "--save-snapshot", SNAPSHOT, kubeconfig=plane.kubeconfig)
        assert result.returncode == 1, result.stderr


if __name__ == "__main__":
    main()
