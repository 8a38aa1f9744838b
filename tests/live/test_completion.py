"""Shell completion, through real kubectl's own `__complete`."""
import subprocess

import pytest

from lab.control_plane import free_port


@pytest.fixture(params=["link", "shim"])
def complete(request, plugin, small_plane, tmp_path):
    """With the completer as `cmake --install` links it, and as a krew user writes it."""
    (tmp_path / "kubectl-why_pending").symlink_to(plugin.path)
    completer = tmp_path / "kubectl_complete-why_pending"
    if request.param == "link":
        completer.symlink_to(plugin.path)
    else:
        completer.write_text(plugin.run("--completion-shim").stdout)
        completer.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{small_plane.bin}", "KUBECONFIG": str(small_plane.viewer), "HOME": str(tmp_path)}

    def run(line):
        result = subprocess.run([small_plane.bin / "kubectl", "__complete", "why-pending", *line.split(" ")], env=env,
                                capture_output=True, text=True, check=True, timeout=60)
        return [candidate.split("\t")[0] for candidate in result.stdout.splitlines()]
    return run


@pytest.mark.parametrize("line, expected", [
    ("-n shop a", ["api", ":4"]),
    ("-n shop pod/", ["pod/api", ":4"]),  # shop/web is not Pending.
    ("-n shop dep", ["deploy/", ":6"]),
    ("nodes ", ["node-a", "node-b", ":4"]),
    ("--on-node=node-b", ["node-b", ":4"]),
    ("-n w", ["warehouse", ":4"]),
    ("--context ", ["lab", ":4"]),
    ("--sa", ["--save-snapshot", ":4"]),
    ("-o j", ["json", ":4"]),
    ("--snapshot ", [":0"]),
    ("--no-such-flag a", [":4"]),
])
def test_candidates(complete, line, expected):
    assert complete(line) == expected


def test_a_dead_server_still_leaves_the_kinds(complete):
    assert complete(f"-s https://127.0.0.1:{free_port()} st") == ["sts/", ":6"]
