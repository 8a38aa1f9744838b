"""Records docs/demo/stuck-rollout.json: one replica a node, three on three nodes, restarted."""
from __future__ import annotations

from .api import wait_for
from .build import apart, deployment, named, node, pod_spec
from .control_plane import ControlPlane
from .kubelet import Kubelet
from .plugin import ROOT, Plugin
from .watching import is_rolled_out, must, wait_until_quiet


def main() -> None:
    with ControlPlane(controllers=True) as plane, Kubelet(plane):
        api = deployment("api", 3, pod_spec("500m", "shop/api:4.2", affinity=apart("api")), namespace="shop")
        plane.load([named("Namespace", "shop"), node("node-a"), node("node-b"), node("node-c"), api])
        wait_for(lambda: is_rolled_out(plane, "Deployment", "api", "shop"), "the first rollout")
        must(plane, "-n", "shop", "rollout", "restart", "deploy/api")
        wait_until_quiet(plane)
        result = Plugin().ask(plane, "deploy/api", "-n", "shop", "--save-snapshot",
                              ROOT / "docs" / "demo" / "stuck-rollout.json")
        assert result.returncode == 1, result.stderr


if __name__ == "__main__":
    main()
