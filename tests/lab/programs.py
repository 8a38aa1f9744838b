"""Finds or installs etcd, the control plane's programs, kubectl and krew."""
from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

RELEASES = {"1.29": "1.29.4", "1.30": "1.30.3", "1.31": "1.31.4",
            "1.32": "1.32.3", "1.33": "1.33.4", "1.34": "1.34.3"}
NEWEST = "1.34"
PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl")
CACHE = Path.home() / ".cache" / "why-pending-lab"


class Unavailable(RuntimeError):
    """The programs are neither here nor installable. The message says how to provide them."""


def _lacking(folder: Path, wanted: tuple[str, ...]) -> list[str]:
    return [name for name in wanted if not (folder / name).exists()]


def programs(minor: str = NEWEST) -> Path:
    """The folder that holds PROGRAMS for one release.

    WHY_PENDING_LAB may name a folder with one subfolder per release (`1.31/`); the newest may lie in it directly.
    Otherwise they come from conda-forge, once."""
    if named := os.environ.get("WHY_PENDING_LAB"):
        folder = Path(named).resolve()
        if minor != NEWEST or (folder / minor).is_dir():
            folder /= minor
        if lacking := _lacking(folder, PROGRAMS):
            raise Unavailable(f"WHY_PENDING_LAB is set, but {folder} lacks {', '.join(lacking)}")
        return folder
    release = RELEASES[minor]
    return _installed(minor, PROGRAMS, [f"kubernetes-server={release}", f"kubernetes-client={release}", "etcd"])


def krew_program() -> Path:
    """The one on PATH or in WHY_PENDING_LAB, or else conda-forge's."""
    found = shutil.which("kubectl-krew", path=f"{os.environ.get('WHY_PENDING_LAB', CACHE)}:{os.environ['PATH']}")
    return Path(found) if found else _installed("krew", ("kubectl-krew",), ["kubectl-krew"]) / "kubectl-krew"


def _installed(name: str, wanted: tuple[str, ...], packages: list[str]) -> Path:
    prefix = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel test workers share one download.
        if _lacking(prefix / "bin", wanted):
            if not shutil.which("micromamba"):
                raise Unavailable(f"no {packages[0]} to test against: install micromamba, or set WHY_PENDING_LAB to a "
                                  f"folder that holds {', '.join(wanted)}")
            shutil.rmtree(prefix, ignore_errors=True)
            subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages],
                           check=True)
    return prefix / "bin"
